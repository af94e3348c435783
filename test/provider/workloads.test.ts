// Real clients run as the workloads of one app, with nothing but their ConfigMaps. moto enforces no IAM, so the
// simulator judges every call that each made.

import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { STS } from '@aws-sdk/client-sts';
import { describe, expect } from 'vitest';
import { parseSettings } from '../../function/api/settings.ts';
import { boundaryFor } from '../../function/cli/boundary.ts';
import { app, deploy, untilApp } from '../e2e/harness/apps.ts';
import { ROOT } from '../e2e/harness/manifests.ts';
import { until } from '../e2e/harness/until.ts';
import { python } from '../support/moto.ts';
import { lacks } from '../support/tools.ts';
import { accountOf } from './account.ts';
import { expectRest } from './harness/rest.ts';
import { HOME, SETTINGS } from './harness/settings.ts';
import { PROVIDER_STACK, type ProviderStack, story, unique } from './harness/story.ts';
import { deniedTo } from './iam.ts';

const WEB = { name: 'web', access: { 'sqs/jobs': 'WriteOnly' }, permissions: ['celery'] };
const WORKER = { name: 'worker', access: { '*': 'ReadWrite' }, permissions: ['celery'] };
const studio = (namespace, workloads) =>
  app(namespace, 'studio', {
    sqs: { resources: [{ name: 'jobs', tags: { tier: 'gold' } }] },
    s3: { resources: [{ name: 'media', backup: { enabled: true } }] },
    kms: { resources: [{ name: 'fields' }] },
    permissions: [{ name: 'celery' }],
    env: { CELERY_QUEUE: '$(SQS_JOBS_NAME)', MEDIA_BUCKET: '$(S3_MEDIA_NAME)' },
    defaultWorkload: false,
    workloads,
  });

/** A workload as its pods have it: the role of its ServiceAccount, and the variables of its ConfigMap. */
async function podOf(stack: ProviderStack, namespace: string, workload: string) {
  const get = (kind, name) => stack.kube.get({ apiVersion: 'v1', kind, metadata: { namespace, name } });
  const RoleArn = (await get('ServiceAccount', `studio-${workload}`)).metadata.annotations[
    'eks.amazonaws.com/role-arn'
  ];
  const { Credentials } = await new STS(stack.aws.clientConfig).assumeRole({ RoleArn, RoleSessionName: workload });
  const env = {
    ...(await get('ConfigMap', `studio-${workload}-connection`)).data,
    AWS_ENDPOINT_URL: stack.aws.clientConfig.endpoint,
    AWS_REGION: HOME.region,
    AWS_DEFAULT_REGION: HOME.region,
    AWS_ACCESS_KEY_ID: Credentials!.AccessKeyId,
    AWS_SECRET_ACCESS_KEY: Credentials!.SecretAccessKey,
    AWS_SESSION_TOKEN: Credentials!.SessionToken,
    AWS_EC2_METADATA_DISABLED: 'true',
  };
  return {
    role: (await accountOf(stack).role(RoleArn.split('/').at(-1)))!,
    run: async (script: string, ...args: string[]) =>
      (
        await promisify(execFile)(python(), [join(ROOT, 'tools/clients', script), ...args], {
          env,
          timeout: 600_000,
        })
      ).stdout,
    calls: async () => (await stack.controls.awsJournal({ match: RoleArn })).filter(({ role }) => role === RoleArn),
  };
}

describe.skipIf(lacks('workloads under the provider', PROVIDER_STACK))('an app with two workloads', () => {
  story('serves Celery, MinIO and boto3, and loses one workload', async (stack) => {
    // These namespaces have both IRSA and Pod Identity.
    const namespace = unique('shop');
    const manifest = studio(namespace, [WEB, WORKER]);
    await deploy(stack, manifest);
    await expectRest(stack, manifest);
    const [web, worker] = await Promise.all(['web', 'worker'].map((name) => podOf(stack, namespace, name)));

    await web.run('tasks.py', 'send');
    expect(await worker.run('tasks.py', 'work')).toContain('sum: 5');
    const used = JSON.parse(await worker.run('storage.py'));
    expect(used).toEqual({ versions: ['first', 'second'], size: 6 * 2 ** 20, opened: '4111' });

    const boundary = boundaryFor((parseSettings(SETTINGS.data) as any).settings, HOME.accountId);
    const [sent, made] = [await web.calls(), await worker.calls()];
    expect([...sent, ...made].map(({ operation }) => operation)).toEqual(
      expect.arrayContaining(
        'ListQueues SendMessage ReceiveMessage GetBucketLocation ListObjectVersions UploadPart ListMultipartUploads ListParts AbortMultipartUpload Encrypt'.split(
          ' ',
        ),
      ),
    );
    expect([await deniedTo(web.role, boundary, sent), await deniedTo(worker.role, boundary, made)]).toEqual([[], []]);
    expect(await deniedTo(web.role, boundary, made)).toEqual(
      expect.arrayContaining(['kms:Encrypt', 's3:PutObject', 'sqs:ReceiveMessage']),
    );

    const since = await stack.controls.awsJournalLength();
    await deploy(stack, studio(namespace, [WORKER]));
    await untilApp(stack, manifest, 'to have one workload', ({ status }) => status.workloads.length === 1);
    const name = web.role.arn.split('/').at(-1)!;
    await until('the role of web to go', async () => !(await accountOf(stack).role(name)));
    const writes = await accountOf(stack).writes(worker.role.arn, since);
    expect(writes).toEqual([]);
  });
});
