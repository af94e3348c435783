import { S3 } from '@aws-sdk/client-s3';
import { describe, expect } from 'vitest';
import { bucketName } from '../../function/services/s3/index.ts';
import { app, deploy, ledgerEntry } from '../e2e/harness/apps.ts';
import { lacks } from '../support/tools.ts';
import { accountOf } from './account.ts';
import { expectRest } from './harness/rest.ts';
import { HOME } from './harness/settings.ts';
import { PROVIDER_STACK, story, unique } from './harness/story.ts';

describe.skipIf(lacks('buckets under the provider', PROVIDER_STACK))('a bucket', () => {
  story('keeps its lifecycle rule and its SSE-C uploads when it is adopted with backup and a key', async (stack) => {
    const namespace = unique('archive');
    const s3 = new S3(stack.aws.clientConfig);
    const Bucket = bucketName({ namespace, name: 'shop', accountId: HOME.accountId, nameSalt: '' }, 'files');
    const kept = {
      ID: 'seven-years',
      Status: 'Enabled',
      NoncurrentVersionExpiration: { NoncurrentDays: 2555 },
    } as const;
    const BlockedEncryptionTypes = { EncryptionType: ['NONE' as const] };
    const rule = { ApplyServerSideEncryptionByDefault: { SSEAlgorithm: 'AES256' as const }, BlockedEncryptionTypes };
    await s3.createBucket({ Bucket });
    await s3.putBucketVersioning({ Bucket, VersioningConfiguration: { Status: 'Enabled' } });
    await s3.putBucketEncryption({ Bucket, ServerSideEncryptionConfiguration: { Rules: [rule] } });
    await s3.putBucketLifecycleConfiguration({
      Bucket,
      LifecycleConfiguration: { Rules: [{ ...kept, Filter: { Prefix: '' } }] },
    });

    const files = { name: 'files', adopt: true, backup: { enabled: true }, encryption: { enabled: true } };
    const [live] = await deploy(stack, app(namespace, 'shop', { s3: { resources: [files] } }));

    expect(ledgerEntry(live, 's3', 'files').reason).toBe('FieldIgnored');
    expect((await s3.getBucketLifecycleConfiguration({ Bucket })).Rules).toMatchObject([kept]);
    expect((await s3.getBucketEncryption({ Bucket })).ServerSideEncryptionConfiguration!.Rules).toMatchObject([
      { ApplyServerSideEncryptionByDefault: { SSEAlgorithm: 'aws:kms' }, BlockedEncryptionTypes },
    ]);
  });

  story('rests with a transition on day 0, and one to GLACIER_IR', async (stack) => {
    const lifecycleRules = [
      { id: 'cold', transitionAfterDays: 200, transitionStorageClass: 'GLACIER_IR' },
      { id: 'tier', transitionAfterDays: 0, transitionStorageClass: 'INTELLIGENT_TIERING' },
    ];
    const tiered = app(unique('tiered'), 'shop', {
      s3: { resources: [{ name: 'files', overrides: { lifecycleRules } }] },
    });
    const [live] = await deploy(stack, tiered);
    const Bucket = ledgerEntry(live, 's3', 'files').awsName;

    const { Rules } = await new S3(stack.aws.clientConfig).getBucketLifecycleConfiguration({ Bucket });
    expect(Rules!.flatMap(({ Transitions }) => Transitions)).toEqual([
      { Days: 200, StorageClass: 'GLACIER_IR' },
      { Days: 0, StorageClass: 'INTELLIGENT_TIERING' },
    ]);
    const since = await stack.controls.awsJournalLength();
    await expectRest(stack, tiered);
    expect(await accountOf(stack).writes(Bucket, since)).toEqual([]);
  });
});
