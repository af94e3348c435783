// The preview's model of the provider says which omitted fields are reset, and which edits need a replacement.
// Adoption and the lifecycle rest on both, so the real provider is asked.

import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { withVariant } from '../../function/model/observed.ts';
import { modelNamed } from '../../function/preview/provider/catalog.ts';
import { REGISTRY } from '../../function/services/index.ts';
import { isZero, sameJson } from '../../function/simulator/json.ts';
import { type Moto, startMoto } from '../support/moto.ts';
import { lacks } from '../support/tools.ts';
import { argumentFor, TERRAFORM_TYPES, toArguments } from './terraform.ts';
import { type Change, openTofu, type Resources, TOFU_PROGRAMS, type Tofu } from './tofu.ts';

const arn = (service: string, name: string) => `arn:aws:${service}:us-east-1:123456789012:${name}`;
const ROLE = 'arn:aws:iam::123456789012:role/example';
const POLICY = '{"Statement":[{"Action":"sts:AssumeRole","Effect":"Deny","Principal":"*"}],"Version":"2012-10-17"}';
const RULE = { securityGroupId: 'sg-1', ipProtocol: 'tcp', fromPort: 1, toPort: 1, referencedSecurityGroupId: 'sg-2' };

/** For each kind: the least that the provider accepts, and values for further fields that have no default. */
const SAMPLES: Record<string, [least: object, more?: object]> = {
  Queue: [{ name: 'q' }, { kmsDataKeyReusePeriodSeconds: 300, kmsMasterKeyId: 'k' }],
  Topic: [{}],
  TopicSubscription: [{ topicArn: arn('sns', 't'), protocol: 'sqs', endpoint: arn('sqs', 'q') }],
  Bucket: [{}, { objectLockEnabled: true }],
  BucketPublicAccessBlock: [{ bucket: 'example' }],
  Table: [{ hashKey: 'id', attribute: [{ name: 'id', type: 'S' }], readCapacity: 1, writeCapacity: 1 }],
  Key: [{}, { description: 'd', multiRegion: true }],
  Role: [{ assumeRolePolicy: POLICY }],
  Policy: [{ policy: POLICY }],
  SecurityGroup: [{ name: 'g' }, { vpcId: 'vpc-1' }],
  SecurityGroupIngressRule: [RULE],
  SecurityGroupEgressRule: [RULE],
  Instance: [
    { instanceClass: 'db.t4g.micro' },
    {
      allocatedStorage: 20,
      availabilityZone: 'us-east-1a',
      backupRetentionPeriod: 7,
      dbName: 'shop',
      dbSubnetGroupName: 'private',
      engine: 'postgres',
      engineVersion: '17',
      identifier: 'main',
      kmsKeyId: arn('kms', 'key/1'),
      port: 5432,
      storageType: 'gp3',
      username: 'admin',
    },
  ],
  Secret: [{ name: 's' }],
  ReplicationGroup: [
    { description: 'd' },
    {
      nodeType: 'cache.t4g.micro',
      numCacheClusters: 2,
      parameterGroupName: 'p',
      port: 6379,
      subnetGroupName: 'private',
    },
  ],
  'elasticache/ParameterGroup': [{ name: 'p', family: 'valkey8' }],
  'rds/ParameterGroup': [{ family: 'postgres17' }],
  ClusterParameterGroup: [{ family: 'aurora-postgresql16' }],
  Cluster: [
    { engine: 'aurora-postgresql' },
    { databaseName: 'shop', dbSubnetGroupName: 'private', engineVersion: '16', masterUsername: 'admin', port: 5432 },
  ],
  ClusterInstance: [{ clusterIdentifier: 'main', engine: 'aurora-postgresql', instanceClass: 'db.serverless' }],
  Domain: [{ domainName: 'logs' }],
  Stack: [{ name: 's' }],
  MetricAlarm: [
    { comparisonOperator: 'GreaterThanThreshold', evaluationPeriods: 1, metricName: 'm', statistic: 'Sum' },
  ],
  PodIdentityAssociation: [{ clusterName: 'c', namespace: 'n', serviceAccount: 's', roleArn: ROLE }],
};
const KINDS = Object.keys(SAMPLES);

/** A plan to create a table says nothing of these, so they are tried on a table that has them. */
const TABLE_EXTRAS = {
  tableClass: 'STANDARD_INFREQUENT_ACCESS',
  globalSecondaryIndex: [{ name: 'index', hashKey: 'id', projectionType: 'ALL', readCapacity: 1, writeCapacity: 1 }],
};

/** Arguments that adoption need not copy: they steer the provider or a create, or have rules of their own. */
const NOT_COPIED = {
  'sqs/': ['tags'],
  'sns/': ['tags'],
  's3/': ['tags', 'force_destroy'],
  'dynamodb/': ['tags', /^restore_/],
  'kms/': ['tags', 'bypass_policy_lockout_safety_check', 'deletion_window_in_days', 'is_enabled'],
  'iam/role': ['tags', 'force_detach_policies'],
  'secretsmanager/': ['tags', 'force_overwrite_replica_secret', 'recovery_window_in_days'],
  // A cache with user groups is not adopted.
  'elasticache/': ['tags', /^auth_token|snapshot_(identifier|arns|name)|^preferred_cache/, 'user_group_ids'],
  'rds/': [
    'tags',
    /password|snapshot_identifier|^skip_|upgrade_storage|allow_major|apply_immediately|delete_automated/,
    // Of a cluster: the first two are not for Aurora, and the others steer an upgrade and a create.
    /^(db_cluster_instance_class|iops|db_instance_parameter_group_name|source_region)$/,
  ],
};

function another(value: unknown): unknown {
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'number') return value + 1;
  return `${value}`.startsWith('{') ? `${value}`.replace('Deny', 'Allow') : `${value}2`;
}

describe.skipIf(lacks("the provider's model", { programs: TOFU_PROGRAMS }))('the model and the real provider', () => {
  let moto: Moto;
  let tofu: Tofu;
  let schemas: Record<string, any>;
  const plans: Record<string, Change> = {};

  const typeOf = (kind: string) => TERRAFORM_TYPES[kind]![0];
  const blockOf = (kind: string) => schemas[typeOf(kind)].block;
  const planOf = (kind: string, name: string) => plans[`${typeOf(kind)}.${name}`]!;
  const stated = (kind: string) => ({ ...SAMPLES[kind]![0], ...SAMPLES[kind]![1] });

  function configOf(kind: string, fields: object) {
    const nameArgument = TERRAFORM_TYPES[kind]![1];
    return { ...toArguments(blockOf(kind), fields), ...(nameArgument && { [nameArgument]: 'example' }) };
  }

  /** The fields of one value, with that value, of which the model or the sample knows. */
  function scalarsOf(kind: string): [string, unknown][] {
    return Object.entries({ ...modelNamed(kind).defaults, ...stated(kind) }).filter(
      ([, value]) => typeof value !== 'object',
    );
  }

  async function plan(resources: Resources): Promise<void> {
    for (const change of await tofu.plan(resources, '-refresh=false')) plans[change.address] = change;
  }

  beforeAll(async () => {
    moto = await startMoto();
    tofu = await openTofu(moto);
    schemas = await tofu.schemas();
    await plan(
      Object.fromEntries(
        KINDS.flatMap((kind) => [
          [`${typeOf(kind)}.least`, configOf(kind, SAMPLES[kind]![0])],
          [`${typeOf(kind)}.stated`, configOf(kind, stated(kind))],
        ]),
      ),
    );

    // One copy for each field, whose state differs in that field alone. A changed spec would have to be valid too.
    const state: Resources = {};
    const edits: Resources = {};
    for (const kind of KINDS) {
      for (const [field, value] of scalarsOf(kind)) {
        const address = `${typeOf(kind)}.${field}`;
        state[address] = {
          ...planOf(kind, 'stated').after,
          id: 'example',
          [argumentFor(blockOf(kind), field)]: another(value),
        };
        edits[address] = configOf(kind, stated(kind));
      }
    }
    state['aws_dynamodb_table.extras'] = {
      ...planOf('Table', 'stated').after,
      id: 'example',
      ...configOf('Table', TABLE_EXTRAS),
    };
    edits['aws_dynamodb_table.extras'] = configOf('Table', stated('Table'));
    tofu.pretend(state, schemas);
    await plan(edits);
  });

  afterAll(async () => {
    tofu?.close();
    await moto?.stop();
  });

  it.each(KINDS)('agree on what becomes of an omitted field of a %s', (kind) => {
    const { defaults = {}, computed = [], local = {} } = modelNamed(kind);
    const block = blockOf(kind);
    const { after, after_unknown: unknown } = planOf(kind, 'least');
    const given = configOf(kind, SAMPLES[kind]![0]);
    const differences: string[] = [];

    const modelled = { ...defaults, ...local };
    for (const [field, value] of Object.entries(modelled)) {
      const name = argumentFor(block, field);
      if (name in given || field in TABLE_EXTRAS) continue;
      if (unknown[name] === true) {
        if (field in defaults) differences.push(`${field} is kept, not reset`);
      } else if (!sameJson(after[name], value) && !(isZero(after[name]) && isZero(value))) {
        differences.push(`${field} is reset to ${JSON.stringify(after[name])}, not ${JSON.stringify(value)}`);
      }
    }
    for (const field of computed) {
      const name = argumentFor(block, field);
      if (!(name in given) && unknown[name] !== true) differences.push(`${field} is reset, not kept`);
    }
    const known = new Set([
      ...Object.keys(given),
      'region',
      ...Object.keys(modelled).map((field) => argumentFor(block, field)),
    ]);
    for (const [name, value] of Object.entries(after)) {
      if (!known.has(name) && !isZero(value))
        differences.push(`${name} is reset to ${JSON.stringify(value)}, which the model lacks`);
    }
    expect(differences).toEqual([]);
  });

  it("agree that an update which omits a table's class resets it, and one which omits all its indexes keeps them", () => {
    const { defaults, computed } = modelNamed('Table');
    expect(planOf('Table', 'extras').after).toMatchObject({
      table_class: defaults?.tableClass,
      global_secondary_index: [{ name: 'index' }],
    });
    expect(computed).toContain('globalSecondaryIndex');
  });

  it.each(KINDS)('agree on which edits replace a %s', (kind) => {
    const fields = scalarsOf(kind).map(([field]) => field);
    const replacing = fields.filter((field) =>
      planOf(kind, field).replace_paths?.some(([name]) => name === argumentFor(blockOf(kind), field)),
    );
    expect(fields.filter((field) => modelNamed(kind).immutable.includes(field))).toEqual(replacing);
  });

  const adoptable = Object.entries(NOT_COPIED).flatMap(([id, exceptions]) =>
    withVariant(REGISTRY.typeOf(id)!).map((type) => ({ kind: type.kinds.primary.name, type, exceptions })),
  );

  it.each(adoptable)('adoption of a $kind copies every argument that an update would reset', ({ type, exceptions }) => {
    const reset = Object.entries<any>(blockOf(type.kinds.primary.name).attributes)
      .filter(
        ([name, { optional, computed }]) =>
          optional &&
          !computed &&
          !exceptions.some((each) => (each instanceof RegExp ? each.test(name) : each === name)),
      )
      .map(([name]) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase()));
    const live = Object.fromEntries(reset.map((field) => [field, /Key$/.test(field) ? 'id' : true]));
    // Without a replica there is no failover to copy.
    live.numCacheClusters = 2;
    expect(reset.filter((field) => !(field in type.copy(live)))).toEqual([]);
  });
});
