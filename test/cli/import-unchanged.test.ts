// `appdeps import` never writes an entry that says something else than the resource has.

import { describe, expect, it } from 'vitest';
import { arn, bucket, feeding, importState, KEY_ID, key, resource } from './terraform.ts';

const SECRET = 'hunter2';
const queue = (name, values = {}, marks = {}) =>
  resource(`aws_sqs_queue.${name}`, { name, arn: arn('sqs', name), ...values }, marks);

async function imported(resources, ...flags) {
  const { stdout, stderr, manifest } = await importState(resources, ...flags);
  expect(stdout + stderr).not.toContain(SECRET);
  return { spec: manifest?.spec, stderr };
}

describe('a value that Terraform marks as sensitive', () => {
  it('does not turn the expiry of a prefix into that of the whole bucket', async () => {
    const rule = [{ id: 'old', status: 'Enabled', filter: [{ prefix: SECRET }], expiration: [{ days: 3 }] }];
    const marks = { rule: [{ filter: [{ prefix: true }], expiration: [{}] }] };
    const rules = resource('aws_s3_bucket_lifecycle_configuration.it', { bucket: 'files', rule }, marks);
    const { spec, stderr } = await imported([bucket, rules]);
    expect(spec.s3.resources).toEqual([{ name: 'files', externalName: 'files', adopt: true }]);
    expect(stderr).toMatch(/bucket files: its lifecycleRules.*sensitive/);
  });

  it('does not take the filter from a subscription', async () => {
    const values = { topic_arn: arn('sns', 'all'), endpoint: arn('sqs', 'jobs'), filter_policy: `{"a":["${SECRET}"]}` };
    const subscription = resource('aws_sns_topic_subscription.it', values, { filter_policy: true });
    const { spec } = await imported([queue('jobs'), subscription]);
    expect(spec.sqs.resources).toEqual([{ name: 'jobs', externalName: 'jobs', adopt: true }]);

    const unmarked = resource(subscription.address, { ...values, filter_policy: '{"a":["b"]}' });
    expect((await imported([queue('jobs'), unmarked])).spec.sqs.resources[0].subscribesToExternal).toMatchObject([
      { filterPolicy: { a: ['b'] } },
    ]);
  });

  it("does not turn off a table's protection, or hide a queue's key", async () => {
    const table = { name: 'items', arn: arn('dynamodb', 'table/items'), attribute: [{ name: 'id', type: 'S' }] };
    const values = { ...table, hash_key: 'id', deletion_protection_enabled: true };
    const { spec, stderr } = await imported([
      resource('aws_dynamodb_table.it', values, { deletion_protection_enabled: true }),
      queue('jobs', { kms_master_key_id: SECRET }, { kms_master_key_id: true }),
    ]);
    expect(spec).toBeUndefined();
    expect(stderr).toMatch(/table items: .*deletionProtection.*sensitive/);
    expect(stderr).toMatch(/queue jobs: .*key.*sensitive/);
  });
});

describe('appdeps import', () => {
  it.each(['two\tcolumns', 'a soft\u00adhyphen'])('writes the text %j so that it reads back', async (description) => {
    const values = { name: 'token', arn: arn('secretsmanager', 'secret:token-AbCdEf'), description };
    const { spec } = await imported([resource('aws_secretsmanager_secret.it', values)]);
    expect(spec.secretsmanager.resources[0].description).toBe(description);
  });

  it('does not take a dead-letter queue that a queue of another app has too', async () => {
    const all = [queue('shop-a', feeding('dead')), queue('web-b', feeding('dead')), queue('dead')];
    const { spec, stderr } = await imported(all, '--prefix', 'shop-');
    expect(spec.sqs.resources).toEqual([{ name: 'shop-a', externalName: 'shop-a', adopt: true }]);
    expect(stderr).not.toContain('aws_sqs_queue.dead');
  });

  it("does not take another account's alias for its own of that name", async () => {
    const { spec } = await imported([
      ...key,
      queue('far', { kms_master_key_id: arn('kms', 'alias/data', '999988887777') }),
    ]);
    expect(spec.sqs.resources).toEqual([{ name: 'far', externalName: 'far', observeOnly: true }]);
  });

  it.each([
    ['its own', '111122223333', true],
    ['another', '999988887777', false],
  ])(
    'has Terraform forget a dead-letter queue only if it adopts it, with a key in %s account',
    async (_, account, adopts) => {
      const dead = queue('dead', { kms_master_key_id: arn('kms', `key/${KEY_ID}`, account) });
      const { spec, stderr } = await imported([queue('jobs', feeding('dead')), dead]);
      const isAdopted = spec.sqs.resources.some(({ dlqExternalName }) => dlqExternalName === 'dead');
      expect([isAdopted, stderr.includes('from = aws_sqs_queue.dead')]).toEqual([adopts, adopts]);
    },
  );

  it("takes a bucket, whose ARN has no account, to be in that of the state's other resources", async () => {
    const keyArn = arn('kms', `key/${KEY_ID}`);
    const rule = [{ apply_server_side_encryption_by_default: [{ kms_master_key_id: keyArn }] }];
    const under = resource('aws_s3_bucket_server_side_encryption_configuration.it', { bucket: 'files', rule });
    const { spec } = await imported([bucket, under, queue('jobs')], '--prefix', 'files');
    expect(spec.s3.resources[0]).toMatchObject({ adopt: true, encryption: { kmsKeyRef: 'key-1234abcd' } });
    expect((await imported([bucket, under])).stderr).toContain('the state does not show whether its key is in');
  });
});
