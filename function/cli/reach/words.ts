// Resources and actions in the words of someone who does not read IAM.

const NOUNS: Readonly<Record<string, string>> = {
  sqs: 'queue',
  sns: 'topic',
  s3: 'bucket',
  dynamodb: 'table',
  rds: 'database',
  kms: 'key',
  cloudformation: 'stack',
  iam: 'role',
  sqssubscription: 'subscription',
  'ec2-securitygroup': 'security group',
  'ec2-securitygrouprule': 'network rule',
  'eks-podidentity': 'Pod Identity association',
};

/** In the order in which they are said. Other actions come with one of these, or only inspect. */
const VERBS: Readonly<Record<string, string>> = {
  'sqs:SendMessage': 'send',
  'sqs:ReceiveMessage': 'receive',
  'sqs:StartMessageMoveTask': 'redrive',
  'sns:Publish': 'publish',
  's3:ListBucket': 'list',
  's3:GetObject': 'read',
  's3:PutObject': 'write',
  's3:DeleteObject': 'delete',
  'dynamodb:GetItem': 'read',
  'dynamodb:PutItem': 'write',
  'dynamodb:DeleteItem': 'delete',
  'kms:GenerateDataKey': 'encrypt',
  'kms:Decrypt': 'decrypt',
  'rds-db:connect': 'log in',
  'secretsmanager:GetSecretValue': 'read the master password',
};

export const nounOf = (type: string): string => NOUNS[type] ?? type;

/** `queue orders`, or `queue shop/cart/orders` as seen from another app. */
export function phraseOf(
  resource: { readonly app: string; readonly type: string; readonly name: string },
  from: string,
): string {
  if (resource.type === 'iam') return 'role';
  return `${nounOf(resource.type)} ${resource.app === from ? '' : `${resource.app}/`}${resource.name}`;
}

export function verbsOf(actions: readonly string[]): string {
  const verbs = Object.entries(VERBS).flatMap(([action, verb]) => (actions.includes(action) ? verb : []));
  return verbs.join(', ') || 'inspect';
}

/** `sqs: DeleteMessage, SendMessage; kms: Decrypt` */
export function actionList(actions: readonly string[]): string {
  const services = new Map<string, string[]>();
  for (const action of new Set(actions)) {
    const [service = '', name = ''] = action.split(':');
    services.set(service, [...(services.get(service) ?? []), name]);
  }
  return [...services].map(([service, names]) => `${service}: ${names.sort().join(', ')}`).join('; ');
}
