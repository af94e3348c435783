import { describe, expect } from 'vitest';
import { appMay } from '../support/iam.ts';
import { lacks } from '../support/tools.ts';
import { app, apply, composed, connection, deploy, ledgerEntry, ready, untilApp } from './harness/apps.ts';
import { CONTROL_PLANE } from './harness/shared.ts';
import { awsNow, story } from './harness/story.ts';
import { until } from './harness/until.ts';

const queues = (...resources) => ({ sqs: { resources } });

describe.skipIf(lacks('the lifecycle on a control plane', CONTROL_PLANE))('an entry that leaves the spec', () => {
  story('is retained, resumes when declared again, and goes only with Delete and force', async (stack) => {
    const shop = (...resources) => app('story-retain', 'shop', queues({ name: 'kept' }, ...resources));
    const orders = { name: 'orders', encryption: { enabled: true } };
    const [live] = await deploy(stack, shop(orders, { name: 'scratch', deletionPolicy: 'Delete', force: true }));
    const { arn } = ledgerEntry(live, 'sqs', 'orders');
    const scratch = ledgerEntry(live, 'sqs', 'scratch').arn;
    const key = ledgerEntry(live, 'kms', 'sqs#orders#key').arn;
    const before = await stack.controls.changeAws(arn, { contents: { visible: 7 } });
    const mayReceive = async () => appMay(await awsNow(stack), 'story-retain/shop', 'sqs:ReceiveMessage', arn);

    await apply(stack, shop());
    await untilApp(stack, shop(), 'to retain its queue', (a) => ledgerEntry(a, 'sqs', 'orders').state === 'Retained');
    await until('the access to end', async () => !(await mayReceive()));
    await untilApp(stack, shop(), 'to forget the forced queue', (a) => !ledgerEntry(a, 'sqs', 'scratch'));
    await until('the forced queue to go', async () => !(await stack.controls.awsResource(scratch)));
    const keys = Object.keys((await connection(stack, shop()))!).filter((name) => name.startsWith('SQS_'));
    expect(keys.sort()).toEqual(['SQS_KEPT_ARN', 'SQS_KEPT_NAME', 'SQS_KEPT_URL']);

    await apply(stack, shop(orders));
    await untilApp(stack, shop(), 'to resume', (a) => ledgerEntry(a, 'sqs', 'orders').state === 'Verified');
    const resumed = await ready(stack, shop());
    expect(ledgerEntry(resumed, 'sqs', 'orders')).toMatchObject({ arn, kmsKeyARN: key });
    expect(await connection(stack, shop())).toHaveProperty('SQS_ORDERS_URL', before.attributes.url);
    expect(await mayReceive()).toBe(true);
    expect(await stack.controls.awsResource(arn)).toMatchObject({
      attributes: before.attributes,
      contents: { visible: 7 },
    });
  });

  story('is let go by the release annotation, and stays in AWS', async (stack) => {
    const [live] = await deploy(stack, app('story-release', 'shop', queues({ name: 'orders' })));
    const { arn } = ledgerEntry(live, 'sqs', 'orders');

    const released = app('story-release', 'shop', {}, { 'cloudctl.io/release': 'sqs/orders' });
    await apply(stack, released);
    await untilApp(stack, released, 'to let go', (a) => !ledgerEntry(a, 'sqs', 'orders'));
    await until(
      'its resources to go',
      async () => !(await composed(stack, released)).some(({ kind }) => kind === 'Queue'),
    );

    const { tags } = (await stack.controls.awsResource(arn))!;
    expect(tags['cloudctl.io/released-from']).toBe('story-release/shop');
    expect(tags).not.toHaveProperty(['cloudctl.io/owner']);
  });
});
