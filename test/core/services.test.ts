import { describe, expect, it } from 'vitest';
import { app, converge, entry, reasons } from '../support/fleet.ts';
import { typeKeys } from '../support/keys.ts';
import { configMap, inAws, problem, stated } from './passes.ts';

const ID = 'shop/cart';
const one = (section, fields, more = {}) => app(ID, { [section]: { resources: [{ name: 'it', ...fields }] }, ...more });
const sids = (resource) => JSON.parse(resource.policy).Statement.map(({ Sid }) => Sid);

describe('every resource with a policy', () => {
  it.each([
    ['sqs', {}, 'SQS_IT_URL'],
    ['sns', {}, 'SNS_IT_ARN'],
    ['s3', {}, 'S3_IT_BUCKET'],
    ['dynamodb', { partitionKey: 'id' }, 'DYNAMODB_IT_TABLE_NAME'],
  ])('%s is TLS-only with no grants, and has its ConfigMap key', (section, fields, key) => {
    const world = converge([one(section, fields)]);
    expect(sids(inAws(world, ID, `${section}/it`))).toContain('cloudctl-deny-insecure-transport');
    expect(Object.keys(typeKeys(configMap(world, ID)))).toEqual([key]);
    expect(configMap(world, ID)[key]).toContain(entry(world, ID, `${section}/it`)!.awsName);
  });

  it.each([
    ['sqs', {}],
    ['sns', {}],
    ['s3', {}],
    ['dynamodb', { partitionKey: 'id' }],
  ])('%s is created after its key and alias, and is under that key by ARN', (section, fields) => {
    const world = converge([one(section, { ...fields, encryption: { enabled: true } })]);
    const created = world.cloud.log.filter(({ action }) => action === 'create').map(({ by }) => by!.kind);
    const resource = inAws(world, ID, `${section}/it`);
    const order = ['Key', 'Alias', resource.kind];
    expect(created.filter((kind) => order.includes(kind))).toEqual(order);
    const key = inAws(world, ID, `kms/${section}#it#key`);
    expect(key.attributes.enableKeyRotation).toBe(true);
    expect(JSON.stringify([resource.attributes, resource.parts])).toContain(key.arn);
    expect(world.isReady(ID)).toBe(true);
  });
});

describe('queues', () => {
  it('a FIFO queue gets a FIFO dead-letter queue that keeps messages for 14 days and takes no overrides', () => {
    const overrides = { contentBasedDeduplication: true, visibilityTimeoutSeconds: 90, maxReceiveCount: 2 };
    const world = converge([one('sqs', { name: 'x'.repeat(80), fifo: true, dlq: true, overrides })]);
    const [queue, dlq] = ['', '#dlq'].map((suffix) => inAws(world, ID, `sqs/${'x'.repeat(80)}${suffix}`));
    for (const { name } of [queue, dlq]) expect(name).toMatch(/^[\w-]{75}\.fifo$/);
    expect(queue.attributes).toMatchObject({
      fifoQueue: true,
      contentBasedDeduplication: true,
      visibilityTimeoutSeconds: 90,
    });
    expect(JSON.parse(queue.attributes.redrivePolicy).maxReceiveCount).toBe(2);
    expect(dlq.attributes).toMatchObject({
      fifoQueue: true,
      messageRetentionSeconds: 1_209_600,
      visibilityTimeoutSeconds: 30,
    });
  });

  it('removing an override restores the default, unless that could drop or repeat messages', () => {
    const overrides = {
      delaySeconds: 5,
      receiveWaitTimeSeconds: 20,
      messageRetentionSeconds: 900_000,
      visibilityTimeoutSeconds: 600,
    };
    const world = converge([one('sqs', { overrides })]);
    expect(inAws(world, ID, 'sqs/it').attributes).toMatchObject(overrides);
    world.apply(one('sqs', {})).converge();
    expect(inAws(world, ID, 'sqs/it').attributes).toMatchObject({
      ...overrides,
      delaySeconds: 0,
      receiveWaitTimeSeconds: 0,
    });
  });

  it('has an age alarm that can fire before messages expire', () => {
    const threshold = (overrides) =>
      converge([one('sqs', { overrides }, { alarms: { enabled: true } })]).cloud.all('MetricAlarm')[0].attributes
        .threshold;
    expect([threshold({}), threshold({ messageRetentionSeconds: 600 })]).toEqual([900, 300]);
  });

  it('is not Ready between an edit and its arrival in AWS', () => {
    const world = converge([one('sqs', {})]);
    world.apply(one('sqs', { overrides: { delaySeconds: 5 } })).reconcileApp(ID);
    expect(world.isReady(ID)).toBe(false);
    expect(configMap(world, ID).SQS_IT_URL).toBeDefined();
  });
});

describe('buckets', () => {
  const parts = (fields) => inAws(converge([one('s3', fields)]), ID, 's3/it').parts;
  const ruleIds = (found) => found.BucketLifecycleConfiguration?.rule.map(({ id }) => id);
  const versioning = (found) => found.BucketVersioning?.versioningConfiguration.status;
  const backup = { enabled: true };

  it('block public access and ACLs', () => {
    expect(parts({})).toMatchObject({
      BucketPublicAccessBlock: {
        blockPublicAcls: true,
        blockPublicPolicy: true,
        ignorePublicAcls: true,
        restrictPublicBuckets: true,
      },
      BucketOwnershipControls: { rule: { objectOwnership: 'BucketOwnerEnforced' } },
    });
  });

  it.each([
    ['backup gives versioning and the default rule', { backup }, 'Enabled', ['cloudctl-backup-default']],
    ['an empty list means no rules', { backup, overrides: { lifecycleRules: [] } }, 'Enabled', undefined],
    [
      'a written false wins over backup',
      { backup, overrides: { versioningEnabled: false } },
      'Suspended',
      ['cloudctl-backup-default'],
    ],
    [
      'rules replace the default',
      { backup, overrides: { lifecycleRules: [{ id: 'r', expirationAfterDays: 3 }] } },
      'Enabled',
      ['r'],
    ],
  ])('%s', (_, fields, status, ids) => {
    const found = parts(fields);
    expect([versioning(found), ruleIds(found)]).toEqual([status, ids]);
  });

  it('dropping backup removes the rule that expires versions, and leaves versioning on', () => {
    const world = converge([one('s3', { backup })])
      .apply(one('s3', {}))
      .converge();
    const found = inAws(world, ID, 's3/it').parts;
    expect([versioning(found), ruleIds(found), world.isReady(ID)]).toEqual(['Enabled', undefined, true]);
  });

  it('a rule that does nothing is named, and the rules in AWS stay', () => {
    const world = converge([one('s3', { backup })]);
    world
      .apply(one('s3', { backup, overrides: { lifecycleRules: [{ id: 'r', transitionAfterDays: 30 }] } }))
      .converge();
    expect(problem(world, ID, 'InvalidSpec')?.field).toBe('spec.s3.resources[it].overrides.lifecycleRules[r]');
    expect(ruleIds(inAws(world, ID, 's3/it').parts)).toEqual(['cloudctl-backup-default']);
  });

  it('nobody is given a bucket before its encryption and versioning are in force', () => {
    const world = converge([]);
    world.provider.fault = (operation, { kind }) =>
      operation !== 'observe' && kind.includes('Encryption') ? 'AccessDenied' : undefined;
    world.apply(one('s3', { encryption: { enabled: true } })).settle();
    expect(world.cloud.all('Bucket')).toHaveLength(1);
    expect([configMap(world, ID), world.report(ID)!.access]).toEqual([{}, []]);
  });

  it('CORS rules come and go', () => {
    const cors = [{ allowedOrigins: ['https://shop.example'], allowedMethods: ['PUT'], maxAgeSeconds: 60 }];
    const world = converge([one('s3', { cors })]);
    expect(inAws(world, ID, 's3/it').parts.BucketCorsConfiguration.corsRule).toMatchObject(cors);
    expect(inAws(world.apply(one('s3', {})).converge(), ID, 's3/it').parts.BucketCorsConfiguration).toBeUndefined();
  });
});

describe('bucket events', () => {
  const created = ['s3:ObjectCreated:*'];
  const spec = (notifications, queue = {}) =>
    one(
      's3',
      { notifications },
      {
        sqs: { resources: [{ name: 'q', encryption: { enabled: true }, ...queue }] },
        sns: { resources: [{ name: 't', encryption: { enabled: true } }] },
      },
    );

  it('the queue, the topic and their keys admit S3 before the notification is first tried', () => {
    const errors: string[] = [];
    const onCall = ({ response }) =>
      errors.push(
        ...(response.report?.problems ?? []).filter(({ reason }) => reason === 'Error').map(({ message }) => message),
      );
    const world = converge(
      [
        spec([
          { queue: 'q', events: created, prefix: 'in/' },
          { topic: 't', events: created, prefix: 'out/', suffix: '.csv' },
        ]),
      ],
      { onCall },
    );
    expect(errors).toEqual([]);
    expect(inAws(world, ID, 's3/it').parts.BucketNotification).toMatchObject({
      queue: [{ queueArn: entry(world, ID, 'sqs/q')!.arn, filterPrefix: 'in/' }],
      topic: [{ topicArn: entry(world, ID, 'sns/t')!.arn, filterSuffix: '.csv' }],
    });
    world.apply(spec(undefined)).converge();
    expect(inAws(world, ID, 's3/it').parts.BucketNotification?.queue ?? []).toEqual([]);
    for (const id of ['sqs/q', 'sns/t', 'kms/sqs#q#key'])
      expect(inAws(world, ID, id).policy).not.toContain('s3.amazonaws.com');
  });

  it.each([
    ['TargetNotDeclared', [{ queue: 'other', events: created }], {}],
    ['FIFOMismatch', [{ queue: 'q', events: created }], { fifo: true }],
    [
      'InvalidSpec',
      [
        { queue: 'q', events: created },
        { topic: 't', events: ['s3:ObjectCreated:Put'], prefix: 'a' },
      ],
      {},
    ],
  ])('%s is named, and the bucket can be used', (reason, notifications, queue) => {
    const world = converge([spec(notifications, queue)]);
    expect(reasons(world, ID)).toEqual([reason]);
    expect(problem(world, ID, reason)!.field).toBe('spec.s3.resources[it].notifications');
    expect(configMap(world, ID).S3_IT_BUCKET).toBeDefined();
  });
});

describe('tables', () => {
  const table = (fields = {}) => one('dynamodb', { partitionKey: 'id', ...fields });
  const attributes = (world) => inAws(world, ID, 'dynamodb/it').attributes;
  const index = {
    name: 'by-day',
    partitionKey: 'day',
    partitionKeyType: 'Number',
    sortKey: 'id',
    projection: 'KeysOnly',
  };

  it('are on demand and protected, with string keys', () => {
    expect(attributes(converge([table({ sortKey: 'at' })]))).toMatchObject({
      billingMode: 'PAY_PER_REQUEST',
      deletionProtectionEnabled: true,
      hashKey: 'id',
      rangeKey: 'at',
      attribute: [
        { name: 'at', type: 'S' },
        { name: 'id', type: 'S' },
      ],
    });
  });

  it('get typed keys, indexes, expiry and capacity', () => {
    const overrides = { billingMode: 'Provisioned', readCapacity: 7 };
    expect(
      attributes(
        converge([
          table({
            partitionKeyType: 'Binary',
            indexes: [{ ...index, sortKeyType: 'Binary' }],
            ttlAttribute: 'until',
            overrides,
          }),
        ]),
      ),
    ).toMatchObject({
      attribute: [
        { name: 'day', type: 'N' },
        { name: 'id', type: 'B' },
      ],
      globalSecondaryIndex: [
        {
          name: 'by-day',
          hashKey: 'day',
          rangeKey: 'id',
          projectionType: 'KEYS_ONLY',
          readCapacity: 7,
          writeCapacity: 5,
        },
      ],
      ttl: { attributeName: 'until', enabled: true },
      readCapacity: 7,
      writeCapacity: 5,
    });
  });

  it('never reset a capacity that the spec does not state', () => {
    const world = converge([table({ overrides: { billingMode: 'Provisioned' } })]);
    world.cloud.change(entry(world, ID, 'dynamodb/it')!.arn, { attributes: { readCapacity: 80 } });
    expect(attributes(world.converge()).readCapacity).toBe(80);
  });

  it('only ever turn recovery on or lengthen it', () => {
    const world = converge([table({ backup: { enabled: true, retentionDays: 20 } })]);
    const recovery = (backup) => attributes(world.apply(table({ backup })).converge()).pointInTimeRecovery;
    expect(recovery({ enabled: true, retentionDays: 5 })).toMatchObject({ enabled: true, recoveryPeriodInDays: 20 });
    expect(recovery({ enabled: false })).toMatchObject({ enabled: true, recoveryPeriodInDays: 20 });
    expect(recovery({ enabled: true })).toMatchObject({ enabled: true, recoveryPeriodInDays: 35 });
  });

  it('turn expiry off when ttlAttribute goes', () => {
    const world = converge([table({ ttlAttribute: 'until' })])
      .apply(table())
      .converge();
    expect([attributes(world).ttl.enabled, world.isReady(ID)]).toEqual([false, true]);
  });

  it.each([
    ['adding an index', {}, { indexes: [index] }, 'ImmutableSettingChanged', 'indexes'],
    ['dropping an index', { indexes: [index] }, {}, 'ImmutableSettingChanged', 'indexes'],
    ['adding a sort key', {}, { sortKey: 'at' }, 'KeySchemaMismatch', 'partitionKey'],
    ['moving expiry', { ttlAttribute: 'a' }, { ttlAttribute: 'b' }, 'ImmutableSettingChanged', 'ttlAttribute'],
    [
      'going provisioned with no capacity',
      {},
      { overrides: { billingMode: 'Provisioned' } },
      'ProvisionedCapacityNeeded',
      'overrides.billingMode',
    ],
  ])('%s is named, and the other fields still apply', (_, before, after, reason, field) => {
    const world = converge([table(before)]);
    const { pointInTimeRecovery: _recovery, ...untouched } = attributes(world);
    world.apply(table({ ...after, backup: { enabled: true } })).converge();
    expect(reasons(world, ID)).toEqual([reason]);
    expect(problem(world, ID, reason)!.field).toBe(`spec.dynamodb.resources[it].${field}`);
    expect(attributes(world)).toMatchObject({ ...untouched, pointInTimeRecovery: { enabled: true } });
  });

  it('go from provisioned to on demand with their indexes', () => {
    const world = converge([table({ indexes: [index], overrides: { billingMode: 'Provisioned' } })]);
    world.apply(table({ indexes: [index] })).converge();
    expect([attributes(world).billingMode, world.isReady(ID)]).toEqual(['PAY_PER_REQUEST', true]);
    expect(stated(world, ID, 'dynamodb/it').globalSecondaryIndex[0].readCapacity).toBeUndefined();
  });
});
