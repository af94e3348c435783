import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { bucketName } from '../../function/services/s3/index.ts';
import { queueName } from '../../function/services/sqs/index.ts';
import { appMay } from '../support/iam.ts';
import { lacks } from '../support/tools.ts';
import {
  app,
  apply,
  composed,
  condition,
  connection,
  deploy,
  ledgerEntry,
  ready,
  reconcile,
  remove,
  reports,
  untilApp,
} from './harness/apps.ts';
import { ROOT, readManifests } from './harness/manifests.ts';
import { HOME } from './harness/settings.ts';
import { CONTROL_PLANE } from './harness/shared.ts';
import { expectSteady } from './harness/steady.ts';
import { awsNow, story } from './harness/story.ts';
import { until } from './harness/until.ts';

const [example] = readManifests(join(ROOT, 'examples/checkout/app.yaml'));
const { name } = example.metadata;
const checkoutIn = (namespace, annotations?) => app(namespace, name, example.spec, annotations);
const scopeOf = (namespace) => ({ namespace, name, accountId: HOME.accountId, nameSalt: '' });
const serviceAccountIn = (namespace) => ({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name } });

const versionsOf = (objects) =>
  Object.fromEntries(objects.map(({ kind, metadata }) => [`${kind}/${metadata.name}`, metadata.resourceVersion]));

describe.skipIf(lacks('the checkout example on a control plane', CONTROL_PLANE))('the checkout example', () => {
  story('reaches Ready, and then no composed object changes over three reconciles', async (stack) => {
    const checkout = checkoutIn('story-checkout');
    const [live] = await deploy(stack, checkout);

    const queue = (await stack.controls.awsResource(ledgerEntry(live, 'sqs', 'orders').arn))!;
    const deadLetters = (await stack.controls.awsResource(ledgerEntry(live, 'sqs', 'orders#dlq').arn))!;
    const bucket = (await stack.controls.awsResource(ledgerEntry(live, 's3', 'receipts').arn))!;
    expect(await connection(stack, checkout)).toMatchObject({
      SQS_ORDERS_URL: queue.attributes.url,
      SQS_ORDERS_DLQ_URL: deadLetters.attributes.url,
      S3_RECEIPTS_BUCKET: bucket.name,
    });
    const account = await stack.kube.get(serviceAccountIn('story-checkout'));
    expect(account.metadata.annotations['eks.amazonaws.com/role-arn']).toBe(live.status.iamRoleARN);
    const aws = await awsNow(stack);
    expect(await appMay(aws, `story-checkout/${name}`, 'sqs:SendMessage', queue.arn)).toBe(true);
    expect(await appMay(aws, `story-checkout/${name}`, 's3:PutObject', `${bucket.arn}/1.pdf`)).toBe(true);

    const settled = await expectSteady('the composed objects', {
      look: async () => versionsOf(await composed(stack, checkout)),
      // The provider looks too, so that a fight between it and the function would show.
      async nudge() {
        await stack.controls.pollProvider((await composed(stack, checkout)).map(({ metadata }) => metadata.uid));
        await reconcile(stack, checkout);
      },
      // The fourth shows that the third has been applied in full.
      quietRounds: 4,
    });
    expect(Object.keys(settled).length).toBeGreaterThan(10);
  });

  story('leaves a foreign queue and a foreign ServiceAccount untouched', async (stack) => {
    const namespace = await stack.kube.namespace('story-foreign');
    const forProvider = { name: queueName(scopeOf(namespace), 'orders', false), tags: { team: 'someone-else' } };
    const queue = await stack.controls.seedAws('Queue', { ...HOME, forProvider });
    const account = await stack.kube.create(serviceAccountIn(namespace));
    const checkout = checkoutIn(namespace);

    await apply(stack, checkout);
    await reports(stack, checkout, 'AdoptRequired');
    await reports(stack, checkout, 'ServiceAccountNotClaimable');
    const live = await untilApp(stack, checkout, 'to get its bucket', (a) => condition(a, 'S3Ready').status === 'True');
    expect(condition(live, 'Ready').status).toBe('False');
    expect(await connection(stack, checkout)).not.toHaveProperty('SQS_ORDERS_URL');
    expect(await appMay(await awsNow(stack), `${namespace}/${name}`, 'sqs:SendMessage', queue.arn)).toBe(false);

    await remove(stack, checkout);
    expect(await stack.controls.awsWrites(queue.arn)).toEqual([{ action: 'create' }]);
    expect(await stack.kube.get(account)).toEqual(account);
  });

  story('loses nothing when the function is killed midway', async (stack) => {
    const checkout = checkoutIn('story-killed');
    const ours = async () =>
      (await stack.controls.awsResources()).filter(({ tags }) => tags['cloudctl.io/owner'] === `story-killed/${name}`);
    // Holding the bucket back makes sure that the app is still on its way when the function dies.
    const bucket = bucketName(scopeOf('story-killed'), 'receipts');
    await stack.controls.blockCreation(bucket, true);
    await apply(stack, checkout);
    await until('the key to be made', async () => (await ours()).some(({ kind }) => kind === 'Key'));

    const uidsOf = async () => (await composed(stack, checkout)).map(({ metadata }) => metadata.uid);
    const before = await uidsOf();
    await stack.controls.killFunction();
    try {
      await stack.controls.blockCreation(bucket, false);
      await until('the provider to go on alone', async () => {
        await stack.controls.pollProvider(before);
        return (await ours()).some(({ kind }) => kind === 'Bucket');
      });
      expect(condition(await stack.kube.get(checkout), 'Ready')?.status).not.toBe('True');
    } finally {
      await stack.controls.startFunction();
    }

    await ready(stack, checkout);
    expect(await uidsOf()).toEqual(expect.arrayContaining(before));
    const resources = await ours();
    expect(resources.map(({ kind }) => kind).sort()).toEqual(['Bucket', 'Key', 'Queue', 'Queue', 'Role']);
    for (const { arn } of resources) {
      const lives = (await stack.controls.awsWrites(arn)).filter(({ action }) => action !== 'update');
      expect(lives, arn).toMatchObject([{ action: 'create' }]);
    }
  });

  story('when deleted loses its role and keeps its data, and applied again gets both back', async (stack) => {
    const checkout = checkoutIn('story-reborn');
    const [first] = await deploy(stack, checkout);
    const arnOf = (type, entry) => ledgerEntry(first, type, entry).arn;
    const data = [arnOf('sqs', 'orders'), arnOf('sqs', 'orders#dlq'), arnOf('s3', 'receipts')];
    const key = arnOf('kms', 'sqs#orders#key');
    await stack.controls.changeAws(data[0], { contents: { visible: 3 } });
    const substance = () =>
      Promise.all(
        [...data, key].map(async (arn) => {
          const { attributes, parts, contents } = (await stack.controls.awsResource(arn))!;
          return { attributes, parts, contents };
        }),
      );
    const before = await substance();
    expect(before[0].attributes.kmsMasterKeyId).toBe(key);

    await remove(stack, checkout);
    expect(await stack.controls.awsResource(first.status.iamRoleARN)).toBeUndefined();
    expect(await substance()).toEqual(before);

    await apply(stack, checkout);
    const refused = await reports(stack, checkout, 'PreviousIncarnation');
    const { message } = refused.status.conditions.find(({ reason }) => reason === 'PreviousIncarnation');
    const [, uid] = /cloudctl\.io\/adopt-from-uid\W+([0-9a-f-]{36})/.exec(message)!;

    const [second] = await deploy(stack, checkoutIn('story-reborn', { 'cloudctl.io/adopt-from-uid': uid }));
    expect(ledgerEntry(second, 'kms', 'sqs#orders#key').arn).toBe(key);
    expect(await substance()).toEqual(before);
    const aws = await awsNow(stack);
    expect(await appMay(aws, `story-reborn/${name}`, 'sqs:ReceiveMessage', data[0])).toBe(true);
    expect(await appMay(aws, `story-reborn/${name}`, 'kms:Decrypt', key)).toBe(true);
    expect(
      aws.cloud.all('Key').filter(({ tags }) => tags['cloudctl.io/owner'] === `story-reborn/${name}`),
    ).toHaveLength(1);
  });
});
