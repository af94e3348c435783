// `appdeps local` on moto.

import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { parseEnv, promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { appdeps, example, fleet, folder, ROOT } from '../cli/run.ts';
import { INSTANCE } from '../services/scenes.ts';
import { app, ref, share, subnetGroupGrant } from '../support/fleet.ts';
import { type Moto, startMoto } from '../support/moto.ts';
import { lacks } from '../support/tools.ts';

const encryption = { enabled: true };
const hub = app('hub/events', {
  sns: { resources: [{ name: 'orders', encryption, sharedWith: [share('shop/cart', 'ReadWrite')] }] },
});
const cart = (filterPolicy = { kind: ['placed'] }) =>
  app('shop/cart', {
    sns: { consumes: [ref('hub/events/orders', { as: 'orders' })] },
    sqs: {
      resources: [
        {
          name: 'inbox',
          dlq: true,
          encryption,
          subscribesTo: [ref('hub/events/orders', { rawDelivery: true, filterPolicy })],
        },
        { name: 'uploads' },
        { name: 'ordered', fifo: true },
      ],
    },
    s3: {
      resources: [
        {
          name: 'files',
          backup: { enabled: true },
          cors: [{ allowedOrigins: ['https://example.com'], allowedMethods: ['GET'] }],
          notifications: [{ events: ['s3:ObjectCreated:*'], queue: 'uploads', prefix: 'in/' }],
        },
      ],
    },
    dynamodb: {
      resources: [
        {
          name: 'carts',
          partitionKey: 'id',
          encryption,
          stream: 'NewImage',
          ttlAttribute: 'until',
          indexes: [{ name: 'by-user', partitionKey: 'user' }],
        },
      ],
    },
    kms: { resources: [{ name: 'cards' }] },
    secretsmanager: { resources: [{ name: 'token', encryption }] },
    rds: { resources: [{ ...INSTANCE, name: 'main' }] },
    env: { GREETING: "it's $5 #1" },
  });
const grant = subnetGroupGrant('private', ['shop']);

/** It knows nothing but its environment. */
const PROGRAM = `
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { KMS } from '@aws-sdk/client-kms';
import { S3 } from '@aws-sdk/client-s3';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { SNS } from '@aws-sdk/client-sns';
import { SQS } from '@aws-sdk/client-sqs';
const { env } = process;
const receive = async (QueueUrl) => (await new SQS().receiveMessage({ QueueUrl, MaxNumberOfMessages: 10 })).Messages.map((it) => it.Body);
for (const kind of ['placed', 'paid'])
  await new SNS().publish({ TopicArn: env.SNS_ORDERS_ARN, Message: kind, MessageAttributes: { kind: { DataType: 'String', StringValue: kind } } });
await new S3().putObject({ Bucket: env.S3_FILES_BUCKET, Key: 'in/a', Body: 'a' });
await new DynamoDB().query({ TableName: env.DYNAMODB_CARTS_TABLE_NAME, IndexName: 'by-user', KeyConditions: { user: { ComparisonOperator: 'EQ', AttributeValueList: [{ S: 'a' }] } } });
await new KMS().encrypt({ KeyId: env.KMS_CARDS_ARN, Plaintext: Buffer.from('a') });
await new SecretsManager().describeSecret({ SecretId: env.SECRETSMANAGER_TOKEN_ARN });
const uploads = (await receive(env.SQS_UPLOADS_URL)).flatMap((it) => JSON.parse(it).Records ?? []).map((it) => decodeURIComponent(it.s3.object.key));
console.log(JSON.stringify({ inbox: await receive(env.SQS_INBOX_URL), uploads, greeting: env.GREETING }));
`;

const rendered = async (name) => JSON.parse((await appdeps('render', example(name), '-o', 'json')).stdout).items;
const keysIn = (text: string) => text.match(/^\w+(?==)/gm)!.filter((key) => !key.startsWith('AWS_'));

describe.skipIf(lacks('appdeps local on moto', { programs: ['moto_server'] }))('appdeps local on moto', () => {
  let moto: Moto;
  beforeAll(async () => {
    moto = await startMoto();
  });
  afterAll(() => moto?.stop());

  const local = (path: string, ...flags: string[]) => appdeps('local', path, '--endpoint', moto.endpoint, ...flags);
  const writesSince = async (since) =>
    (await moto.journal(since)).flatMap((call) => (call.write ? call.operation : []));

  it('gives a .env with which a program reaches everything, and changes only what an edit asks', async () => {
    const first = await local(fleet(hub, cart(), grant), '--app', 'shop/cart');
    expect(first.code, first.stderr).toBe(0);
    expect(first.stderr).toContain('the database main of shop/cart cannot be made');
    expect(first.stderr).toMatch(/set these yourself: .*RDS_MAIN_HOST/);
    expect(first.stdout).not.toMatch(/^RDS_|amazonaws\.com/m);
    // Without these the program would call AWS itself, with the credentials of whoever runs the test.
    expect(parseEnv(first.stdout)).toMatchObject({
      AWS_ENDPOINT_URL: moto.endpoint,
      AWS_ACCESS_KEY_ID: 'test',
      AWS_SECRET_ACCESS_KEY: 'test',
    });

    const script = 'set -a && . "$0" && exec "$1" --input-type=module --eval "$2"';
    const args = ['-c', script, join(folder({ '.env': first.stdout }), '.env'), process.execPath, PROGRAM];
    const { stdout } = await promisify(execFile)('/bin/sh', args, {
      cwd: ROOT,
      env: { AWS_EC2_METADATA_DISABLED: 'true' },
    });
    expect(JSON.parse(stdout)).toEqual({ inbox: ['placed'], uploads: ['in/a'], greeting: "it's $5 #1" });

    const since = await moto.journalLength();
    expect((await local(fleet(hub, cart(), grant), '--app', 'shop/cart')).stdout).toBe(first.stdout);
    expect(await writesSince(since)).toEqual([]);
    await local(fleet(hub, cart({ kind: ['paid'] }), grant), '--app', 'shop/cart');
    expect(await writesSince(since)).toEqual(['SetSubscriptionAttributes']);
  });

  it('gives a workload the keys of its ConfigMap', async () => {
    const { stdout } = await local(example('keda'), '--app', 'gallery/thumbnails', '--workload', 'web');
    const { data } = (await rendered('keda')).find(({ metadata }) => metadata.name === 'thumbnails-web-connection');
    expect(keysIn(stdout).sort()).toEqual(
      Object.keys(data)
        .filter((key) => !key.startsWith('AWS_'))
        .sort(),
    );
  });

  it.each(['checkout', 'karpenter', 'existing-resources', 'two-accounts'])(
    'makes the example %s once',
    async (name) => {
      const [{ metadata }] = await rendered(name);
      const run = () => local(example(name), '--app', `${metadata.namespace}/${metadata.name}`);
      const first = await run();
      expect(first.code, first.stderr).toBe(0);
      expect((await run()).stderr).toContain('The emulator had it all.');
    },
  );

  it("turns a table's stream on, and says that it cannot change its type", async () => {
    const streaming = (stream) =>
      fleet(app('shop/log', { dynamodb: { resources: [{ name: 'it', partitionKey: 'id', stream }] } }));
    expect(await local(streaming(undefined))).toMatchObject({ code: 0, stdout: expect.not.stringContaining('STREAM') });
    expect((await local(streaming('KeysOnly'))).stdout).toContain('DYNAMODB_IT_STREAM_ARN=');
    expect(await local(streaming('NewImage'))).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('another stream'),
    });
  });

  it('asks which app before it makes anything', async () => {
    const since = await moto.journalLength();
    const { code, stderr } = await local(example('sharing'));
    expect([code, stderr]).toEqual([2, expect.stringContaining('give --app with one of catalog/')]);
    expect(await moto.journalLength()).toBe(since);
  });

  it('says what the emulator refuses', async () => {
    const fault = await moto.addFault({ operation: 'CreateQueue', effect: 'denied' });
    const result = await local(fleet(app('shop/other', { sqs: { resources: [{ name: 'jobs' }] } })));
    await moto.removeFault(fault);
    expect(result).toMatchObject({ code: 3, stdout: '', stderr: expect.stringContaining('sqs:CreateQueue') });
  });
});
