// The moto tier's story on a user's own cluster and account. Each app acts as its own role, got as a pod would get it,
// so here AWS itself judges the trust, identity, resource and key policies. The user's AWS credentials are never used.

import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { STS } from '@aws-sdk/client-sts';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { parseSettings, settingsFor } from '../../function/api/settings.ts';
import { shop } from '../aws/shop.ts';
import { shopStories } from '../aws/stories.ts';
import { type Workload, workload } from '../aws/workload.ts';
import { tool } from '../support/tools.ts';
import { type LiveTarget, liveTarget } from './target.ts';

const MINUTES = 60_000;
const APPS = 'appdependencies.deps.cloudctl.io';

function suite({ context, namespace, consumerNamespace, accountId, subnetGroup, stackRoleArn }: LiveTarget) {
  const run = randomBytes(3).toString('hex');
  const owner = { namespace, name: `live-shop-${run}` };
  const consumer = { namespace: consumerNamespace, name: `live-picker-${run}` };
  const options = { owner, consumer, subnetGroup, stackRoleArn, disposable: true };
  const [ownerApp, consumerApp] = shop(options);
  const created: (typeof owner)[] = [];
  let apps: { owner: Workload; consumer: Workload };

  const kubectl = (args: string[], input?: object) =>
    execFileSync(tool('kubectl'), ['--context', context, ...args], {
      encoding: 'utf8',
      input: input && JSON.stringify(input),
    });
  const get = (kind: string, { namespace, name }: typeof owner) =>
    JSON.parse(kubectl(['get', kind, name, '-n', namespace, '-o', 'json']));
  const patch = ({ namespace, name }: typeof owner, change: object) =>
    kubectl(['patch', APPS, name, '-n', namespace, '--type=merge', '-p', JSON.stringify(change)]);
  const until = <Value>(minutes: number, check: () => Value | Promise<Value>) =>
    vi.waitFor(check, { timeout: minutes * MINUTES, interval: 5_000 });

  function regionOf(app: typeof owner): string {
    const parsed = parseSettings(get('environmentconfig', { ...app, name: 'app-dependencies' }).data);
    if (!('settings' in parsed)) throw new Error("The cluster's settings are invalid.");
    const settings = settingsFor(parsed.settings, app.namespace);
    expect(settings.accountId, `the account of namespace ${app.namespace}`).toBe(accountId);
    expect(settings.identity, 'a role can be assumed from outside a pod only with IRSA').not.toBe('podIdentity');
    return settings.region;
  }

  async function start(app: typeof owner): Promise<Workload> {
    const { status } = get(APPS, app);
    const region = regionOf(app);
    const token = kubectl([
      'create',
      'token',
      status.serviceAccountName,
      '-n',
      app.namespace,
      '--audience=sts.amazonaws.com',
    ]);
    const request = { RoleArn: status.iamRoleARN, RoleSessionName: 'appdeps-live', WebIdentityToken: token.trim() };
    const { Credentials: got } = await until(2, () => new STS({ region }).assumeRoleWithWebIdentity(request));
    const credentials = {
      accessKeyId: got!.AccessKeyId,
      secretAccessKey: got!.SecretAccessKey,
      sessionToken: got!.SessionToken,
    };
    return workload(get('configmap', { ...app, name: `${app.name}-connection` }).data, { region, credentials });
  }

  beforeAll(async () => {
    // Nothing is made until both namespaces are known to lead to the account that the user named.
    for (const app of [owner, consumer]) regionOf(app);
    for (const app of [ownerApp, consumerApp]) {
      kubectl(['create', '-f', '-'], app);
      created.push(app.metadata);
    }
    await until(40, () => {
      for (const app of created) {
        const { status } = get(APPS, app);
        expect(status?.phase, `${app.name}: ${status?.message}`).toBe('Ready');
      }
    });
    apps = { owner: await start(owner), consumer: await start(consumer) };
  }, 45 * MINUTES);

  afterAll(async () => {
    const isData = ({ type }) => ['sqs', 'sns', 's3', 'dynamodb', 'cloudformation'].includes(type);
    const ledger = (app: typeof owner) => get(APPS, app).status?.managedResources ?? [];
    for (const app of created) patch(app, { metadata: { annotations: { 'cloudctl.io/teardown': 'true' } } });
    try {
      await until(20, () => expect(created.flatMap(ledger).filter(isData)).toEqual([]));
    } finally {
      for (const app of created) {
        for (const { type, arn, onDelete } of ledger(app)) {
          if (onDelete !== 'Delete' || type === 'kms') process.stderr.write(`Left in AWS, for you to delete: ${arn}\n`);
        }
        kubectl(['delete', APPS, app.name, '-n', app.namespace]);
      }
    }
  }, 25 * MINUTES);

  shopStories(options, () => apps);

  const DENIED = { name: expect.stringMatching(/^(AccessDenied|AuthorizationError)/) };

  it('a consumer is denied what it was not granted', async () => {
    const { owner, consumer } = apps;
    await expect(
      consumer.sqs.sendMessage({ QueueUrl: owner.env('SQS_ORDERS_URL'), MessageBody: 'x' }),
    ).rejects.toMatchObject(DENIED);
    await expect(consumer.sns.publish({ TopicArn: owner.env('SNS_PLACED_ARN'), Message: 'x' })).rejects.toMatchObject(
      DENIED,
    );
    await expect(
      consumer.s3.getObject({ Bucket: owner.env('S3_RECEIPTS_BUCKET'), Key: 'kept/1.txt' }),
    ).rejects.toMatchObject(DENIED);
  });

  it('the owner alone ends the access of a paused consumer', async () => {
    const read = () =>
      apps.consumer.dynamodb.getItem({
        TableName: apps.owner.env('DYNAMODB_STOCK_TABLE_NAME'),
        Key: { sku: { S: 'mug' } },
      });
    await read();
    patch(consumer, { metadata: { annotations: { 'crossplane.io/paused': 'true' } } });
    try {
      const resources = ownerApp.spec.dynamodb.resources.map((table) => ({ ...table, sharedWith: undefined }));
      patch(owner, { spec: { dynamodb: { resources } } });
      await until(10, () => expect(read()).rejects.toMatchObject(DENIED));
    } finally {
      patch(consumer, { metadata: { annotations: { 'crossplane.io/paused': null } } });
    }
  });
}

const target = liveTarget(process.env);
if (typeof target === 'string') {
  process.stderr.write(`Skipping the live tier: ${target}.\n`);
  it.skip('two apps on real AWS');
} else {
  describe('two apps on real AWS', () => suite(target));
}
