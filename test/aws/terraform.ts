// Turns managed resources into the Terraform that provider-aws would run for them.

import type { Resources } from './tofu.ts';

/** By kind: the Terraform type, and the argument that the external name fills. */
export const TERRAFORM_TYPES: Record<string, [type: string, nameArgument?: string]> = {
  Alias: ['aws_kms_alias', 'name'],
  Bucket: ['aws_s3_bucket', 'bucket'],
  BucketCorsConfiguration: ['aws_s3_bucket_cors_configuration'],
  BucketLifecycleConfiguration: ['aws_s3_bucket_lifecycle_configuration'],
  BucketNotification: ['aws_s3_bucket_notification'],
  BucketOwnershipControls: ['aws_s3_bucket_ownership_controls'],
  BucketPolicy: ['aws_s3_bucket_policy'],
  BucketPublicAccessBlock: ['aws_s3_bucket_public_access_block'],
  BucketServerSideEncryptionConfiguration: ['aws_s3_bucket_server_side_encryption_configuration'],
  BucketVersioning: ['aws_s3_bucket_versioning'],
  Instance: ['aws_db_instance'],
  Key: ['aws_kms_key'],
  MetricAlarm: ['aws_cloudwatch_metric_alarm', 'alarm_name'],
  PodIdentityAssociation: ['aws_eks_pod_identity_association'],
  Policy: ['aws_iam_policy', 'name'],
  Queue: ['aws_sqs_queue'],
  QueuePolicy: ['aws_sqs_queue_policy'],
  QueueRedriveAllowPolicy: ['aws_sqs_queue_redrive_allow_policy'],
  QueueRedrivePolicy: ['aws_sqs_queue_redrive_policy'],
  ResourcePolicy: ['aws_dynamodb_resource_policy'],
  Role: ['aws_iam_role', 'name'],
  RolePolicy: ['aws_iam_role_policy', 'name'],
  RolePolicyAttachment: ['aws_iam_role_policy_attachment'],
  SecurityGroup: ['aws_security_group'],
  SecurityGroupEgressRule: ['aws_vpc_security_group_egress_rule'],
  SecurityGroupIngressRule: ['aws_vpc_security_group_ingress_rule'],
  Stack: ['aws_cloudformation_stack'],
  Table: ['aws_dynamodb_table', 'name'],
  Topic: ['aws_sns_topic', 'name'],
  TopicPolicy: ['aws_sns_topic_policy'],
  TopicSubscription: ['aws_sns_topic_subscription'],
};

/** The fields that name a resource which must exist first. The function orders these over several passes. */
const PARENT_FIELDS =
  'arn bucket endpoint policyArn queue queueUrl redrivePolicy resourceArn role topic topicArn'.split(' ');
const PARENT_KINDS = ['Bucket', 'Policy', 'Queue', 'Role', 'Table', 'Topic'];

export function addressOf(mr: any): string {
  const [type] = TERRAFORM_TYPES[mr.kind] ?? [];
  if (!type) throw new Error(`No Terraform type is known for ${mr.kind}.`);
  return `${type}.${mr.metadata.name.replace(/[^\w-]/g, '_')}`;
}

/** The argument or block of a Terraform schema that a field of a managed resource stands for. */
export function argumentFor(block: any, field: string): string {
  const names = [...Object.keys(block.attributes ?? {}), ...Object.keys(block.block_types ?? {})];
  const name = names.find((candidate) => candidate.replaceAll('_', '') === field.toLowerCase());
  if (!name) throw new Error(`Terraform has no argument for the field ${field}.`);
  return name;
}

/** Field names become argument names. The keys of maps, such as tags, stay as they are. */
export function toArguments(block: any, fields: object): Record<string, any> {
  return Object.fromEntries(
    Object.entries(fields).map(([field, value]) => {
      const name = argumentFor(block, field);
      const nested = block.block_types?.[name]?.block;
      return [name, nested ? [value].flat().map((item) => toArguments(nested, item)) : value];
    }),
  );
}

function mapStrings(value: unknown, change: (text: string) => string): any {
  return JSON.parse(JSON.stringify(value), (_, item) => (typeof item === 'string' ? change(item) : item));
}

/** The values that AWS assigns, as the model made them up, each with the Terraform expression for the real one. */
function assignedValues(mr: any): [made: string | undefined, expression: string][] {
  const { id, resourceId, masterUserSecret } = mr.status?.atProvider ?? {};
  const address = addressOf(mr);
  if (mr.kind === 'Key' || mr.kind === 'SecurityGroup') return [[id, `${address}.id`]];
  if (mr.kind !== 'Instance') return [];
  return [
    [masterUserSecret?.[0]?.secretArn, `${address}.master_user_secret[0].secret_arn`],
    [resourceId, `${address}.resource_id`],
  ];
}

function parentsOf(mr: any, all: any[]): string[] {
  if (mr.kind === 'Instance') return ['aws_db_subnet_group.platform'];
  // moto forgets a queue's policy when any other attribute is set, and the provider would then wait for it for ever.
  const redrive = all.find(
    ({ kind, spec }) => kind === 'QueueRedrivePolicy' && spec.forProvider.queueUrl === mr.spec.forProvider.queueUrl,
  );
  if (mr.kind === 'QueuePolicy' && redrive) return [addressOf(redrive)];

  const words = new Set(JSON.stringify(PARENT_FIELDS.map((field) => mr.spec.forProvider[field])).split(/["\\]/));
  const isNamed = ({ status: { atProvider } }) => [atProvider.arn, atProvider.id].some((name) => words.has(name));
  return all.filter((other) => other !== mr && PARENT_KINDS.includes(other.kind) && isNamed(other)).map(addressOf);
}

/** The network that a platform team would have made, under the names that the model gave it. */
export interface Network {
  readonly subnetGroup: string;
  readonly vpcId: string;
}

const networkResources = ({ subnetGroup }: Network): Resources => ({
  'aws_vpc.platform': { cidr_block: '10.0.0.0/16' },
  'aws_subnet.a': { vpc_id: '${aws_vpc.platform.id}', cidr_block: '10.0.1.0/24', availability_zone: 'us-east-1a' },
  'aws_subnet.b': { vpc_id: '${aws_vpc.platform.id}', cidr_block: '10.0.2.0/24', availability_zone: 'us-east-1b' },
  'aws_db_subnet_group.platform': { name: subnetGroup, subnet_ids: ['${aws_subnet.a.id}', '${aws_subnet.b.id}'] },
});

export function toTerraform(mrs: any[], schemas: Record<string, any>, network: Network): Resources {
  const assigned = [...mrs.flatMap(assignedValues), [network.vpcId, 'aws_vpc.platform.id']];
  // Terraform evaluates every ${…} and %{…}, where the provider takes the text as it stands.
  const quote = (text: string) =>
    assigned.reduce(
      (result, [made, expression]) => (made ? result.replaceAll(made, () => `\${${expression}}`) : result),
      text.replace(/([$%])\{/g, '$1$1{'),
    );

  const resources = networkResources(network);
  for (const mr of mrs) {
    const address = addressOf(mr);
    const [type, nameArgument] = TERRAFORM_TYPES[mr.kind]!;
    const body = toArguments(schemas[type].block, mr.spec.forProvider);
    const externalName = mr.metadata.annotations['crossplane.io/external-name'];
    if (nameArgument) body[nameArgument] = mr.kind === 'Alias' ? `alias/${externalName}` : externalName;
    resources[address] = { ...mapStrings(body, quote), depends_on: parentsOf(mr, mrs) };
  }
  return resources;
}
