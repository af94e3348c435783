// Moving an entry to another app or name.

import { describe, expect, it } from 'vitest';
import { allowedCalls, arnOf, callsAt, keyOf } from '../access/calls.ts';
import { CLUSTER, dataOf, ENTRIES, INSTANCE, secretRef } from '../services/scenes.ts';
import {
  abroad,
  app,
  entry,
  FLAVOURS,
  newWorld,
  reasons,
  ref,
  settings,
  share,
  subnetGroupGrant,
} from '../support/fleet.ts';

const [OLD, NEW] = ['shop/cart', 'store/basket'];
const encryption = { enabled: true };
const FIELDS = {
  sqs: { dlq: true, encryption },
  sns: { encryption },
  s3: { encryption, backup: { enabled: true } },
  dynamodb: { partitionKey: 'id', encryption },
  secretsmanager: { encryption },
  kms: {},
  rds: { ...INSTANCE, encryption, parameters: { work_mem: '4096' } },
  aurora: { ...CLUSTER, readReplicas: 1 },
  elasticache: { ...ENTRIES.elasticache, parameters: { timeout: '30' } },
  opensearch: ENTRIES.opensearch,
};
const sectionOf = (kind) => (kind === 'aurora' ? 'rds' : kind);
const holding = (id, kind, name, fields = {}, spec = {}) =>
  JSON.parse(
    JSON.stringify(app(id, { [sectionOf(kind)]: { resources: [{ ...FIELDS[kind], name, ...fields }] }, ...spec })),
  );
const giving = (kind = 'sqs', fields = {}, spec = {}) =>
  holding(OLD, kind, 'it', { moveTo: ref(`${NEW}/that`), ...fields }, spec);
const taking = (kind = 'sqs', fields = {}, spec = {}) =>
  holding(NEW, kind, 'that', { movedFrom: ref(`${OLD}/it`), ...fields }, spec);

function start(manifest = holding(OLD, 'sqs', 'it'), data = {}, options = {}) {
  const world = newWorld({ prefetch: true, ...options }, settings(data));
  return world.apply(subnetGroupGrant('private', ['shop', 'store']), manifest).converge();
}

/** What holds data or has a name that an entry gave it. */
const kept = (world) =>
  world.cloud
    .all()
    .filter(({ kind, name }) => !/Role|Rule|Subnet.*|Alias/.test(kind) && !name.includes('network-identity'));
const owners = (world) => [...new Set(kept(world).flatMap(({ tags }) => tags['cloudctl.io/owner'] ?? []))];
const ids = (world) =>
  kept(world)
    .map(({ arn }) => arn)
    .sort();
const message = (world, id, reason) => world.report(id).problems.find((one) => one.reason === reason)?.message;

function copyToken(world) {
  const { data } = world.store.get(secretRef('shop/cart.it.auth-token'));
  return world.apply({ ...secretRef('store/basket.that.auth-token'), data });
}

describe('an entry that moves to another app', () => {
  it.each(Object.keys(FIELDS))(
    'Invariant 2: takes its %s along, with all that comes with it, and always has an owner',
    (kind) => {
      const world = start(holding(OLD, kind, 'it'));
      const [before, since] = [ids(world), world.cloud.log.length];
      if (kind === 'elasticache') copyToken(world);
      world.apply(giving(kind), taking(kind)).converge();
      expect([reasons(world, OLD), world.isReady(OLD), world.isReady(NEW)]).toEqual([['MoveComplete'], true, true]);
      expect([ids(world), owners(world)]).toEqual([before, [NEW]]);
      const writes = world.cloud.log.slice(since).filter(({ arn }) => before.includes(arn));
      expect(
        writes.filter(({ before, after }) => before?.tags['cloudctl.io/owner'] && !after?.tags['cloudctl.io/owner']),
      ).toEqual([]);
      expect(world.report(OLD)!.ledger.filter(({ type }) => type !== 'iam')).toEqual([]);

      // Neither the end of the old app nor the loss of movedFrom changes anything.
      const done = world.cloud.log.length;
      world
        .delete(OLD)
        .apply(holding(NEW, kind, 'that'))
        .converge();
      expect([
        world.isReady(NEW),
        world.cloud.log.slice(done).filter(({ arn }) => !arn.includes(':role/shop-')),
      ]).toEqual([true, []]);
    },
  );

  it.each(FLAVOURS)(
    'gives the new role the access, and leaves none to the old role or its grantees (%s)',
    async (flavour) => {
      const sharedWith = [share('team/reader')];
      const other = { sns: { resources: [{ name: 'stays' }] } };
      const world = start(holding(OLD, 'sqs', 'it', { sharedWith }, other), {}, { flavour });
      world
        .apply(app('team/reader', { sqs: { consumes: [ref(`${OLD}/it`)] } }))
        .converge()
        .pause('team/reader');
      const queue = arnOf(world, OLD, 'sqs/it');
      world.apply(giving('sqs', { sharedWith }, other), taking()).converge();
      const calls = await Promise.all([NEW, OLD, 'team/reader'].map((id) => allowedCalls(world, id, queue)));
      expect(calls).toEqual([callsAt('sqs', 'Owner'), [], []]);
      expect(world.report(NEW)!.connection).toMatchObject({
        SQS_THAT_ARN: queue,
        SQS_THAT_DLQ_NAME: expect.stringMatching(/^shop-cart-it-dlq-/),
      });
    },
  );

  it('leaves Delete and force behind, from the moment that it has moveTo', () => {
    const doomed = { deletionPolicy: 'Delete', force: true };
    const world = start(holding(OLD, 'sqs', 'it', doomed));
    const before = ids(world);
    expect(entry(world.apply(giving('sqs', doomed)).converge(), OLD, 'sqs/it')).toMatchObject({
      onDelete: 'Retain',
      state: 'Verified',
    });
    world.apply(taking()).converge().delete(OLD).apply(app(NEW, {})).elapse(3600);
    expect(ids(world)).toEqual(before);
  });

  const declared = (name) => ({ kms: { resources: [{ name }] } });
  const under = (kmsKeyRef) => ({ encryption: { kmsKeyRef } });

  it('takes its declared key along, unless an entry that remains uses it', () => {
    const topic = (fields = {}) => ({
      ...declared('data'),
      sns: { resources: [{ name: 't', ...under('data'), ...fields }] },
    });
    const world = start(holding(OLD, 'sqs', 'it', under('data'), topic()));
    const [before, key] = [ids(world), keyOf(world, arnOf(world, OLD, 'sqs/it'))];
    world.apply(giving('sqs', under('data'), topic()), taking('sqs', under('main'), declared('main'))).converge();
    for (const id of [OLD, NEW]) expect(message(world, id, 'MoveConflict')).toContain('sns/t');
    expect([ids(world), owners(world)]).toEqual([before, [OLD]]);

    const both = {
      ...declared('main'),
      sns: { resources: [{ name: 't', ...under('main'), movedFrom: ref(`${OLD}/t`) }] },
    };
    world
      .apply(giving('sqs', under('data'), topic({ moveTo: ref(`${NEW}/t`) })), taking('sqs', under('main'), both))
      .converge();
    expect([reasons(world, OLD), reasons(world, NEW), ids(world), owners(world)]).toEqual([
      ['MoveComplete'],
      [],
      before,
      [NEW],
    ]);
    expect(arnOf(world, NEW, 'kms/main')).toBe(key);
  });

  it('keeps the key that older objects are under', () => {
    const world = start(holding(OLD, 's3', 'it', under('data'), declared('data')));
    const first = arnOf(world, OLD, 'kms/data');
    world.apply(holding(OLD, 's3', 'it', {}, declared('data'))).converge();
    world.apply(giving('s3', {}, declared('data')), taking('s3')).converge();
    expect([reasons(world, NEW), JSON.stringify(world.report(NEW)!.access)]).toEqual([
      [],
      expect.stringContaining(first),
    ]);
  });

  it('needs no edit to the settings for a resource that was adopted', () => {
    const existing = {
      externalName: 'legacy-jobs',
      dlqExternalName: 'legacy-dead',
      adopt: true,
      encryption: undefined,
    };
    const data = { namespaceOverrides: [{ namespaces: ['shop'], externalNames: ['legacy-*'] }] };
    const world = start(holding(OLD, 'sqs', 'it', existing), data, { presume: ['externalNames'] });
    world.apply(giving('sqs', existing), taking('sqs', { encryption: undefined })).converge();
    expect(message(world, NEW, 'MoveConflict')).toContain('legacy-jobs');
    world.apply(taking('sqs', existing)).converge();
    expect([reasons(world, NEW), owners(world), world.cloud.all('Queue').length]).toEqual([[], [NEW], 2]);
  });

  it('can move on, and back', () => {
    const world = start();
    const before = ids(world);
    world.apply(giving(), taking()).converge().apply(app(OLD, {}));
    world
      .apply(
        taking('sqs', { moveTo: ref('third/app/last') }),
        holding('third/app', 'sqs', 'last', { movedFrom: ref(`${NEW}/that`) }),
      )
      .converge();
    expect([ids(world), owners(world)]).toEqual([before, ['third/app']]);
    world.apply(
      app(NEW, {}),
      holding('third/app', 'sqs', 'last', { moveTo: ref(`${OLD}/it`) }),
      holding(OLD, 'sqs', 'it', { movedFrom: ref('third/app/last') }),
    );
    expect([reasons(world.converge(), OLD), ids(world), owners(world)]).toEqual([[], before, [OLD]]);
  });

  it('is found again after the loss of the cluster, by movedFrom', () => {
    const world = start(undefined, { reclaimPreviousIncarnation: true });
    const before = ids(world);
    world.apply(giving(), taking()).converge().delete(OLD).delete(NEW).converge().apply(taking()).converge();
    expect([reasons(world, NEW), ids(world)]).toEqual([[], before]);
  });
});

describe('an entry that is renamed within its app', () => {
  it.each(['sqs', 's3', 'rds', 'kms'])('keeps its %s', (kind) => {
    const world = start(holding(OLD, kind, 'it'));
    const before = ids(world);
    const [renamed] = holding(OLD, kind, 'that', { movedFrom: ref(`${OLD}/it`) }).spec[kind].resources;
    const manifest = holding(OLD, kind, 'it', { moveTo: ref(`${OLD}/that`) });
    manifest.spec[kind].resources.push(renamed);
    expect(reasons(world.apply(manifest).converge(), OLD)).toContain('MoveComplete');
    world.apply(app(OLD, { [kind]: { resources: [renamed] } })).converge();
    expect([world.isReady(OLD), ids(world)]).toEqual([true, before]);
    expect(world.report(OLD)!.ledger.filter(({ name }) => /\bit\b/.test(name))).toEqual([]);
  });

  it('may be a key that is in use', () => {
    const queue = (kmsKeyRef, ...keys) =>
      holding(OLD, 'sqs', 'it', { encryption: { kmsKeyRef } }, { kms: { resources: keys } });
    const world = start(queue('a', { name: 'a' }));
    const [before, renamed] = [ids(world), { name: 'b', movedFrom: ref(`${OLD}/a`) }];
    world
      .apply(queue('b', { name: 'a', moveTo: ref(`${OLD}/b`) }, renamed))
      .converge()
      .apply(queue('b', renamed))
      .converge();
    expect([reasons(world, OLD), ids(world), entry(world, OLD, 'kms/a')]).toEqual([[], before, undefined]);
  });
});

describe('the old app does not let go', () => {
  const ofNew = (values) => ({ namespaceOverrides: [{ namespaces: ['store'], ...values }] });

  // biome-ignore format: a table
  it.each([
    ['without its own consent', 'sqs', {}, [taking()], 'MoveNotAgreed'],
    ['for another app than it named', 'sqs', {}, [giving('sqs', { moveTo: ref('other/app/that') }), taking()], 'MoveNotAgreed'],
    ['to an app that adopts in place of asking', 'sqs', {}, [taking('sqs', { adopt: true })], 'MoveNotAgreed'],
    ['to another account', 'sqs', { namespaceOverrides: [abroad(['store'])] }, [giving(), taking()], 'MoveConflict'],
    ['to another region', 'sqs', ofNew({ region: 'eu-west-1' }), [giving(), taking()], 'MoveConflict'],
    ['beyond a limit', 'sqs', ofNew({ limits: { maxResourcesPerApp: 0 } }), [giving(), taking()], 'LimitExceeded'],
    ['to an app in a dry run', 'sqs', ofNew({ dryRun: true }), [giving(), taking()], 'DryRun'],
    ['if its dead-letter queue would stay', 'sqs', {}, [giving(), taking('sqs', { dlq: undefined })], 'MoveConflict'],
    ['if its key would stay', 'sqs', {}, [giving(), taking('sqs', { encryption: undefined })], 'MoveConflict'],
    ['to a FIFO entry', 'sqs', {}, [giving(), taking('sqs', { fifo: true })], 'MoveConflict'],
    ['to an entry with other keys', 'dynamodb', {}, [giving('dynamodb'), taking('dynamodb', { partitionKey: 'other' })], 'KeySchemaMismatch'],
    ['to an entry of another class', 'rds', {}, [giving('rds'), taking('rds', { instanceClass: 'db.t4g.small' })], 'AdoptionConflict'],
    ['without a subnet grant', 'rds', {}, [subnetGroupGrant('private', ['shop']), giving('rds'), taking('rds')], 'SubnetGroupNotAuthorized'],
    ['while its token is not copied', 'elasticache', {}, [giving('elasticache'), taking('elasticache')], 'MoveConflict'],
  ])('%s', (_, kind, data, manifests, reason) => {
    const world = start(holding(OLD, kind, 'it'), data);
    const [before, since, { connection }] = [ids(world), world.cloud.log.length, world.report(OLD)!];
    world.apply(...manifests).converge();
    expect([reasons(world, NEW), world.isReady(NEW)]).toEqual([expect.arrayContaining([reason]), false]);
    expect([ids(world), world.report(OLD)!.connection]).toEqual([before, connection]);
    expect(world.cloud.log.slice(since).filter(({ arn }) => before.includes(arn))).toEqual([]);
  });

  it('to an entry that has a queue of its own', () => {
    const world = start()
      .apply(holding(NEW, 'sqs', 'that'))
      .converge()
      .apply(giving(), taking())
      .converge();
    expect([reasons(world, NEW), reasons(world, OLD), owners(world).sort()]).toEqual([
      ['MoveConflict'],
      ['MoveNotAgreed'],
      [OLD, NEW],
    ]);
  });

  it('Invariant 6: and movedFrom alone neither makes nor adopts anything under the names of another app', () => {
    const world = start()
      .apply(app(OLD, {}, { 'cloudctl.io/release': 'sqs/it' }))
      .converge();
    const before = ids(world);
    for (const resourceName of ['it', 'future'])
      world.apply(taking('sqs', { adopt: true, movedFrom: ref(`${OLD}/${resourceName}`) })).converge();
    expect([ids(world), owners(world), reasons(world, NEW)]).toEqual([
      before,
      [],
      expect.arrayContaining(['MoveNotAgreed']),
    ]);
  });
});

describe('a move that is interrupted at any step', () => {
  const afterRounds = (rounds) => {
    const world = start().apply(giving(), taking());
    for (let round = 0; round < rounds; round++) world.round().advance(16);
    return world;
  };
  const STEPS = Array.from({ length: 14 }, (_, index) => index + 1);

  it('takes no more rounds than are tried here', () => {
    expect(reasons(afterRounds(STEPS.length), OLD)).toEqual(['MoveComplete']);
  });

  const WITHDRAWALS = [holding(OLD, 'sqs', 'it'), holding(NEW, 'sqs', 'that')];

  it.each(STEPS.flatMap((rounds) => [0, 1].map((side) => [side, rounds])))(
    'ends with one owner that can use it, if side %i withdraws after %i rounds',
    (side, rounds) => {
      const world = afterRounds(rounds).apply(WITHDRAWALS[side]).converge();
      // A new entry without movedFrom gets resources of its own.
      const original = kept(world).filter(({ name, attributes }) =>
        `${name} ${attributes.description}`.includes('shop'),
      );
      const [owner, ...others] = new Set(original.map(({ tags }) => tags['cloudctl.io/owner']));
      expect(original).toHaveLength(3);
      expect([others, entry(world, owner, owner === OLD ? 'sqs/it' : 'sqs/that')?.state]).toEqual([[], 'Verified']);
    },
  );

  it.each(STEPS)('loses nothing if the old entry is removed after %i rounds', (rounds) => {
    const world = afterRounds(rounds).apply(app(OLD, {})).converge();
    const [owner, ...others] = owners(world);
    expect([world.cloud.all('Queue').length, others]).toEqual([2, []]);
    expect(owner === NEW ? world.isReady(NEW) : entry(world, OLD, 'sqs/it')?.state === 'Retained').toBe(true);
  });
});

it('a static password must be copied before its database moves', () => {
  const fields = { masterPassword: 'Static', readReplicas: 1 };
  const world = start(holding(OLD, 'rds', 'it', fields));
  const before = ids(world);
  const [, key, from, to] = /key (\S+) of the Secret (\S+) into a Secret (\S+)/.exec(
    message(world.apply(giving('rds', fields), taking('rds', fields)).converge(), NEW, 'MoveConflict'),
  )!;
  const password = dataOf(world, from)![key];
  world.apply({ ...secretRef(`store/${to}`), data: { [key]: btoa(password) } }).converge();
  expect([world.isReady(NEW), ids(world), owners(world)]).toEqual([true, before, [NEW]]);
  expect(Object.values(dataOf(world, 'store/basket-rds-credentials')!)).toContain(password);
});

describe('a move that cannot go on', () => {
  it('names the entry that holds up the others', () => {
    const both = (fields) =>
      app(OLD, { sqs: { resources: ['it', 'other'].map((name) => ({ name, ...fields(name) })) } });
    const world = start(both(() => ({})));
    const movedFrom = ref(`${OLD}/it`);
    world
      .apply(
        both((name) => ({ moveTo: ref(`${NEW}/${name}`) })),
        app(NEW, { sqs: { resources: [{ name: 'it', movedFrom }] } }),
      )
      .converge();
    expect(message(world, OLD, 'Moving')).toContain('waiting for sqs/other');
  });

  it('says so if the entry names itself', () => {
    const world = start()
      .apply(giving('sqs', { moveTo: ref(`${OLD}/it`) }))
      .converge();
    expect(message(world, OLD, 'MoveConflict')).toContain('names this entry itself');
  });
});
