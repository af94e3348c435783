// Invariant 9, for random resources and random entries: after an adoption, each attribute is as it was found or as
// the entry states it. What an entry states is written down here, and not taken from the function.

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { keyAlias } from '../../function/services/kms/index.ts';
import { deadLetterQueueName } from '../../function/services/sqs/index.ts';
import { admits } from '../../function/simulator/policies.ts';
import { tokenSecret } from '../conformance/fixtures/elasticache.ts';
import { ACCOUNT, app, converge, HOME, REGION, settings, subnetGroupGrant } from '../support/fleet.ts';
import { differences, RUNS, SEED, settingsOf } from './account.ts';

const ID = 'shop/cart';
const SCOPE = { namespace: 'shop', name: 'cart', accountId: ACCOUNT, nameSalt: '' };
const arn = (service, name) => `arn:aws:${service}:${REGION}:${ACCOUNT}:${name}`;

const oneOf = fc.constantFrom;
const flag = fc.boolean();
/** Each field is there or not. */
const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const tags = some({ team: oneOf('a', 'b'), 'cost-centre': oneOf('7') });
const encryption = oneOf({ enabled: true }, { enabled: false }, { kmsKeyRef: 'shared' });

const SOURCE = arn('sns', 'orders');
/** A policy that lets a topic of the account, or EventBridge, call the resource. */
const policies = (Action, Resource) =>
  oneOf(['sns', SOURCE], ['events', arn('events', 'rule/r')]).map(([service, source]) => {
    const Principal = { Service: `${service}.amazonaws.com` };
    const Condition = { ArnEquals: { 'aws:SourceArn': source } };
    const statement = { Sid: 'theirs', Effect: 'Allow', Principal, Action, Resource, Condition };
    return JSON.stringify({ Version: '2012-10-17', Statement: [statement] });
  });

const asksForKey = ({ encryption }) => Boolean(encryption?.enabled || encryption?.kmsKeyRef);
const ANY = Symbol('any value');
const OWN_DLQ = deadLetterQueueName(SCOPE, 'it', false);
const inBucket = (kind, fields) => (fields === undefined ? [] : [[kind, { bucket: 'legacy', ...fields }]]);

/**
 * `found` and `entry` make the resource and its entry. `seeds` puts it in the account. `stated` gives the paths that
 * the entry speaks of, with the value that each may then have.
 */
const SUBJECTS = {
  sqs: {
    kind: 'Queue',
    found: some({
      delaySeconds: oneOf(3),
      maxMessageSize: oneOf(1024, 1_048_576),
      messageRetentionSeconds: oneOf(600, 1_209_600),
      receiveWaitTimeSeconds: oneOf(20),
      visibilityTimeoutSeconds: oneOf(0, 900),
      kmsDataKeyReusePeriodSeconds: oneOf(3600),
      kmsMasterKeyId: oneOf('alias/aws/sqs', arn('kms', 'alias/aws/sqs')),
      redriveAllowPolicy: oneOf('{"redrivePermission":"denyAll"}'),
      redrivePolicy: fc
        .tuple(oneOf('theirs', OWN_DLQ), oneOf(5, 50))
        .map(([name, maxReceiveCount]) => JSON.stringify({ deadLetterTargetArn: arn('sqs', name), maxReceiveCount })),
      policy: policies('sqs:SendMessage', arn('sqs', 'legacy')),
      tags,
    }),
    seeds: (found) => [
      ...['theirs', OWN_DLQ].filter((name) => found.redrivePolicy?.includes(name)).map((name) => ['Queue', { name }]),
      ['Queue', { name: 'legacy', ...found }],
    ],
    entry: some({
      dlq: flag,
      encryption,
      overrides: some({ delaySeconds: oneOf(0, 9), messageRetentionSeconds: oneOf(3600), maxReceiveCount: oneOf(2) }),
    }),
    stated({ dlq, overrides: { maxReceiveCount, ...overrides } = {}, ...entry }, found) {
      const ours = (count) => JSON.stringify({ deadLetterTargetArn: arn('sqs', OWN_DLQ), maxReceiveCount: count });
      const foreign = found.redrivePolicy?.includes('theirs');
      const count = maxReceiveCount ?? (found.redrivePolicy ? undefined : 5);
      return {
        ...overrides,
        ...(asksForKey(entry) && { kmsMasterKeyId: ANY, sqsManagedSseEnabled: false }),
        ...(dlq && !foreign && count && { redrivePolicy: ours(count) }),
        ...(dlq === false && !foreign && { redrivePolicy: '' }),
      };
    },
  },
  sns: {
    kind: 'Topic',
    found: some({
      displayName: oneOf('Orders'),
      signatureVersion: oneOf(2),
      tracingConfig: oneOf('Active'),
      deliveryPolicy: oneOf('{"http":{"disableSubscriptionOverrides":true}}'),
      sqsSuccessFeedbackSampleRate: oneOf(50),
      kmsMasterKeyId: oneOf('alias/aws/sns', arn('kms', 'alias/aws/sns')),
      policy: policies('sns:Publish', arn('sns', 'legacy')),
      tags,
    }),
    seeds: (found) => [['Topic', found]],
    entry: some({ encryption }),
    stated: (entry) => (asksForKey(entry) ? { kmsMasterKeyId: ANY } : {}),
  },
  s3: {
    kind: 'Bucket',
    found: some({
      status: oneOf('Enabled', 'Suspended'),
      rules: oneOf(
        [{ id: 'seven-years', status: 'Enabled', noncurrentVersionExpiration: [{ noncurrentDays: 2555 }] }],
        [{ id: 'logs', status: 'Enabled', filter: [{ prefix: 'logs/' }], expiration: [{ days: 9 }] }],
      ),
      blocked: oneOf('NONE', 'SSE-C'),
      cors: oneOf([{ allowedMethods: ['GET'], allowedOrigins: ['https://old.example'] }]),
      eventbridge: flag,
      blockPublicPolicy: flag,
      objectOwnership: oneOf('ObjectWriter'),
      tags,
    }),
    seeds: ({ status, rules, blocked, cors, eventbridge, blockPublicPolicy, objectOwnership, tags }) => [
      ['Bucket', { tags }],
      ...inBucket('BucketVersioning', status && { versioningConfiguration: { status } }),
      ...inBucket('BucketLifecycleConfiguration', rules && { rule: rules }),
      ...inBucket(
        'BucketServerSideEncryptionConfiguration',
        blocked && {
          rule: [{ applyServerSideEncryptionByDefault: { sseAlgorithm: 'AES256' }, blockedEncryptionTypes: [blocked] }],
        },
      ),
      ...inBucket('BucketCorsConfiguration', cors && { corsRule: cors }),
      ...inBucket('BucketNotification', { eventbridge: eventbridge ?? false }),
      ...inBucket('BucketPublicAccessBlock', { blockPublicPolicy: blockPublicPolicy ?? true }),
      ...inBucket('BucketOwnershipControls', objectOwnership && { rule: { objectOwnership } }),
    ],
    entry: some({
      backup: some({ enabled: flag }),
      encryption,
      cors: oneOf([{ allowedMethods: ['PUT'], allowedOrigins: ['*'] }]),
      notifications: oneOf([{ topic: 'events', events: ['s3:ObjectCreated:*'] }]),
      overrides: some({ versioningEnabled: flag, lifecycleRules: oneOf([], [{ id: 'r', expirationAfterDays: 90 }]) }),
    }),
    stated({ backup, cors, notifications, overrides = {}, ...entry }) {
      const versioned = overrides.versioningEnabled ?? (backup?.enabled || undefined);
      const rule = 'BucketServerSideEncryptionConfiguration.rule.0';
      return {
        ...(versioned !== undefined && {
          'BucketVersioning.versioningConfiguration.status': versioned ? 'Enabled' : 'Suspended',
        }),
        ...(overrides.lifecycleRules && { BucketLifecycleConfiguration: ANY }),
        ...(cors && { BucketCorsConfiguration: ANY }),
        ...(notifications && { 'BucketNotification.topic': ANY }),
        // A bucket key means nothing until there is a KMS key.
        ...(asksForKey(entry) && {
          [`${rule}.applyServerSideEncryptionByDefault`]: ANY,
          [`${rule}.bucketKeyEnabled`]: true,
        }),
      };
    },
  },
  dynamodb: {
    kind: 'Table',
    found: some({
      provisioned: flag,
      indexed: flag,
      deletionProtectionEnabled: flag,
      pointInTimeRecovery: oneOf({ enabled: true, recoveryPeriodInDays: 7 }),
      ttl: oneOf({ enabled: true, attributeName: 'until' }),
      tableClass: oneOf('STANDARD_INFREQUENT_ACCESS'),
      streamEnabled: oneOf(true),
      tags,
    }),
    seeds({ provisioned, indexed, ...found }) {
      const capacity = provisioned ? { readCapacity: 80, writeCapacity: 40 } : {};
      const index = { name: 'theirs', hashKey: 'id', projectionType: 'ALL', ...capacity };
      const billingMode = provisioned ? 'PROVISIONED' : 'PAY_PER_REQUEST';
      const keys = { hashKey: 'id', attribute: [{ name: 'id', type: 'S' }] };
      return [['Table', { ...keys, billingMode, ...capacity, globalSecondaryIndex: indexed ? [index] : [], ...found }]];
    },
    required: { partitionKey: 'id' },
    entry: some({
      backup: some({ enabled: flag, retentionDays: oneOf(3, 20) }),
      deletionProtection: flag,
      ttlAttribute: oneOf('until', 'expires'),
      encryption,
      overrides: oneOf(
        { billingMode: 'Provisioned' },
        { billingMode: 'Provisioned', readCapacity: 9, writeCapacity: 9 },
      ),
      deletionPolicy: oneOf('Delete'),
      force: flag,
    }),
    stated({ backup, deletionProtection, ttlAttribute, overrides, deletionPolicy, force, ...entry }, found) {
      const days = backup?.retentionDays ?? (found.pointInTimeRecovery ? undefined : 35);
      return {
        ...(backup?.enabled && { 'pointInTimeRecovery.enabled': true }),
        ...(backup?.enabled && days && { 'pointInTimeRecovery.recoveryPeriodInDays': days }),
        // A table that is to go with the app cannot be protected.
        ...(deletionPolicy && force && { deletionProtectionEnabled: false }),
        ...(deletionProtection !== undefined && { deletionProtectionEnabled: deletionProtection }),
        ...(ttlAttribute && { 'ttl.enabled': true, 'ttl.attributeName': ttlAttribute }),
        ...(overrides && { ...overrides, billingMode: 'PROVISIONED' }),
        ...(asksForKey(entry) && { serverSideEncryption: ANY }),
      };
    },
  },
  kms: {
    kind: 'Key',
    found: some({ description: oneOf('theirs'), enableKeyRotation: flag, multiRegion: flag, tags }),
    seeds: (found) => [
      ['Key', found],
      ['Alias', (world) => ({ targetKeyId: world.cloud.all('Key')[0].name }), keyAlias(SCOPE, 'it').slice(6)],
    ],
    required: { externalName: undefined },
    entry: some({ deletionPolicy: oneOf('Delete') }),
    stated: () => ({}),
  },
  rds: {
    kind: 'Instance',
    found: some({
      autoMinorVersionUpgrade: flag,
      backupRetentionPeriod: oneOf(0, 3, 30),
      copyTagsToSnapshot: flag,
      deletionProtection: flag,
      engineVersion: oneOf('16.9'),
      allocatedStorage: oneOf(500),
      iamDatabaseAuthenticationEnabled: flag,
      maxAllocatedStorage: oneOf(1000),
      monitoringInterval: oneOf(60),
      multiAz: oneOf(false, false, false, true),
      performanceInsightsEnabled: flag,
      port: oneOf(6543),
      storageType: oneOf('gp2', 'gp3'),
      tags,
    }),
    seeds: (found) => [
      ['rds/SubnetGroup', {}, 'private'],
      [
        'Instance',
        {
          ...{ identifier: 'legacy', engine: 'postgres', engineVersion: '16.4', instanceClass: 'db.t4g.micro' },
          ...{ allocatedStorage: 20, dbSubnetGroupName: 'private', storageEncrypted: true },
          ...{ username: 'admin', manageMasterUserPassword: true, ...found },
        },
      ],
    ],
    required: {
      ...{ dbSubnetGroupName: 'private', engine: 'postgres', engineVersion: '16.4' },
      ...{ instanceClass: 'db.t4g.micro', allocatedStorage: 20 },
    },
    entry: some({
      backup: some({ enabled: flag }),
      deletionProtection: flag,
      iamAuth: flag,
      maxAllocatedStorage: oneOf(2000),
      applyImmediately: flag,
    }),
    stated: ({ backup, deletionProtection, iamAuth, maxAllocatedStorage }, found) => ({
      // It gains a security group.
      vpcSecurityGroupIds: ANY,
      ...(backup?.enabled && (found.backupRetentionPeriod ?? 0) < 7 && { backupRetentionPeriod: 7 }),
      deletionProtection,
      iamDatabaseAuthenticationEnabled: iamAuth,
      maxAllocatedStorage,
    }),
  },
  secretsmanager: {
    kind: 'Secret',
    found: some({
      description: oneOf('theirs'),
      kmsKeyId: oneOf('alias/aws/secretsmanager'),
      replica: oneOf([{ region: 'eu-west-1' }]),
      tags,
    }),
    seeds: (found) => [['Secret', { name: 'legacy', ...found }]],
    entry: some({ description: oneOf('ours'), encryption }),
    stated: (entry) => ({ description: entry.description, ...(asksForKey(entry) && { kmsKeyId: ANY }) }),
  },
  elasticache: {
    kind: 'ReplicationGroup',
    found: some({
      engineVersion: oneOf('8.1'),
      numCacheClusters: oneOf(2, 2, 2, 2, 2, 2, 2, 3),
      automaticFailoverEnabled: flag,
      parameterGroupName: oneOf('default.valkey8', 'default.valkey8', 'tuned'),
      port: oneOf(6380),
      snapshotRetentionLimit: oneOf(7),
      transitEncryptionMode: oneOf(...Array(7).fill('required'), 'preferred'),
      tags,
    }),
    seeds: (found) => [
      ['elasticache/SubnetGroup', { subnetIds: ['subnet-1'] }],
      ['elasticache/ParameterGroup', { name: 'tuned', family: 'valkey8' }],
      [
        'ReplicationGroup',
        {
          ...{
            engine: 'valkey',
            engineVersion: '8.0',
            nodeType: 'cache.t4g.micro',
            numCacheClusters: 2,
            description: 'Theirs',
          },
          ...{ subnetGroupName: 'legacy', atRestEncryptionEnabled: 'true', transitEncryptionEnabled: true, ...found },
        },
      ],
    ],
    objects: [tokenSecret(ID, 'it')],
    required: {
      subnetGroupName: 'private',
      engine: 'valkey',
      engineVersion: '8.0',
      nodeType: 'cache.t4g.micro',
      replicas: 1,
    },
    entry: some({ parameters: oneOf({ timeout: '30' }), deletionPolicy: oneOf('Delete') }),
    // It gains a security group, and the token that it is given.
    stated: ({ parameters }, found) => ({
      ...{ securityGroupIds: ANY, auth: ANY, authTokenUpdateStrategy: 'ROTATE' },
      ...(parameters && found.parameterGroupName !== 'tuned' && { parameterGroupName: ANY }),
    }),
  },
  opensearch: {
    kind: 'Domain',
    found: some({
      engineVersion: oneOf('OpenSearch_3.1'),
      zones: oneOf(1, 2, 3),
      dedicatedMasterEnabled: flag,
      volumeType: oneOf('gp2'),
      volumeSize: oneOf(10, 10, 50),
      tlsSecurityPolicy: oneOf('Policy-Min-TLS-1-0-2019-07'),
      cognitoOptions: oneOf({ enabled: true, userPoolId: 'pool', identityPoolId: 'pool', roleArn: 'role' }),
      tags,
    }),
    seeds: ({
      zones = 1,
      dedicatedMasterEnabled,
      volumeType = 'gp3',
      volumeSize = 10,
      tlsSecurityPolicy,
      ...found
    }) => [
      [
        'Domain',
        {
          ...{ domainName: 'legacy', engineVersion: 'OpenSearch_2.19', ...found },
          clusterConfig: {
            ...{
              instanceType: 't3.small.search',
              instanceCount: 6,
              dedicatedMasterEnabled,
              zoneAwarenessEnabled: zones > 1,
            },
            ...(zones > 1 && { zoneAwarenessConfig: { availabilityZoneCount: zones } }),
          },
          ebsOptions: { ebsEnabled: true, volumeSize, volumeType },
          ...{ encryptAtRest: { enabled: true }, nodeToNodeEncryption: { enabled: true } },
          domainEndpointOptions: { enforceHttps: true, tlsSecurityPolicy },
          vpcOptions: { subnetIds: ['subnet-1', 'subnet-2', 'subnet-3'].slice(0, zones) },
        },
      ],
    ],
    required: {
      subnetGroupName: 'private',
      engineVersion: 'OpenSearch_2.19',
      instanceType: 't3.small.search',
      instanceCount: 6,
    },
    entry: some({ volumeSize: oneOf(10, 10, 50), deletionPolicy: oneOf('Delete') }),
    stated: () => ({ 'vpcOptions.securityGroupIds': ANY }),
  },
};

/** Our own tags and statements, and the provider's tags, are what every adoption adds. */
function theirs(resource) {
  const { tags, policy, ...rest } = settingsOf(resource);
  return {
    ...rest,
    tags: Object.fromEntries(Object.entries(tags).filter(([key]) => !/^(cloudctl\.io\/|crossplane-)/.test(key))),
    policy: policy.filter(({ Sid }) => !Sid?.startsWith('cloudctl-')),
  };
}

describe('Invariant 9: adopting a random resource with a random entry', () => {
  it.each(Object.entries<any>(SUBJECTS))('leaves each attribute of %s as found or as stated', (section, subject) => {
    let [adopted, senders] = [0, 0];
    const property = fc.property(subject.found, subject.entry, (found: any, fields: any) => {
      const world = converge(
        [
          settings({ externalNames: [`${section}:legacy`] }),
          subnetGroupGrant('private', ['shop']),
          ...(subject.objects ?? []),
        ],
        {
          prefetch: true,
        },
      );
      let before;
      for (const [kind, given, externalName = 'legacy'] of subject.seeds(found)) {
        const forProvider = JSON.parse(JSON.stringify(typeof given === 'function' ? given(world) : given));
        const seeded = world.provider.seed(kind, { ...HOME, externalName, forProvider });
        if (seeded.kind === subject.kind) before = seeded;
      }
      const entry = { name: 'it', externalName: 'legacy', adopt: true, ...subject.required, ...fields };
      const spec = {
        ...(fields.encryption?.kmsKeyRef && { kms: { resources: [{ name: 'shared' }] } }),
        ...(fields.notifications && { sns: { resources: [{ name: 'events' }] } }),
        [section]: { resources: [entry] },
      };
      world.apply(app(ID, JSON.parse(JSON.stringify(spec)))).converge();
      const after = world.cloud.get(before.arn);

      const stated = subject.stated(fields, found);
      const isStated = ([path, , now]) =>
        Object.entries(stated).some(([name, value]) =>
          value === ANY ? `${path}.`.startsWith(`${name}.`) : path === name && value !== undefined && value === now,
        );
      expect(differences(theirs(before), theirs(after)).filter((one) => !isStated(one))).toEqual([]);

      // Whoever could deliver before can use the key that it has now.
      const key = world.cloud.get(after.attributes.kmsMasterKeyId);
      for (const { Principal, Condition } of key && found.policy ? JSON.parse(found.policy).Statement : []) {
        const source = { sourceArn: Condition.ArnEquals['aws:SourceArn'], sourceAccount: ACCOUNT };
        expect(admits(key.policy, { service: Principal.Service, action: 'kms:GenerateDataKey', ...source })).toBe(true);
        senders++;
      }

      const { reason } = world.app(ID).status;
      const explained = ['AdoptionConflict', 'ImmutableSettingChanged', 'ProvisionedCapacityNeeded'];
      expect(['AllSectionsReady', ...explained]).toContain(reason);
      if (reason === 'AllSectionsReady') adopted++;
    });
    fc.assert(property, { seed: SEED, numRuns: RUNS * 20 });
    expect(adopted, 'a function that refused everything would pass').toBeGreaterThan(RUNS * 5);
    if (['sqs', 'sns'].includes(section)) expect(senders, 'senders that met a new key').toBeGreaterThan(0);
  });
});
