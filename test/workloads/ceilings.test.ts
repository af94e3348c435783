// Invariant 4 for workloads, over random apps. The IAM simulator says what each role can call, and the table below,
// which is written from the manual, what it should.

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { arnOf, keyOf, may, mayCall } from '../access/calls.ts';
import { DECRYPT, ENCRYPT } from '../conformance/fixture.ts';
import { RUNS, SEED } from '../properties/account.ts';
import { app, entry, ref, share } from '../support/fleet.ts';
import { ID, run } from './scenes.ts';

const OWNER = 'billing/invoicer';
const object = { on: '/in/a', path: 'in/a' };

/** Each call, with the levels that have it besides ReadWrite: Monitor, ReadOnly and WriteOnly. */
// biome-ignore format: a table
const CALLS: Record<string, [action: string, levels: string, more?: object][]> = {
  sqs: [['GetQueueAttributes', 'MRW'], ['ReceiveMessage', 'R', { key: DECRYPT }], ['SendMessage', 'W', { key: ENCRYPT }], ['PurgeQueue', 'extra']],
  sns: [['GetTopicAttributes', 'MR'], ['Publish', 'W', { key: ENCRYPT }], ['ListSubscriptionsByTopic', 'extra']],
  dynamodb: [['DescribeTable', 'MR'], ['GetItem', 'R', { key: DECRYPT }], ['PutItem', '', { key: DECRYPT }], ['PartiQLSelect', 'extra']],
  s3: [['GetBucketLocation', 'MRW'], ['ListBucket', 'R', { path: 'in/' }], ['GetObject', 'R', { ...object, key: DECRYPT }], ['PutObject', 'W', { ...object, key: ENCRYPT }], ['DeleteObject', '', object], ['RestoreObject', 'extra', object]],
  kms: [['DescribeKey', 'MRW'], ['Decrypt', 'R'], ['Encrypt', 'W'], ['ReEncryptTo', 'extra']],
};
const TYPES = ['sqs', 'sns', 'dynamodb', 's3'];
const extraOf = (type) => CALLS[type].filter(([, levels]) => levels === 'extra').map(([name]) => `${type}:${name}`);
const allows = (level, levels) =>
  level === 'ReadWrite' || (level !== undefined && levels !== 'extra' && levels.includes(level[0]));

const level = fc.constantFrom(undefined, 'Monitor', 'ReadOnly', 'WriteOnly', 'ReadWrite');
const resource = fc.record({
  grant: fc.constantFrom(undefined, undefined, 'ReadOnly', 'WriteOnly', 'ReadWrite'),
  encryption: fc.constantFrom(undefined, { enabled: true }, { kmsKeyRef: 'main' }),
  extra: fc.boolean(),
  prefix: fc.constantFrom(undefined, 'in/'),
});
const ids = ['*', 'kms/main', ...TYPES.map((type) => `${type}/it`)];
const access = fc.record(Object.fromEntries(ids.map((id) => [id, level])));
const scenes = fc.record({
  resources: fc.tuple(...TYPES.map(() => resource)),
  workloads: fc.tuple(access, access, access),
});

it.each(fc.sample(scenes, { seed: SEED, numRuns: 4 * RUNS }).map((scene, index) => [index, scene] as const))(
  'no workload has more than its app or its ceiling, nor less than both allow (%i)',
  async (_, { resources, workloads }) => {
    const [spec, ownerSpec]: any[] = [0, 1].map(() => ({
      kms: { resources: [{ name: 'main', extraActions: extraOf('kms') }] },
    }));
    for (const [index, type] of TYPES.entries()) {
      const { encryption, extra, prefix, grant: wanted } = resources[index];
      const grant = type === 'dynamodb' && wanted === 'WriteOnly' ? 'ReadOnly' : wanted;
      const base = {
        name: 'it',
        encryption,
        extraActions: extra ? extraOf(type) : [],
        ...(type === 'dynamodb' && { partitionKey: 'id' }),
      };
      if (grant)
        ownerSpec[type] = { resources: [{ ...base, sharedWith: [share(ID, grant, type === 's3' ? { prefix } : {})] }] };
      spec[type] = grant ? { consumes: [ref(`${OWNER}/it`, { as: 'it' })] } : { resources: [base] };
    }
    spec.workloads = workloads.map((one, index) => ({ name: `w${index}`, access: one }));
    const world = run(JSON.parse(JSON.stringify(spec)), [app(OWNER, JSON.parse(JSON.stringify(ownerSpec)))]);

    for (const id of ids.slice(1)) {
      const [type] = id.split('/');
      const arn = arnOf(world, entry(world, ID, id) ? ID : OWNER, id);
      const key = type === 'kms' ? undefined : keyOf(world, arn);
      for (const [index, one] of workloads.entries()) {
        const [role, ceiling] = [`${ID}#w${index}`, one[id] ?? one['*']];
        const story = `${JSON.stringify(spec)}: ${role} on ${id}`;
        let appHasAccess = false;
        for (const [name, levels, more] of CALLS[type]) {
          const call = { actions: [`${type}:${name}`], needs: 'any', ...more } as const;
          const ofApp = await mayCall(world, ID, arn, call);
          appHasAccess ||= ofApp;
          const got = await mayCall(world, role, arn, call);
          // A reader under a WriteOnly ceiling is left with the attributes, which that ceiling may or may not have.
          const isAttribute = levels.includes('M') && ceiling === 'WriteOnly';
          if (!(isAttribute && ofApp && !levels.includes('W')))
            expect(got, `${story}: ${name}`).toBe(ofApp && allows(ceiling, levels));
        }
        // Roles with no access at all would agree too.
        expect(appHasAccess, story).toBe(true);
        // The key of a resource is no way round the ceiling: directly, it works only as a declared key that access names.
        const declared = key === arnOf(world, ID, 'kms/main') && allows(one['kms/main'] ?? one['*'], 'R');
        if (key) expect(await may(world, role, 'kms:Decrypt', key), story).toBe(declared);
      }
    }
  },
);
