// Invariant 5 through the real server: nothing that another tenant applies stops a revocation.

import { inflateRawSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { Writer } from '../../function/server/wire/writer.ts';
import { FEW_APPS } from '../../function/sharing/directory.ts';
import { MAX_SUBSCRIPTIONS } from '../../function/sharing/topics.ts';
import { allowedCalls, arnOf, callsAt } from '../access/calls.ts';
import { appsAdmittedTo } from '../access/databases.ts';
import {
  CONSUMER,
  consumerSpec,
  database,
  OWNER,
  ownerSpec,
  policiesIn,
  reconcileOnce,
  SUBNETS,
  settled,
} from '../access/scenes.ts';
import { many } from '../core/large-apps.ts';
import { app, FLAVOURS, ref, share } from '../support/fleet.ts';
import { crossplaneFor } from './crossplane.ts';

const MIB = 2 ** 20;
const PAUSED = { 'crossplane.io/paused': 'true' };
const TEARDOWN = { 'cloudctl.io/teardown': 'true' };

function asFields(object: object): Buffer {
  const bytes = new Writer().structField(1, object).toBuffer();
  return bytes.subarray(bytes.subarray(1).findIndex((byte) => byte < 0x80) + 2);
}
// etcd takes 1.5 MiB of JSON. Of text that is as much on the wire, and of one-digit numbers over five times as much.
const TEXT = asFields({ bulk: 'x'.repeat(1.5 * MIB) });
const NUMBERS = asFields({ bulk: new Array(0.75 * MIB).fill(0) });

const condition = (world, id, type) => world.composite(id).status.conditions.find((one) => one.type === type);
const subscribers = (world) => world.cloud.all('TopicSubscription').map(({ attributes }) => attributes.endpoint);
const once = <Value>(make: () => Value) => {
  let value: Value;
  return () => (value ??= make());
};

describe('two grantees with a filter of 510,000 values each', () => {
  const LARGE = ['large/one', 'large/two'];
  const owner = (ids: string[], annotations?) =>
    app(OWNER, { sns: { resources: [{ name: 'issued', sharedWith: ids.map((id) => share(id)) }] } }, annotations);
  const subscriber = (id, more = {}) =>
    app(id, { sqs: { resources: [{ name: 'feed', subscribesTo: [ref(`${OWNER}/issued`, more)] }] } });
  const converged = once(() =>
    settled([owner([CONSUMER, ...LARGE]), ...[CONSUMER, ...LARGE].map((id) => subscriber(id))]).snapshot(),
  );
  async function start() {
    const crossplane = await crossplaneFor(converged(), { version: '2.4' });
    await crossplane.reconcile(OWNER);
    const filterPolicy = { amount: new Array(510_000).fill(0) };
    crossplane.world.pause(CONSUMER).apply(...LARGE.map((id) => subscriber(id, { filterPolicy })));
    return crossplane;
  }

  it('do not stop the revocation of a third, keep what they had, and are named and refused', async () => {
    const { world, reconcile } = await start();
    expect(world.cloud.all('Topic')[0]!.policy).toContain(CONSUMER);
    world.apply(owner(LARGE));
    await reconcile(OWNER);
    expect(world.cloud.all('Topic')[0]!.policy).not.toContain(CONSUMER);
    const subscribed = subscribers(world).sort();
    for (const id of LARGE) world.reconcileApp(id);
    expect(subscribed).toEqual(LARGE.map((id) => arnOf(world, id, 'sqs/feed')));
    const { reason, message } = condition(world, OWNER, 'SharedWithReferencesValid');
    expect([reason, message.match(/\S+(?= is too large)/g)]).toEqual(['AppTooLarge', LARGE]);
    expect(world.app(LARGE[0]!)!.status).toMatchObject({
      reason: 'InvalidSpec',
      message: expect.stringContaining('filterPolicy'),
    });
  });

  it.each([
    ['every grant is removed', owner([])],
    ['the owner is torn down', owner([CONSUMER, ...LARGE], TEARDOWN)],
  ])('are revoked themselves when %s, although Crossplane still sends them', async (_, edited) => {
    const { world, reconcile, calls } = await start();
    world.apply(edited);
    await reconcile(OWNER);
    expect(calls[0]!.bytes).toBeGreaterThan(10 * MIB);
    expect(subscribers(world)).toEqual([]);
    expect(world.cloud.all('Topic')[0]!.policy).not.toMatch(/large\/|analytics\//);
  });
});

describe.each(FLAVOURS)('an owner with 200 grantees (%s)', (flavour) => {
  const CROWD = many(199, (n) => `crowd/g${n}`);
  const UPSTREAM = 'upstream/source';
  const upstream = app(UPSTREAM, ownerSpec('ReadWrite', OWNER));
  const borrowed = (name) => [ref(`${UPSTREAM}/${name}`)];
  /** It has what the reconcile of a revocation must hold: references, a subscription, a database and its Secret. */
  const owner = (access?: string, dbUser = 'writer', annotations?) => {
    const spec: any = ownerSpec(access);
    const crowded = many(10, (n) => ({
      name: `t${n}`,
      sharedWith: CROWD.slice(+n * 20, +n * 20 + 20).map((id) => share(id)),
    }));
    spec.sns.resources.push(...crowded);
    spec.sqs.resources[0].subscribesTo = borrowed('issued');
    spec.s3.consumes = borrowed('files');
    spec.rds = { resources: [database({ sharedWith: access ? [share(CONSUMER, 'ReadOnly', { dbUser })] : [] })] };
    return app(OWNER, spec, annotations);
  };
  const consumer = app(CONSUMER, {
    ...consumerSpec(),
    rds: { consumes: [ref(`${OWNER}/main`)] },
    alarms: { enabled: true, snsTopicRef: ref(`${OWNER}/issued`) },
  });
  const member = app(CROWD[0]!, {
    sqs: { resources: [{ name: 'feed', subscribesTo: [ref(`${OWNER}/t000`)] }] },
    alarms: { enabled: true, snsTopicRef: ref(`${OWNER}/t000`) },
  });
  const converged = once(() => {
    const idle = CROWD.slice(1).map((id) => app(id));
    const world = settled([SUBNETS, upstream, ...idle, member, consumer, owner('ReadWrite')], {
      flavour,
      reader: true,
    });
    const arns = Object.fromEntries(
      ['sqs/jobs', 'sns/issued', 's3/files', 'rds/main'].map((id) => [id, arnOf(world, OWNER, id)]),
    );
    return { arns, snapshot: world.pause(CONSUMER).settle().snapshot() };
  });
  async function start(version: '2.3' | '2.4', size?: Buffer, givesUpAbove?: number) {
    const crossplane = await crossplaneFor(converged().snapshot, { version, givesUpAbove });
    await crossplane.reconcile(OWNER);
    for (const id of size ? [CONSUMER, UPSTREAM, ...CROWD] : []) crossplane.bulk.set(id, size!);
    return { ...crossplane, arns: converged().arns };
  }

  it.each(['2.3', '2.4'] as const)(
    'downgrades and revokes on Crossplane %s, while each holds the largest object and cannot all be sent',
    async (version) => {
      const { world, reconcile, calls, arns } = await start(version, NUMBERS, 64 * MIB);
      const [policies, connection] = [policiesIn(world), world.composed(OWNER).configmap!.data];
      expect(subscribers(world)).toHaveLength(3);
      expect(world.cloud.get(arns['sns/issued']!)!.policy).toContain(':alarm:');
      expect((await reconcile(OWNER)) === undefined).toBe(true);

      world.apply(owner('ReadOnly'));
      await reconcile(OWNER);
      expect(await allowedCalls(world, CONSUMER, arns['sqs/jobs']!)).toEqual(callsAt('sqs', 'ReadOnly'));
      expect([subscribers(world).length, appsAdmittedTo(world, arns['rds/main']!)]).toEqual([3, [CONSUMER, OWNER]]);

      world.apply(owner());
      await reconcile(OWNER);
      expect(Math.max(...calls.map(({ bytes }) => bytes))).toBeLessThan(MIB);
      for (const id of ['sqs/jobs', 'sns/issued', 's3/files'])
        expect(await allowedCalls(world, CONSUMER, arns[id]!)).toEqual([]);
      expect([subscribers(world).length, appsAdmittedTo(world, arns['rds/main']!)]).toEqual([2, [OWNER]]);
      expect(world.cloud.get(arns['sns/issued']!)!.policy).not.toContain(':alarm:');

      // Nothing else has changed: what the other grantees have, and what the owner itself was granted.
      const untouched = Object.entries(policies).filter(
        ([, policy]) => !/analytics[-/]reporter/.test(JSON.stringify(policy)),
      );
      expect(untouched).not.toEqual([]);
      expect(policiesIn(world)).toMatchObject(Object.fromEntries(untouched));
      expect(world.cloud.get(arns['sqs/jobs']!)!.policy).toContain('upstream-source-issued');
      expect(world.composed(OWNER).configmap!.data).toEqual(connection);
    },
  );

  it('closes the network when it changes a dbUser, and everything in a teardown', async () => {
    const { world, reconcile, arns } = await start('2.4', NUMBERS, 64 * MIB);
    world.apply(owner('ReadWrite', 'reader'));
    await reconcile(OWNER);
    expect(appsAdmittedTo(world, arns['rds/main']!)).toEqual([OWNER]);
    world.apply(owner('ReadWrite', 'reader', TEARDOWN));
    await reconcile(OWNER);
    expect(JSON.stringify(world.cloud.all('Topic'))).not.toMatch(/crowd\/|analytics\//);
    for (const id of ['sqs/jobs', 'sns/issued', 's3/files'])
      expect(await allowedCalls(world, CONSUMER, arns[id]!)).toEqual([]);
  });

  it('revokes in the same way while the entries that list them are not valid', async () => {
    const mistyped = (access?: string) => {
      const edited: any = owner(access);
      for (const entry of edited.spec.sns.resources) entry.adopt = 'yes';
      return edited;
    };
    const { world, reconcile, bulk, calls, arns } = await start('2.4', undefined, 64 * MIB);
    world.apply(mistyped('ReadWrite'));
    await reconcile(OWNER);
    for (const id of CROWD) bulk.set(id, NUMBERS);
    world.apply(mistyped());
    await reconcile(OWNER);
    expect(Math.max(...calls.map(({ bytes }) => bytes))).toBeLessThan(MIB);
    expect(await allowedCalls(world, CONSUMER, arns['sns/issued']!)).toEqual([]);
    expect(subscribers(world)).toHaveLength(2);
  });

  it('keeps the network open to a healthy consumer whose dbUser it changes', async () => {
    const { world, reconcile, arns } = await start('2.4');
    world.pause(CONSUMER, false).reconcileApp(CONSUMER);
    world.apply(owner('ReadWrite', 'reader'));
    await reconcile(OWNER);
    expect(appsAdmittedTo(world, arns['rds/main']!)).toEqual([CONSUMER, OWNER]);
  });

  it('writes the policy after a reconcile that stored the record and then broke off', async () => {
    const { world, reconcile, arns } = await start('2.4', NUMBERS, 64 * MIB);
    world.apply(owner('ReadOnly')).reconcileApp(OWNER, { applyOnly: (key) => !key.includes(':') });
    await reconcile(OWNER);
    expect(await allowedCalls(world, CONSUMER, arns['sqs/jobs']!)).toEqual(callsAt('sqs', 'ReadOnly'));
  });

  it('goes back to reading them after a revocation, and leaves Crossplane none of them to send unasked', async () => {
    const { world, reconcile, remembered, calls } = await start('2.4');
    world.apply(owner(), app(CROWD[0]!, {}));
    await reconcile(OWNER);
    expect(subscribers(world)).toHaveLength(2);
    const response = await reconcile(OWNER);
    expect(subscribers(world)).toHaveLength(1);
    expect(Object.keys(remembered.get(OWNER)!).filter((key) => /AppDependencies|^grantee:/.test(key))).toEqual([]);
    expect(response!.context ?? {}).toEqual({});

    // The response that was passed on is the one that the function gives directly, and its Secret did not travel.
    const direct = world.reconcileApp(OWNER)!.response;
    const last = await reconcile(OWNER);
    const resources = (desired) =>
      Object.entries<any>(desired)
        .map(([key, { resource }]) => [key, resource])
        .sort();
    expect(resources(last!.desired!.resources)).toEqual(JSON.parse(JSON.stringify(resources(direct.desired))));
    const packed = calls.at(-2)!.response.context!['deps.cloudctl.io/response'];
    expect(inflateRawSync(Buffer.from(packed, 'base64')).toString()).not.toContain(
      Object.values<string>(world.composed(OWNER).secret!.data as any).sort((a, b) => b.length - a.length)[0],
    );
  });

  // Slow, and reading a request is the same in both flavours.
  if (flavour === 'namespaced')
    it('reads a request of 300 MiB, keeps what is in effect, and names the largest apps', async () => {
      const { world, reconcile, calls } = await start('2.4', TEXT);
      const policies = policiesIn(world);
      await reconcile(OWNER);
      expect(Math.max(...calls.map(({ bytes }) => bytes))).toBeGreaterThan(300 * MIB);
      expect([policiesIn(world), subscribers(world).length, world.composite(OWNER)!.status]).toMatchObject([
        policies,
        3,
        { phase: 'Ready' },
      ]);
      expect(condition(world, OWNER, 'SharedWithReferencesValid').message).toContain(`${CONSUMER} is too large`);
      expect(condition(world, OWNER, 'ConsumeReferencesValid').message).toContain(`${UPSTREAM} is too large`);
    });
});

it('closes the network without reading them when many grantees get another dbUser at once', () => {
  const CLIENTS = many(FEW_APPS + 1, (n) => `analytics/c${n}`);
  const db = (dbUser) =>
    app(OWNER, {
      rds: { resources: [database({ sharedWith: CLIENTS.map((id) => share(id, 'ReadOnly', { dbUser })) })] },
    });
  const clients = CLIENTS.map((id) => app(id, { rds: { consumes: [ref(`${OWNER}/main`)] } }));
  const world = settled([SUBNETS, db('writer'), ...clients], { prefetch: false });
  const admitted = () => appsAdmittedTo(world, arnOf(world, OWNER, 'rds/main'));
  expect(admitted()).toEqual([...CLIENTS, OWNER]);
  reconcileOnce(world.pause(CLIENTS[0]!).apply(db('reader')), OWNER);
  expect(admitted()).toEqual([OWNER]);
  world.settle();
  expect(admitted()).toEqual([...CLIENTS.slice(1), OWNER]);
});

describe(`an app that names ${FEW_APPS} apps or fewer`, () => {
  it('keeps what large owners granted it, follows their revocations, and revokes its own grantee', async () => {
    const OWNERS = many(FEW_APPS - 1, (n) => `large/o${n}`);
    const owner = (id, ...ids) =>
      app(id, { sqs: { resources: [{ name: 'jobs', sharedWith: ids.map((one) => share(one)) }] } });
    const middle = (...ids) => {
      const { spec, ...rest } = owner(OWNER, ...ids) as any;
      return { ...rest, spec: { sqs: { ...spec.sqs, consumes: OWNERS.map((id) => ref(`${id}/jobs`)) } } };
    };
    const consumer = app(CONSUMER, { sqs: { consumes: [ref(`${OWNER}/jobs`)] } });
    const first = settled([...OWNERS.map((id) => owner(id, OWNER)), middle(CONSUMER), consumer]);
    const [mine, ...theirs] = [OWNER, ...OWNERS].map((id) => arnOf(first, id, 'sqs/jobs'));
    const { world, reconcile, bulk, calls } = await crossplaneFor(first.snapshot(), { version: '2.4' });
    await reconcile(OWNER);
    for (const id of OWNERS) bulk.set(id, NUMBERS);

    world.pause(CONSUMER).apply(middle(), owner(OWNERS[0]!)).reconcileApp(OWNERS[0]!);
    await reconcile(OWNER);
    expect(calls[0]!.bytes).toBeGreaterThan(70 * MIB);
    expect(await allowedCalls(world, CONSUMER, mine!)).toEqual([]);
    const role = JSON.stringify(world.composed(OWNER)['iam/role:RolePolicy']!.spec);
    expect(theirs.filter((arn) => role.includes(arn))).toEqual(theirs.slice(1));
    expect(condition(world, OWNER, 'IAMReady')).toMatchObject({
      reason: 'AppTooLarge',
      message: expect.stringContaining(`${OWNERS[0]} is too large`),
    });
  });
});

it("requires no more of its grantees' queues than it can subscribe", () => {
  const GRANTEES = many(11, (n) => `flood/g${n}`);
  const queues = many(50, (n) => ({ name: `q${n}`, subscribesTo: [ref(`${OWNER}/issued`)] }));
  const world = settled([
    app(OWNER, { sns: { resources: [{ name: 'issued', sharedWith: GRANTEES.map((id) => share(id)) }] } }),
    ...GRANTEES.map((id) => app(id, { sqs: { resources: queues } }, PAUSED)),
  ]);
  const required = Object.values(world.lastCall(OWNER)!.response.requirements);
  expect(required.filter(({ kind }) => kind === 'Queue')).toHaveLength(MAX_SUBSCRIPTIONS);
});
