import type { KubeObject } from '../../crossplane/protocol.ts';
import type { KindModel } from './kind.ts';
import { CLOUDFORMATION_KINDS } from './kinds/cloudformation.ts';
import { CLOUDWATCH_KINDS } from './kinds/cloudwatch.ts';
import { DYNAMODB_KINDS } from './kinds/dynamodb.ts';
import { EC2_KINDS } from './kinds/ec2.ts';
import { EKS_KINDS } from './kinds/eks.ts';
import { IAM_KINDS } from './kinds/iam.ts';
import { KMS_KINDS } from './kinds/kms.ts';
import { RDS_KINDS } from './kinds/rds.ts';
import { S3_KINDS } from './kinds/s3.ts';
import { SNS_KINDS } from './kinds/sns.ts';
import { SQS_KINDS } from './kinds/sqs.ts';

export const KIND_MODELS: readonly KindModel[] = [
  ...CLOUDFORMATION_KINDS,
  ...CLOUDWATCH_KINDS,
  ...DYNAMODB_KINDS,
  ...EC2_KINDS,
  ...EKS_KINDS,
  ...IAM_KINDS,
  ...KMS_KINDS,
  ...RDS_KINDS,
  ...S3_KINDS,
  ...SNS_KINDS,
  ...SQS_KINDS,
];

const BY_KIND = new Map(KIND_MODELS.map((model) => [model.kind, model]));

type Typed = Pick<KubeObject, 'apiVersion' | 'kind'>;

export const isManaged = ({ apiVersion }: Typed): boolean => apiVersion.includes('.upbound.io/');
export const isClusterScoped = ({ apiVersion }: Typed): boolean => apiVersion.includes('.aws.upbound.io/');

export function modelOf(object: Typed): KindModel | undefined {
  const model = BY_KIND.get(object.kind);
  return model && object.apiVersion.startsWith(`${model.service}.aws.`) ? model : undefined;
}

export function modelNamed(kind: string): KindModel {
  const model = BY_KIND.get(kind);
  if (!model) throw new Error(`The model of the provider has no kind ${kind}.`);
  return model;
}
