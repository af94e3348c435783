import { describe, expect, test } from 'vitest';
import { app, entry, FLAVOURS, reasons, share } from '../support/fleet.ts';
import {
  APP,
  appWith,
  bucket,
  database,
  emptyApp,
  GRANT,
  idOf,
  inAws,
  key,
  queue,
  STORES,
  SUBJECTS,
  settingsWith,
  specOf,
  stack,
  stage,
  table,
  topic,
  writersOf,
} from './subjects.ts';

const TEARDOWN = { 'cloudctl.io/teardown': 'true' };
const EVERYTHING = specOf(
  [queue, { dlq: true, encryption: { enabled: true } }],
  [topic, { encryption: { kmsKeyRef: 'vault' } }],
  [bucket, { backup: { enabled: true }, encryption: { enabled: true } }],
  [table, { backup: { enabled: true }, encryption: { kmsKeyRef: 'vault' } }],
  [database, { encryption: { enabled: true } }],
  [key],
  [stack],
);
const KEPT_KINDS = [...SUBJECTS.map(({ kind }) => kind), 'Alias'];
const data = (world) =>
  world.cloud
    .all()
    .filter(({ kind }) => KEPT_KINDS.includes(kind))
    .map(({ arn, attributes, parts }) => ({ arn, attributes, parts }));
const failing = (operations) => (operation) => (operations.includes(operation) ? 'Throttling' : undefined);
const loseAllStatus = (world) => [APP, ...Object.values(world.composed(APP))].map((one) => world.loseStatus(one));
const unreadable = JSON.parse(JSON.stringify(EVERYTHING).replaceAll('"name":', '"colour":"blue","name":'));

/** What may befall an app while its entries stay in the spec. */
// biome-ignore format: a table
const TROUBLES = Object.entries({
  'all status is lost': loseAllStatus,
  'the provider restarts': (world) => world.restartProvider(),
  'the provider cannot read': (world) => { world.provider.fault = failing(['observe']); },
  'status is lost while the provider cannot read': (world) => { world.provider.fault = failing(['observe']); loseAllStatus(world); },
  'the settings go missing': (world) => world.delete(settingsWith()),
  'the region changes': (world) => world.apply(settingsWith({ region: 'eu-west-1' })),
  'the salt changes': (world) => world.apply(settingsWith({ nameSalt: 'other' })),
  'the cluster name changes': (world) => world.apply(settingsWith({ clusterName: 'other' })),
  'the namespace is turned off': (world) => world.apply(settingsWith({ namespaces: ['elsewhere'] })),
  'the settings turn to a dry run': (world) => world.apply(settingsWith({ dryRun: true })),
  'the subnet group is no longer granted': (world) => world.delete(GRANT),
  'no entry can be read': (world) => world.apply(app(APP, unreadable)),
}).map(([what, happen]) => ({ what, happen }));

// biome-ignore format: a table
const ENDINGS = Object.entries({
  'the spec is emptied': (world) => world.apply(emptyApp()),
  'the app is deleted': (world) => world.delete(APP),
  'it is torn down with force-delete-all': (world) => world.apply(app(APP, EVERYTHING, { ...TEARDOWN, 'cloudctl.io/force-delete-all': 'true' })),
  'every managed resource is deleted': (world) => Object.values(world.composed(APP)).map((one) => world.delete(one)),
  'the ledger is forged to say Delete': (world) => {
    const forged = JSON.stringify(world.composite(APP)).replaceAll('"Retain"', '"Delete","force":true');
    world.store.put({ ...world.composite(APP), status: JSON.parse(forged).status });
    world.apply(emptyApp());
  },
}).map(([what, happen]) => ({ what, happen }));

describe.each(FLAVOURS)('%s', (flavour) => {
  const converged = (options?) =>
    stage({ flavour, ...options })
      .apply(app(APP, EVERYTHING))
      .settle();

  test.each([...TROUBLES, ...ENDINGS])('Invariant 2: all data stays as it is when $what', ({ happen }) => {
    const world = converged();
    expect(world.isReady(APP)).toBe(true);
    const before = data(world);
    happen(world);
    world.elapse(2100, 700);
    expect(data(world)).toEqual(before);
  });

  test.each(TROUBLES)('Invariant 3: everything stays rendered when $what', ({ happen }) => {
    const world = converged();
    const uids = () => Object.entries(world.composed(APP)).map(([name, { metadata }]) => `${name} ${metadata.uid}`);
    const before = uids();
    happen(world);
    world.elapse(1400, 700);
    expect(uids()).toEqual(expect.arrayContaining(before));

    world.provider.fault = undefined;
    world.apply(settingsWith(), GRANT, app(APP, EVERYTHING)).converge();
    expect(reasons(world, APP)).toEqual([]);
  });

  test('an app whose managed resources were deleted, all but the stack, finds everything again', () => {
    const world = converged();
    for (const one of Object.values(world.composed(APP))) if (one.kind !== 'Stack') world.delete(one);
    expect(reasons(world.converge(), APP)).toEqual([]);
    expect(world.cloud.all('Key')).toHaveLength(4);
  });
});

describe.each(SUBJECTS)('a retained $noun', (subject) => {
  const id = idOf(subject);
  const retained = () => stage().apply(appWith(subject)).settle().apply(emptyApp()).settle();

  test('loses access at once, is only observed, and resumes with no adopt', () => {
    const world = retained();
    const { arn } = inAws(world, subject);
    expect(entry(world, APP, id)).toMatchObject({ state: 'Retained', onDelete: 'Retain', arn });
    expect(world.composed(APP)[id].spec.managementPolicies).toEqual(['Observe']);
    expect(world.composed(APP).configmap?.data ?? {}).toEqual({});
    expect(world.cloud.all('Role')).toEqual([]);
    expect(world.isReady(APP)).toBe(true);

    world.loseStatus(APP).apply(appWith(subject)).settle();
    expect(reasons(world, APP)).toEqual([]);
    expect(entry(world, APP, id)).toMatchObject({ state: 'Verified', arn });
  });

  test('is released by the annotation, and then needs adopt', () => {
    const world = retained();
    const { arn } = inAws(world, subject);
    world.apply(emptyApp({ 'cloudctl.io/release': `sqs/other, ${id}` })).settle();
    const ours = Object.entries(world.cloud.get(arn).tags).filter(([name]) => name.startsWith('cloudctl.io/'));
    expect(Object.fromEntries(ours)).toEqual({
      'cloudctl.io/released-from': APP,
      'cloudctl.io/released-at': '2026-01-01',
    });
    expect(world.report(APP).ledger).toEqual([]);
    if (subject === stack) return;

    world.apply(appWith(subject)).settle();
    expect(entry(world, APP, id).reason).toBe('AdoptRequired');
    world.apply(appWith(subject, { adopt: true })).converge();
    expect(entry(world, APP, id)).toMatchObject({ state: 'Verified', arn });
    expect(world.cloud.get(arn).tags).not.toHaveProperty(['cloudctl.io/released-from']);
  });

  test('is not released while it is declared', () => {
    const world = stage()
      .apply(appWith(subject, {}, { 'cloudctl.io/release': id }))
      .settle();
    expect(reasons(world, APP)).toEqual(['ReleaseIgnored']);
    expect(inAws(world, subject).tags['cloudctl.io/owner']).toBe(APP);
  });

  test('leaves the ledger when it is gone', () => {
    const world = retained();
    world.cloud.destroy(inAws(world, subject).arn);
    expect(entry(world.converge(), APP, id)).toBeUndefined();
  });

  test('is not resumed once its tags have been taken off, although the provider still shows them', () => {
    const world = retained();
    const { arn } = world.cloud.change(inAws(world, subject).arn, { tags: { team: 'blue' } });
    const mark = world.cloud.log.length;
    world.converge().apply(appWith(subject)).converge();
    expect(entry(world, APP, id).reason).toBe('OwnershipLost');
    expect(writersOf(world, arn, mark)).toEqual([]);
  });
});

test.each(STORES)('the policy of a retained $noun admits no grantee', (subject) => {
  const world = stage().apply(appWith(subject, { sharedWith: [share('shop/other', 'ReadWrite')] }), app('shop/other'));
  expect(inAws(world.settle(), subject).policy).toContain('shop/other');
  world.apply(emptyApp()).settle();
  expect(inAws(world, subject).policy).toContain('cloudctl-deny-other-apps');
  expect(inAws(world, subject).policy).not.toContain('shop/other');
});

test.each(SUBJECTS)('a rename makes a new $noun, and status says that the old one is still there', (subject) => {
  const world = stage()
    .apply(appWith(subject))
    .settle()
    .apply(appWith(subject, { name: 'renamed' }))
    .settle();
  expect(world.cloud.all(subject.kind)).toHaveLength(2);
  expect(entry(world, APP, `${subject.section}/renamed`).state).toBe('Verified');
  expect(entry(world, APP, idOf(subject)).message).toContain(`${subject.awsName} is still in AWS`);
});

describe('vanishing', () => {
  test.each([table, database])('a $noun that is restored without its tags needs adopt', (subject) => {
    const world = stage().apply(appWith(subject)).settle();
    world.cloud.destroy(inAws(world, subject).arn);
    subject.seed(world.converge(), subject.awsName, {});
    expect(reasons(world.converge(), APP)).toContain('OwnershipLost');
    expect(reasons(world.apply(appWith(subject, { adopt: true })).converge(), APP)).toEqual([]);
  });

  const restores = [table, key, database].flatMap((subject) => [true, false].map((missed) => ({ ...subject, missed })));
  test.each(restores)('a $noun that is restored is taken up again (missed meanwhile: $missed)', (subject) => {
    const world = stage().apply(appWith(subject)).settle();
    const resource = inAws(world, subject);
    world.cloud.destroy(resource.arn);
    if (subject.missed) world.converge();
    // RDS gives a restored instance a new resource id.
    const id = 'db-RESTORED';
    const links = resource.links?.map((link) => (link.startsWith('db-') ? id : link));
    const renewed = subject.kind === database.kind && {
      links,
      attributes: { ...resource.attributes, id, resourceId: id },
    };
    world.cloud.add({ ...resource, ...renewed });
    expect(reasons(world.converge(), APP)).toEqual([]);
  });
});

describe('an edit that AWS cannot apply in place is named, and the other fields still apply', () => {
  // biome-ignore format: a table
  test.each([
    { subject: queue, edit: { fifo: true, overrides: { delaySeconds: 9 } }, reason: 'FIFOChanged', applied: { delaySeconds: 9, fifoQueue: false } },
    { subject: topic, edit: { fifo: true, encryption: { enabled: true } }, reason: 'FIFOChanged', applied: { kmsMasterKeyId: expect.stringContaining(':key/') } },
    { subject: table, edit: { partitionKey: 'pk', ttlAttribute: 'expires' }, reason: 'KeySchemaMismatch', applied: { hashKey: 'id', ttl: { enabled: true } } },
    { subject: table, edit: { indexes: [{ name: 'by-state', partitionKey: 'state' }], ttlAttribute: 'expires' }, reason: 'ImmutableSettingChanged', applied: { globalSecondaryIndex: [], ttl: { enabled: true } } },
    { subject: database, edit: { databaseName: 'late', allocatedStorage: 40 }, reason: 'ImmutableSettingChanged', applied: { dbName: '', allocatedStorage: 40 } },
    { subject: database, edit: { engineVersion: '18.1', allocatedStorage: 40 }, reason: 'ImmutableSettingChanged', applied: { engineVersionActual: '17.2', allocatedStorage: 40 } },
    { subject: database, edit: { encryption: { enabled: true }, allocatedStorage: 40 }, reason: 'ImmutableSettingChanged', applied: { allocatedStorage: 40 } },
  ])('$subject.noun: $edit', ({ subject, edit, reason, applied }) => {
    const world = stage().apply(appWith(subject)).settle().apply(appWith(subject, edit)).converge();
    expect(reasons(world, APP)).toEqual([reason]);
    expect(world.cloud.all(subject.kind)).toMatchObject([{ attributes: applied }]);
  });
});

describe('keys', () => {
  const under = (name) => ({ encryption: { kmsKeyRef: name } });
  const keyArnIn = (resource) => /arn:aws:kms:[^"]+/.exec(JSON.stringify([resource.attributes, resource.parts]))?.[0];

  test('a restart of the provider at any moment makes no second key', () => {
    for (let moment = 1, steps = Infinity; moment < steps; moment++) {
      const world = stage();
      steps = 0;
      world.onStep = () => ++steps === moment && world.restartProvider();
      world.apply(appWith(key)).settle();
      world.onStep = undefined;
      const { metadata, spec } = world.composed(APP)[idOf(key)];
      expect(world.cloud.all('Key').map(({ name }) => name)).toEqual([
        metadata.annotations['crossplane.io/external-name'],
      ]);
      expect(spec.managementPolicies).toEqual(['Observe', 'Update', 'LateInitialize']);
    }
  });

  test.each(STORES)('a $noun moves to another key, and the old one stays readable despite Delete', (subject) => {
    const doomed = { deletionPolicy: 'Delete' };
    const world = stage()
      .apply(app(APP, specOf([key, doomed], [subject, { ...doomed, ...under('vault') }])))
      .settle();
    const old = inAws(world, key).arn;
    world
      .apply(app(APP, specOf([key, { name: 'next' }], [subject, { ...doomed, ...under('next') }])))
      .elapse(1400, 700);

    expect(keyArnIn(inAws(world, subject))).toBe(entry(world, APP, 'kms/next').arn);
    expect(entry(world, APP, 'kms/vault')).toMatchObject({ state: 'Retained', heldBy: [idOf(subject)] });
    expect(JSON.stringify(world.report(APP).access)).toContain(old);
    expect(reasons(world, APP)).toEqual([]);
  });

  test.each(STORES)('a $noun stays under its key when encryption leaves the entry', (subject) => {
    const world = stage()
      .apply(appWith(subject, { deletionPolicy: 'Delete', encryption: { enabled: true } }))
      .settle();
    const [{ arn }] = world.cloud.all('Key');
    const plain = appWith(subject, { deletionPolicy: 'Delete' });
    for (const specs of [[plain], [appWith(subject), emptyApp(), plain]]) {
      for (const spec of specs) world.apply(spec).settle();
      world.elapse(1400, 700);
      expect(reasons(world, APP)).toEqual(['EncryptionRemovalIgnored']);
      expect(keyArnIn(inAws(world, subject))).toBe(arn);
      expect(entry(world, APP, `kms/${subject.section}#${subject.entry.name}#key`).state).toBe('Verified');
    }
  });

  test.each(STORES)('a $noun stays under its key while the managed resource of that is made again', (subject) => {
    const world = stage()
      .apply(app(APP, specOf([key], [subject, under('vault')])))
      .settle();
    const mark = world.cloud.log.length;
    const managed = world.composed(APP)[idOf(key)];
    world.delete(managed).reconcileManaged(managed);
    expect(reasons(world.converge(), APP)).toEqual([]);
    expect(writersOf(world, inAws(world, subject).arn, mark)).toEqual([]);
  });

  test('a shared queue moves to another key only when its grantees have had time to follow', () => {
    const sharedWith = [share('shop/other', 'ReadWrite')];
    const world = stage().apply(appWith(queue, { sharedWith }), app('shop/other')).settle();
    world.apply(appWith(queue, { sharedWith, encryption: { enabled: true } }));
    for (let round = 0; round < 30; round++) world.round();
    expect(entry(world, APP, 'kms/sqs#orders#key').state).toBe('Verified');
    expect(keyArnIn(inAws(world, queue))).toBeUndefined();
    expect(keyArnIn(inAws(world.elapse(180, 60), queue))).toBe(world.cloud.all('Key')[0].arn);
  });

  // An update would enable it, so the provider's role has no kms:EnableKey.
  test('a disabled key is reported, left alone, and still disabled after its release', () => {
    const world = stage().apply(appWith(key)).settle();
    const { arn } = world.cloud.change(inAws(world, key).arn, { attributes: { isEnabled: false } });
    world.provider.fault = (operation) => (operation === 'update' ? 'AccessDenied: kms:EnableKey' : undefined);
    expect(reasons(world.converge(), APP)).toEqual(['KeyDisabled']);

    world.provider.fault = undefined;
    world
      .converge()
      .apply(emptyApp({ 'cloudctl.io/release': idOf(key) }))
      .converge();
    expect(world.cloud.get(arn)).toMatchObject({
      attributes: { isEnabled: false },
      tags: { 'cloudctl.io/released-from': APP },
    });
  });
});
