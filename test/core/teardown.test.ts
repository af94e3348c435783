// The setting `deletion: Teardown`, on the model. test/e2e/teardown.test.ts has it on real Crossplane.

import { describe, expect, it } from 'vitest';
import { DELETION_ATTEMPT, IN_USE } from '../../function/crossplane/app.ts';
import { DRY_RUN_POLICY } from '../../function/crossplane/dry-run-policy.ts';
import { readManifests } from '../../scripts/package/documents.ts';
import { allowedCalls, arnOf } from '../access/calls.ts';
import { CONSUMER, consumer, OWNER, ownerSpec, settled } from '../access/scenes.ts';
import { app, entry, FLAVOURS, reasons, settings } from '../support/fleet.ts';

const TEARDOWN = settings({ deletion: 'Teardown' });
const queues = (...names: string[]) => names.map((name) => ({ name, deletionPolicy: 'Delete' }));
const plain = app(OWNER, { sqs: { resources: queues('empty', 'full') } });
const modeOf = (world) => world.app(OWNER)?.status.deletion;
const queuesIn = (world) => world.cloud.all('Queue').map(({ name }) => name.split('-')[2]);
const attempted = { ...plain, metadata: { ...plain.metadata, annotations: { [DELETION_ATTEMPT]: 'Background' } } };

describe.each(FLAVOURS)('with deletion: Teardown (%s)', (flavour) => {
  const start = (...objects) => settled([...objects, TEARDOWN], { flavour, reader: true });

  it('Invariant 5: a plain delete revokes a paused consumer, and the app then goes by itself', async () => {
    const world = start(app(OWNER, ownerSpec('ReadWrite')), consumer());
    const arns = ['sqs/jobs', 'sns/issued', 's3/files', 'dynamodb/ledger'].map((id) => arnOf(world, OWNER, id));
    const calls = async () => (await Promise.all(arns.map((arn) => allowedCalls(world, CONSUMER, arn)))).flat();
    expect(await calls()).not.toEqual([]);
    world.pause(CONSUMER).delete(OWNER).settle();
    expect([world.app(OWNER), await calls(), world.cloud.all('TopicSubscription')]).toEqual([undefined, [], []]);
    expect(arns.filter((arn) => !world.cloud.get(arn))).toEqual([]);
  });

  it('Invariant 2: an empty queue goes after its window, and one with messages holds the app until it is drained', () => {
    const world = start(plain);
    expect([modeOf(world), entry(world, OWNER, 'sqs/full')!.onDelete]).toEqual(['Teardown', 'Delete']);
    const full = arnOf(world, OWNER, 'sqs/full');
    world.cloud.change(full, { contents: { items: 1 } });
    expect(queuesIn(world.delete(OWNER).elapse(300))).toEqual(['empty', 'full']);
    expect([queuesIn(world.elapse(3600)), modeOf(world)]).toEqual([['full'], 'InProgress']);
    world.cloud.change(full, { contents: {} });
    expect([queuesIn(world.elapse(900)), world.app(OWNER)]).toEqual([[], undefined]);
  });

  it('is called off by removing the annotation, and a later delete starts it again', () => {
    const world = start(plain).delete(OWNER).elapse(300).callOff(OWNER).elapse(3600);
    expect([queuesIn(world), world.isReady(OWNER), modeOf(world)]).toEqual([['empty', 'full'], true, 'Teardown']);
    expect(world.delete(OWNER).elapse(1800).app(OWNER)).toBeUndefined();
  });

  it('ends at once, and keeps the data, with resource-policy: keep', () => {
    const world = start(plain).delete(OWNER).settle();
    world.apply(app(OWNER, plain.spec as object, { 'cloudctl.io/resource-policy': 'keep' })).settle();
    expect([queuesIn(world), world.app(OWNER)]).toEqual([['empty', 'full'], undefined]);
  });

  it('goes on if the status is lost or the setting changes', () => {
    const world = start(plain).delete(OWNER).settle();
    world.loseStatus(OWNER).apply(settings()).elapse(1800);
    expect([queuesIn(world), world.app(OWNER)]).toEqual([[], undefined]);
  });

  it('declares nothing again between dropping the Usage and the repeated delete', () => {
    const phases: string[] = [];
    const onCall = ({ response }) => response.composite && phases.push(response.composite.status.deletion);
    const world = settled([app(OWNER, ownerSpec('ReadWrite')), TEARDOWN], { flavour, onCall });
    world.delete(OWNER).reconcileApp(OWNER);
    for (let round = 0; round < 50 && world.app(OWNER); round++) {
      const { usage } = world.composed(OWNER);
      // Without replayDeletion the app outlives its Usage, as it does for two seconds in a cluster.
      world.store.put({ ...usage!, spec: { ...(usage!.spec as object), replayDeletion: false } });
      if (!world.round().composed(OWNER).usage) break;
    }
    phases.length = 0;
    world.reconcileApp(OWNER);
    expect([phases, world.app(OWNER)!.status]).toMatchObject([['InProgress'], { reason: 'TeardownComplete' }]);
    expect(world.delete(OWNER).app(OWNER)).toBeUndefined();
  });

  const [policy, binding] = DRY_RUN_POLICY as any;
  const changed = (object, spec) => (world) => world.store.put({ ...object, spec: { ...object.spec, ...spec } });
  const selector = { matchLabels: { a: 'b' } };
  it.each([
    ['is missing', (world) => world.delete(policy)],
    ['has no binding', (world) => world.delete(binding)],
    ['only warns', changed(binding, { validationActions: ['Warn'] })],
    ['is bound to some namespaces', changed(binding, { matchResources: { namespaceSelector: selector } })],
    ['exempts somebody', changed(policy, { matchConditions: [{ name: 'a', expression: 'false' }] })],
    ['has another expression', changed(policy, { validations: [{ expression: 'true' }] })],
    ['ignores errors', changed(policy, { failurePolicy: 'Ignore' })],
  ])('takes no attempt for a delete while the dry-run policy %s, nor later', (_, spoil) => {
    const world = start(plain);
    spoil(world);
    world.delete(OWNER).elapse(1800);
    expect([modeOf(world), reasons(world, OWNER), world.composed(OWNER).usage]).toEqual([
      'Retain',
      ['TeardownUnavailable'],
      undefined,
    ]);
    for (const object of DRY_RUN_POLICY) world.store.put(object);
    expect([queuesIn(world.elapse(1800)), world.isReady(OWNER)]).toEqual([['empty', 'full'], true]);
    expect(world.report(OWNER)!.problems[0]!.message).toContain(`${DELETION_ATTEMPT}-`);
    expect(modeOf(world.callOff(OWNER).settle())).toBe('Teardown');
  });

  it("leaves an app alone that somebody else's Usage protects", () => {
    const world = start(plain);
    const of = { apiVersion: plain.apiVersion, kind: plain.kind, resourceRef: { name: 'invoicer' } };
    const metadata = { namespace: 'billing', name: 'protected' };
    world.apply({ apiVersion: 'protection.crossplane.io/v1beta1', kind: 'Usage', metadata, spec: { of } });
    expect([queuesIn(world.delete(OWNER).elapse(1800)), world.isReady(OWNER)]).toEqual([['empty', 'full'], true]);
  });

  it('asks for as much while the list of Usages is still to come as it does once that shows another', () => {
    const of = { apiVersion: plain.apiVersion, kind: plain.kind, resourceRef: { name: 'invoicer' } };
    const usage = {
      apiVersion: 'protection.crossplane.io/v1beta1',
      kind: 'Usage',
      metadata: { namespace: 'billing', name: 'protected' },
      spec: { of },
    };
    const asked: string[][] = [];
    const onCall = ({ response }, caller) => caller === OWNER && asked.push(Object.keys(response.requirements));
    const world = settled([app(OWNER, ownerSpec('ReadWrite')), consumer(), usage, TEARDOWN], {
      flavour,
      prefetch: false,
      onCall,
    });
    asked.length = 0;
    world.delete(OWNER).reconcileApp(OWNER);
    expect(asked.length).toBeGreaterThan(2);
    for (const [call, keys] of asked.entries()) expect(keys).toEqual(expect.arrayContaining(asked[call - 1] ?? []));
  });

  it('ignores the annotation on an app that comes with it', () => {
    const world = start(attempted).elapse(1800);
    expect([queuesIn(world), reasons(world, OWNER)]).toEqual([['empty', 'full'], ['TeardownUnavailable']]);
  });

  it('drops the Usage when the setting goes, and a delete then retains', () => {
    const world = start(plain).apply(settings()).settle();
    expect([modeOf(world), world.app(OWNER)!.metadata.labels?.[IN_USE]]).toEqual(['Retain', undefined]);
    expect([world.delete(OWNER).app(OWNER), queuesIn(world.elapse(1800))]).toEqual([undefined, ['empty', 'full']]);
  });

  it('lets an app go whose namespace is no longer served, and deletes none of its data', () => {
    const world = start(plain)
      .apply(settings({ deletion: 'Teardown', namespaces: ['other'] }))
      .settle();
    expect([queuesIn(world.delete(OWNER).elapse(1800)), world.app(OWNER)]).toEqual([['empty', 'full'], undefined]);
  });

  it('is in force again after a restore', () => {
    const world = start(plain).restore(OWNER).settle();
    expect([modeOf(world), world.composed(OWNER).usage!.metadata.ownerReferences!.length]).toEqual(['Teardown', 1]);
  });

  it("accepts the install's own policy", () => {
    const world = start(plain);
    const shipped = readManifests('package/install/base/deletion.yaml').filter(
      ({ metadata }) => metadata.name === policy.metadata.name,
    );
    for (const object of shipped) world.store.put(object);
    world.reconcileApp(OWNER);
    expect([shipped.length, modeOf(world)]).toEqual([2, 'Teardown']);
  });
});

it('has Crossplane put back the label that kubectl replace removes', () => {
  const world = settled([plain, TEARDOWN]).replace(plain).settle();
  expect([modeOf(world), world.delete(OWNER).app(OWNER)?.kind]).toEqual(['Teardown', plain.kind]);
});

it('by default composes no Usage, requires no policy, and ignores the annotation', () => {
  const world = settled([attempted]);
  expect(JSON.stringify(world.lastCall(OWNER)!.response.requirements)).not.toMatch(/Usage|Admission/);
  expect(world.store.all('Usage')).toEqual([]);
  expect([modeOf(world), reasons(world, OWNER), world.isReady(OWNER)]).toEqual(['Retain', [], true]);
});
