// The SDK calls that apps make, each with the actions that AWS authorises it by. Nothing here reads our own tables.

import { hash } from 'node:crypto';
import type { World } from '../../function/preview/world.ts';
import { entry } from '../support/fleet.ts';
import { appMay, identityPolicies, roleOf, serviceMay } from '../support/iam.ts';

export interface Call {
  readonly actions: readonly string[];
  /** The least that a grant must allow. `never` is for calls that not even the owner's role may make. */
  readonly needs: 'any' | 'read' | 'write' | 'both' | 'never';
  /** What follows the ARN of the resource. */
  readonly on?: string;
  /** The object or the listed prefix, for a bucket. */
  readonly path?: string;
  readonly key?: readonly string[];
}

const DECRYPT = ['kms:Decrypt'];
const ENCRYPT = ['kms:GenerateDataKey', 'kms:Decrypt'];

const single = (service: string, needs: Call['needs'], names: string, more = {}): Record<string, Call> =>
  Object.fromEntries(names.split(' ').map((name) => [name, { actions: [`${service}:${name}`], needs, ...more }]));

export function bucketCalls(path: string): Record<string, Call> {
  const object = { on: `/${path}`, path };
  const actions = (names: string) => names.split(' ').map((name) => `s3:${name}`);
  return {
    ListObjectsV2: { actions: actions('ListBucket'), needs: 'read', path },
    ...single('s3', 'read', 'GetObject GetObjectVersion', { ...object, key: DECRYPT }),
    PutObject: { actions: actions('PutObject PutObjectTagging'), needs: 'write', ...object, key: ENCRYPT },
    MultipartUpload: {
      actions: actions('PutObject ListMultipartUploadParts AbortMultipartUpload'),
      needs: 'write',
      ...object,
      key: ENCRYPT,
    },
    CopyObject: {
      actions: actions('GetObject GetObjectTagging PutObject PutObjectTagging'),
      needs: 'both',
      ...object,
      key: ENCRYPT,
    },
    ...single('s3', 'both', 'DeleteObject', object),
    ...single('s3', 'never', 'DeleteObjectVersion PutObjectAcl', object),
    ...single('s3', 'never', 'PutBucketVersioning PutLifecycleConfiguration PutBucketPolicy DeleteBucket'),
  };
}

export const CALLS: Record<string, Record<string, Call>> = {
  sqs: {
    ...single('sqs', 'any', 'GetQueueUrl GetQueueAttributes'),
    ...single('sqs', 'write', 'SendMessage', { key: ENCRYPT }),
    ...single('sqs', 'read', 'ReceiveMessage', { key: DECRYPT }),
    ...single('sqs', 'read', 'DeleteMessage ChangeMessageVisibility'),
    ...single('sqs', 'never', 'PurgeQueue SetQueueAttributes TagQueue DeleteQueue'),
  },
  sns: {
    ...single('sns', 'read', 'GetTopicAttributes'),
    ...single('sns', 'write', 'Publish', { key: ENCRYPT }),
    ...single('sns', 'never', 'Subscribe SetTopicAttributes AddPermission DeleteTopic'),
  },
  dynamodb: {
    ...single('dynamodb', 'read', 'DescribeTable'),
    ...single('dynamodb', 'read', 'GetItem BatchGetItem Query Scan', { key: DECRYPT }),
    QueryIndex: { actions: ['dynamodb:Query'], needs: 'read', on: '/index/by-date', key: DECRYPT },
    ...single('dynamodb', 'both', 'PutItem UpdateItem DeleteItem BatchWriteItem', { key: DECRYPT }),
    TransactWriteItems: { actions: ['dynamodb:ConditionCheckItem', 'dynamodb:PutItem'], needs: 'both', key: DECRYPT },
    ...single('dynamodb', 'never', 'UpdateTable PutResourcePolicy DeleteTable'),
  },
  s3: bucketCalls('in/report.pdf'),
};

const MEANS = {
  Owner: ['any', 'read', 'write', 'both'],
  ReadWrite: ['any', 'read', 'write', 'both'],
  ReadOnly: ['any', 'read'],
  WriteOnly: ['any', 'write'],
};

export const levelAllows = (level: string, { needs }: Call): boolean => MEANS[level].includes(needs);

/** The names of the calls that a level is meant to allow. */
export const callsAt = (type: string, level: string): string[] =>
  Object.keys(CALLS[type]).filter((name) => levelAllows(level, CALLS[type][name]));

/** The ARN of a ledger entry. */
export function arnOf(world: World, app: string, id: string): string {
  const arn = entry(world, app, id)?.arn;
  if (!arn) throw new Error(`${app} has no ${id}`);
  return arn;
}

/** The key that AWS has the resource under. */
export function keyOf(world: World, arn: string): string | undefined {
  const { attributes, parts } = world.cloud.get(arn) ?? {};
  return JSON.stringify([attributes, parts]).match(/arn:aws:kms:[^"]+/)?.[0];
}

const answers = new Map<string, Promise<boolean>>();

/** The simulator is slow, so a question is asked again only when the policies that decide it have changed. */
function remembered(facts: unknown[], ask: () => Promise<boolean>): Promise<boolean> {
  const key = hash('sha1', JSON.stringify(facts));
  if (!answers.has(key)) answers.set(key, ask());
  return answers.get(key)!;
}

export async function may(world: World, app: string, action: string, arn: string, context = {}, holder = arn) {
  const role = roleOf(world, app);
  if (!role) return false;
  const policies = [identityPolicies(world, role), world.cloud.get(holder)?.policy];
  return remembered([app, action, arn, context, policies], () => appMay(world, app, action, arn, context));
}

/** Whether the whole call would succeed, the use of the key included. */
export async function mayCall(world: World, app: string, arn: string, call: Call, more = {}): Promise<boolean> {
  const context = { ...(call.path !== undefined && !call.on && { 's3:prefix': call.path }), ...more };
  for (const action of call.actions) {
    if (!(await may(world, app, action, arn + (call.on ?? ''), context, arn))) return false;
  }
  const key = keyOf(world, arn);
  const via = { 'kms:ViaService': `${arn.split(':')[2]}.${key?.split(':')[3]}.amazonaws.com` };
  for (const action of (key && call.key) || []) if (!(await may(world, app, action, key as string, via))) return false;
  return true;
}

/** The names of the calls that the app can make on a resource. */
export async function allowedCalls(
  world: World,
  app: string,
  arn: string,
  calls = CALLS[arn.split(':')[2]],
  more = {},
) {
  const allowed: string[] = [];
  for (const [name, call] of Object.entries(calls)) if (await mayCall(world, app, arn, call, more)) allowed.push(name);
  return allowed;
}

/** Whether the target and its key both let AWS deliver from a topic, an alarm or a bucket. */
export async function admits(world: World, target: string, source: string): Promise<boolean> {
  const service = `${source.split(':')[2]}.amazonaws.com`;
  const action = target.includes(':sqs:') ? 'sqs:SendMessage' : 'sns:Publish';
  const key = keyOf(world, target);
  for (const [use, arn] of [[action, target], ...(key ? ENCRYPT.map((one) => [one, key]) : [])]) {
    const facts = [source, use, arn, world.cloud.get(arn)?.policy];
    if (!(await remembered(facts, () => serviceMay(world, service, use, arn, source)))) return false;
  }
  return true;
}

export const subscriptionOf = (world: World, topic: string, queue: string) =>
  world.cloud
    .all('TopicSubscription')
    .find(({ attributes }) => attributes.topicArn === topic && attributes.endpoint === queue)?.attributes;

/** The apps whose pods the security groups of a database let in on its port. */
export function appsAdmittedTo(world: World, database: string): string[] {
  const { vpcSecurityGroupIds, port } = world.cloud.get(database)!.attributes as any;
  const groups = world.cloud.all('SecurityGroup');
  return world.cloud
    .all('SecurityGroupIngressRule')
    .map(({ attributes }) => attributes)
    .filter((rule) => vpcSecurityGroupIds.includes(rule.securityGroupId) && rule.fromPort === port)
    .map((rule) => groups.find(({ attributes }) => attributes.id === rule.referencedSecurityGroupId))
    .map((group) => group?.tags['cloudctl.io/owner'] ?? 'anybody')
    .sort();
}

export function loginArn(world: World, database: string, user: string): string {
  const { region, accountId, attributes } = world.cloud.get(database) as any;
  return `arn:aws:rds-db:${region}:${accountId}:dbuser:${attributes.resourceId}/${user}`;
}

export const masterSecretOf = (world: World, database: string): string =>
  JSON.stringify(world.cloud.get(database)?.attributes).match(/arn:aws:secretsmanager:[^"]+/)?.[0] as string;
