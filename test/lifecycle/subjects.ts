// One resource of each type, for tables of cases: its entry, its name in AWS, and how somebody else would make it.

import * as names from '../../function/aws/names.ts';
import { ACCOUNT, app, HOME, newWorld, settings, subnetGroupGrant } from '../support/fleet.ts';

export const APP = 'shop/cart';
export const SCOPE = { namespace: 'shop', name: 'cart', accountId: ACCOUNT, nameSalt: '' };
export const STACK_ROLE = `arn:aws:iam::${ACCOUNT}:role/stacks`;
export const SETTINGS = { externalNames: ['legacy-*'], cloudformationRoleArns: [STACK_ROLE] };
export const GRANT = subnetGroupGrant('private', ['shop']);
export const TEMPLATE = '{"Resources":{"Stream":{"Type":"AWS::Kinesis::Stream"}},"Outputs":{"Name":{"Value":"x"}}}';

const seeded = (world, kind, externalName, forProvider) =>
  world.provider.seed(kind, { ...HOME, externalName, forProvider });

export const queue = {
  noun: 'queue',
  kind: 'Queue',
  section: 'sqs',
  entry: { name: 'orders' },
  awsName: names.queueName(SCOPE, 'orders', false),
  seed: (world, name, fields) => seeded(world, 'Queue', '', { name, ...fields }),
};

export const topic = {
  noun: 'topic',
  kind: 'Topic',
  section: 'sns',
  entry: { name: 'events' },
  awsName: names.topicName(SCOPE, 'events', false),
  seed: (world, name, fields) => seeded(world, 'Topic', name, fields),
};

export const bucket = {
  noun: 'bucket',
  kind: 'Bucket',
  section: 's3',
  entry: { name: 'files' },
  awsName: names.bucketName(SCOPE, 'files'),
  seed: (world, name, fields) => seeded(world, 'Bucket', name, fields),
};

export const table = {
  noun: 'table',
  kind: 'Table',
  section: 'dynamodb',
  entry: { name: 'items', partitionKey: 'id' },
  awsName: names.tableName(SCOPE, 'items'),
  seed: (world, name, fields) =>
    seeded(world, 'Table', name, {
      billingMode: 'PAY_PER_REQUEST',
      hashKey: 'id',
      attribute: [{ name: 'id', type: 'S' }],
      ...fields,
    }),
};

export const key = {
  noun: 'key',
  kind: 'Key',
  section: 'kms',
  entry: { name: 'vault' },
  awsName: names.keyAlias(SCOPE, 'vault'),
  seed(world, alias, fields) {
    const made = seeded(world, 'Key', '', { name: undefined, description: 'theirs', ...fields });
    seeded(world, 'Alias', alias, { targetKeyId: made.name });
    return made;
  },
};

export const database = {
  noun: 'database',
  kind: 'Instance',
  section: 'rds',
  entry: {
    name: 'main',
    dbSubnetGroupName: 'private',
    engine: 'postgres',
    engineVersion: '17.2',
    instanceClass: 'db.t4g.small',
    allocatedStorage: 20,
  },
  awsName: names.instanceName(SCOPE, 'main'),
  seed(world, identifier, fields) {
    const { name: _, ...declared } = database.entry;
    const own = { username: 'admin', manageMasterUserPassword: true, storageEncrypted: true };
    return seeded(world, 'Instance', identifier, { identifier, ...declared, ...own, ...fields });
  },
};

export const stack = {
  noun: 'stack',
  kind: 'Stack',
  section: 'cloudformation',
  entry: { name: 'clicks', template: TEMPLATE },
  awsName: names.stackName(SCOPE, 'clicks'),
  seed: (world, name, fields) => seeded(world, 'Stack', '', { name, templateBody: TEMPLATE, ...fields }),
};

/** What can be seen to be empty. */
export const STORES = [queue, topic, bucket, table];
export const ENCRYPTABLE = [...STORES, database];
/** What can be looked for by name. */
export const NAMED = [...STORES, key, database];
export const SUBJECTS = [...NAMED, stack];

export const idOf = ({ section, entry }) => `${section}/${entry.name}`;

/** A spec with the entry of each subject, and any further fields: `specOf([queue, { dlq: true }], [key])`. */
export function specOf(...entries) {
  const spec = {};
  for (const [{ section, entry }, more] of entries) {
    const list = section === 'cloudformation' ? 'stacks' : 'resources';
    spec[section] = { [list]: [...(spec[section]?.[list] ?? []), { ...entry, ...more }] };
  }
  return spec;
}

/** The app with the entry of one subject. */
export const appWith = (subject, more?, annotations?) => app(APP, specOf([subject, more]), annotations);
export const emptyApp = (annotations?) => app(APP, {}, annotations);
export const settingsWith = (more?) => settings({ ...SETTINGS, ...more });

/** A world in which every subject may be declared. The reader is on. */
export function stage(options?, moreSettings?) {
  const world = newWorld({ reader: true, prefetch: true, ...options }, settingsWith(moreSettings)).apply(GRANT);
  seeded(world, 'SubnetGroup', 'private', {});
  return world;
}

/** The resource of this kind that has the name, or for a key the alias. */
export function inAws(world, { kind, awsName }, name = awsName) {
  const named = (wanted) => world.cloud.all(wanted).find((resource) => resource.name === name);
  return kind === 'Key' ? world.cloud.get(named('Alias')?.attributes.targetKeyArn) : named(kind);
}

/** What the provider has done to a resource, from a position in the log on. */
export const writesTo = (world, arn, from = 0) =>
  world.cloud.log.slice(from).filter((write) => write.arn === arn && write.by !== undefined);

/** The same, short enough to read in a failure. */
export const writersOf = (world, arn, from = 0) => writesTo(world, arn, from).map(({ by }) => by.kind);

export const blocksWrites = (resource) => resource?.policy?.includes('cloudctl-pending-deletion-deny') === true;
