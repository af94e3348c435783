import type { ChildKind, MRKind } from '../../crossplane/kinds.ts';

const v1beta2 = { group: 's3', clusterVersion: 'v1beta2' };

export const Bucket: MRKind = { ...v1beta2, name: 'Bucket', createdQuickly: true };

export const BUCKET_CHILDREN = {
  policy: { group: 's3', name: 'BucketPolicy', deleted: 'never' },
  versioning: { ...v1beta2, name: 'BucketVersioning', deleted: 'never' },
  encryption: { ...v1beta2, name: 'BucketServerSideEncryptionConfiguration', deleted: 'never' },
  publicAccessBlock: { group: 's3', name: 'BucketPublicAccessBlock', deleted: 'never' },
  ownershipControls: { ...v1beta2, name: 'BucketOwnershipControls', deleted: 'never' },
  lifecycle: { group: 's3', name: 'BucketLifecycleConfiguration', deleted: 'whenUndeclared' },
  cors: { group: 's3', name: 'BucketCorsConfiguration', deleted: 'whenUndeclared' },
  notification: { group: 's3', name: 'BucketNotification', deleted: 'whenUndeclared' },
} satisfies Record<string, ChildKind>;
