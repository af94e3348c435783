// What the apps of shop.ts must be able to do, on moto and on AWS alike.

import { expect, it } from 'vitest';
import type { ShopOptions } from './shop.ts';
import type { Workload } from './workload.ts';

const EVENTUALLY = { timeout: 120_000, interval: 1_000 };

/** `apps` is called inside each test, once the resources exist. */
export function shopStories(options: ShopOptions, apps: () => { owner: Workload; consumer: Workload }): void {
  const ownerPart = `${options.owner.namespace}_${options.owner.name}`.toUpperCase().replace(/\W/g, '_');

  it('an encrypted queue carries a message', async () => {
    const { sqs, env, takeUntil } = apps().owner;
    await sqs.sendMessage({ QueueUrl: env('SQS_ORDERS_URL'), MessageBody: 'order 1' });
    expect(await takeUntil('SQS_ORDERS_URL', 'order 1')).toMatchObject([{ Body: 'order 1' }]);
  });

  it('a message that keeps failing ends in the dead-letter queue', async () => {
    const { sqs, env, takeUntil } = apps().owner;
    const QueueUrl = env('SQS_ORDERS_URL');
    await sqs.sendMessage({ QueueUrl, MessageBody: 'poison' });
    const receiveWithoutDeleting = async () => {
      await sqs.receiveMessage({ QueueUrl, VisibilityTimeout: 1, WaitTimeSeconds: 1 });
      const dead = await sqs.getQueueAttributes({ QueueUrl: env('SQS_ORDERS_DLQ_URL'), AttributeNames: ['All'] });
      return dead.Attributes?.ApproximateNumberOfMessages;
    };
    await expect.poll(receiveWithoutDeleting, EVENTUALLY).toBe('1');
    expect(await takeUntil('SQS_ORDERS_DLQ_URL', 'poison')).toHaveLength(1);
  });

  it("a message published to one team's topic arrives in another team's queue, filtered and raw", async () => {
    const { owner, consumer } = apps();
    for (const shipping of ['download', 'parcel']) {
      const MessageAttributes = { shipping: { DataType: 'String', StringValue: shipping } };
      await owner.sns.publish({ TopicArn: owner.env('SNS_PLACED_ARN'), Message: `a ${shipping}`, MessageAttributes });
    }
    expect(await consumer.takeUntil('SQS_PICKS_URL', 'a parcel')).toMatchObject([{ Body: 'a parcel' }]);
  });

  it('a FIFO topic feeds a FIFO queue, in order and in the SNS envelope', async () => {
    const { sns, env, takeUntil } = apps().owner;
    for (const Message of ['debit', 'credit']) {
      await sns.publish({
        TopicArn: env('SNS_PAYMENTS_ARN'),
        Message,
        MessageGroupId: 'a',
        MessageDeduplicationId: Message,
      });
    }
    const taken = await takeUntil('SQS_LEDGER_URL', '"credit"');
    expect(taken.map(({ Body }) => JSON.parse(Body!).Message)).toEqual(['debit', 'credit']);
  });

  it('a bucket encrypts, and keeps the version that was overwritten', async () => {
    const { s3, env } = apps().owner;
    const object = { Bucket: env('S3_RECEIPTS_BUCKET'), Key: 'kept/1.txt' };
    const { VersionId } = await s3.putObject({ ...object, Body: 'first' });
    await s3.putObject({ ...object, Body: 'second' });
    const old = await s3.getObject({ ...object, VersionId });
    expect([await old.Body?.transformToString(), old.ServerSideEncryption]).toEqual(['first', 'aws:kms']);
  });

  it('an upload under the prefix puts an event in the queue', async () => {
    const { s3, env, takeUntil } = apps().owner;
    for (const Key of ['elsewhere/scan.pdf', 'incoming/scan.pdf']) {
      await s3.putObject({ Bucket: env('S3_RECEIPTS_BUCKET'), Key, Body: 'x' });
    }
    const records = (await takeUntil('SQS_UPLOADS_URL', 'incoming')).flatMap(
      ({ Body }) => JSON.parse(Body!).Records ?? [],
    );
    expect(records.map(({ s3 }) => decodeURIComponent(s3.object.key))).toEqual(['incoming/scan.pdf']);
  });

  it('a query on an index finds an item', async () => {
    const { dynamodb, env } = apps().owner;
    const TableName = env('DYNAMODB_CARTS_TABLE_NAME');
    const Item = { id: { S: 'c1' }, revision: { N: '1' }, customer: { S: 'c42' } };
    await dynamodb.putItem({ TableName, Item });
    const query = {
      TableName,
      IndexName: 'by-customer',
      KeyConditionExpression: 'customer = :c',
      ExpressionAttributeValues: { ':c': Item.customer },
    };
    await expect.poll(async () => (await dynamodb.query(query)).Items, EVENTUALLY).toEqual([Item]);
  });

  it('what a consumer writes to a shared table, its owner reads', async () => {
    const { owner, consumer } = apps();
    const Item = { sku: { S: 'mug' }, left: { N: '3' } };
    await consumer.dynamodb.putItem({ TableName: consumer.env(`DYNAMODB_${ownerPart}_STOCK_TABLE_NAME`), Item });
    const read = await owner.dynamodb.getItem({
      TableName: owner.env('DYNAMODB_STOCK_TABLE_NAME'),
      Key: { sku: Item.sku },
      ConsistentRead: true,
    });
    expect(read.Item).toEqual(Item);
  });

  it.runIf(options.subnetGroup)(
    'the owner of a database finds its password, and a consumer only its address',
    async () => {
      const { owner, consumer } = apps();
      const { SecretString } = await owner.secrets.getSecretValue({ SecretId: owner.env('RDS_MAIN_SECRET_ARN') });
      // Only the names are compared, so that a failure prints no password.
      expect(Object.keys(JSON.parse(SecretString!))).toEqual(expect.arrayContaining(['username', 'password']));
      expect(consumer.env(`RDS_${ownerPart}_MAIN_HOST`)).toBe(owner.env('RDS_MAIN_HOST'));
      expect(() => consumer.env(`RDS_${ownerPart}_MAIN_SECRET_ARN`)).toThrow('has no');
    },
  );

  it.runIf(options.stackRoleArn)("a stack's output is in the ConfigMap", () => {
    expect(apps().owner.env('CLOUDFORMATION_EXTRA_TOPIC')).toMatch(/^arn:aws[a-z-]*:sns:.+-audit$/);
  });
}
