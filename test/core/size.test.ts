import { describe, expect, it, vi } from 'vitest';
import { largestApp } from '../../bench/apps.ts';
import { MAX_BYTES, MAX_RETAINED } from '../../function/reconcile/size.ts';
import { MAX_RESPONSE_BYTES } from '../../function/server/wire/response.ts';
import { database, reconcileOnce } from '../access/scenes.ts';
import { app, converge, FLAVOURS, newWorld, reasons, ref, share, subnetGroupGrant } from '../support/fleet.ts';
import {
  BIG,
  buckets,
  filter,
  LARGE_APPS,
  longApp,
  many,
  responseBytes,
  SETTINGS,
  stacks,
  subscriber,
  tags,
} from './large-apps.ts';

/** The estimate of the latest call. With `off`, nothing is refused, as in a release that exempted apps of few entries. */
const guard = vi.hoisted(() => ({ off: false, estimate: 0 }));
vi.mock('../../function/reconcile/size.ts', async (original) => {
  const size = await original<typeof import('../../function/reconcile/size.ts')>();
  const fitResponse: typeof size.fitResponse = (context, ...rest) => {
    guard.estimate = size.estimateBytes(context, ...rest);
    return guard.off ? { sharing: context.sharing, refusal: undefined } : size.fitResponse(context, ...rest);
  };
  return { ...size, fitResponse };
});

const [NAMESPACE, NAME] = ['n'.repeat(63), 'a'.repeat(63)];
const ID = `${NAMESPACE}/${NAME}`;

describe('an app that is too large', () => {
  it('is refused by name before anything is made', () => {
    const sharedWith = many(20, (n) => share(`${'g'.repeat(60)}${n}/${'h'.repeat(63)}`));
    const entries = (more) => ({
      resources: many(50, (n) => ({
        name: `${'e'.repeat(60)}${n}`,
        encryption: { enabled: true },
        sharedWith,
        ...more,
      })),
    });
    const spec = {
      sqs: entries({ dlq: true }),
      sns: entries({}),
      s3: entries({}),
      dynamodb: entries({ partitionKey: 'id' }),
      alarms: { enabled: true },
    };
    const world = newWorld({ prefetch: true }).apply(app(ID, spec)).settle();
    expect(world.app(ID)!.status).toMatchObject({ phase: 'Failing', reason: 'AppTooLarge' });
    expect([world.composed(ID), world.cloud.log]).toEqual([{}, []]);
    expect(JSON.stringify(world.composite(ID)).length).toBeLessThan(1.5 * 2 ** 20);
  });
});

it('accepts the most entries of each kind that release 0.1.0 had, as that release did', () => {
  const world = newWorld({ prefetch: true }).apply(...largestApp(50));
  const [id] = world.appIds();
  world.reconcileApp(id);
  expect(reasons(world, id)).not.toContain('AppTooLarge');
  expect(Object.keys(world.composed(id)).length).toBeGreaterThan(200);
});

it('counts what each workload repeats, and a running app that grows past the limit keeps what it has', () => {
  const workloads = many(50, (n) => ({ name: `w${n}` }));
  const env = (count) => Object.fromEntries(many(count, (n) => [`V${n}`, 'あ'.repeat(1300)]));
  const world = newWorld({ prefetch: true })
    .apply(app(ID, { workloads, env: env(1) }))
    .settle();
  const before = responseBytes(world.lastCall(ID)!.response);
  world.apply(app(ID, { workloads, env: env(100) })).settle();
  expect(world.app(ID)!.status).toMatchObject({ reason: 'AppTooLarge' });
  expect(responseBytes(world.lastCall(ID)!.response) / before).toBeCloseTo(1, 1);
});

describe.each(FLAVOURS)('the estimate (%s)', (flavour) => {
  it.each(Object.entries(LARGE_APPS))('is above every response of an app with %s', (_, objects) => {
    const id = `${objects[0]!.metadata.namespace}/${objects[0]!.metadata.name}`;
    const ratios: number[] = [];
    const onCall = ({ response }, caller) => {
      if (caller === id && response.composite) ratios.push(responseBytes(response) / guard.estimate);
    };
    const world = newWorld({ flavour, prefetch: true, onCall }, SETTINGS)
      .apply(...objects)
      .settle();
    expect(world.app(id)!.status).toMatchObject({ phase: 'Ready', message: '' });
    expect(ratios).not.toEqual([]);
    expect(Math.max(...ratios)).toBeLessThan(1);
  });
});

describe('Invariant 5: an owner of few entries with a large response', () => {
  const [FLOOD, OTHER] = [longApp('flood'), 'shop/other'];
  const topics = ['t0', 't1', 't2'];
  const owner = (bucketCount: number, ...ids: string[]) =>
    app(BIG, {
      tags: tags('あ'),
      cloudformation: stacks(10, 'x', 20),
      s3: buckets(bucketCount),
      sns: { resources: topics.map((name) => ({ name, sharedWith: ids.map((id) => share(id)) })) },
    });
  const other = app(OTHER, { sqs: { resources: [{ name: 'q', subscribesTo: [ref(`${BIG}/t0`)] }] } });
  const flood = subscriber(FLOOD, 50, topics, filter());
  const subscribed = (world, id) =>
    Object.keys(world.composed(BIG)).filter((key) => key.includes(`:TopicSubscription:${id}/`)).length;
  const noRoom = (world) => world.report(BIG).problems.find(({ message }) => message.includes('no room for'));
  function start(...objects) {
    const sizes: number[] = [];
    const onCall = ({ response }, caller) => caller === BIG && sizes.push(responseBytes(response));
    return {
      sizes,
      world: newWorld({ prefetch: true, onCall }, SETTINGS)
        .apply(...objects)
        .settle(),
    };
  }

  it('is refused before anything is made, however few its entries', () => {
    const { world } = start(owner(24));
    expect(world.app(BIG)!.status).toMatchObject({ reason: 'AppTooLarge' });
    expect([world.composed(BIG), world.cloud.log]).toEqual([{}, []]);
  });

  it("at 3.6 MiB lets a grantee's 150 subscriptions wait, and revokes", () => {
    guard.off = true;
    const { world, sizes } = start(owner(24, FLOOD, OTHER), other);
    guard.off = false;
    expect(sizes.at(-1)).toBeGreaterThan(3.6 * 2 ** 20);
    expect(Object.keys(world.composed(BIG)).filter((key) => !key.includes(':')).length).toBeLessThanOrEqual(40);

    world.apply(flood).settle();
    expect([subscribed(world, FLOOD), subscribed(world, OTHER)]).toEqual([0, 1]);
    expect(noRoom(world).message).toContain(FLOOD);
    reconcileOnce(world.apply(owner(24, FLOOD)), BIG);
    expect(world.cloud.all('TopicSubscription')).toEqual([]);
    expect(JSON.stringify(world.cloud.all('Topic'))).not.toContain(OTHER);
    expect(Math.max(...sizes)).toBeLessThan(MAX_RESPONSE_BYTES);
  });

  it('takes no more subscriptions than its own object has room for in etcd', () => {
    const { spec, ...rest } = owner(0, FLOOD) as any;
    const { world } = start({ ...rest, spec: { sns: spec.sns, cloudformation: stacks(10, 'x', 21) } });
    world.apply(subscriber(FLOOD, 50, topics)).settle();
    expect([subscribed(world, FLOOD) > 0, subscribed(world, FLOOD) < 150]).toEqual([true, true]);
    expect(JSON.stringify(world.composite(BIG)).length).toBeLessThan(1.41 * 2 ** 20);
    expect(noRoom(world).message).toContain(FLOOD);
  });

  it("lets a grantee's new ingress rule and alarms wait too", () => {
    const full = owner(24, OTHER) as any;
    full.spec.rds = { resources: [database({ sharedWith: [share(OTHER)] })] };
    guard.off = true;
    const { world } = start(full, subnetGroupGrant('private', [full.metadata.namespace]));
    guard.off = false;
    const alarms = { enabled: true, snsTopicRef: ref(`${BIG}/t0`) };
    world
      .apply(app(OTHER, { sqs: { resources: [{ name: 'q' }] }, rds: { consumes: [ref(`${BIG}/main`)] }, alarms }))
      .settle();
    expect(noRoom(world).message).toMatch(/no room for 2 more .* shop\/other on rds\/main first/);
    expect(JSON.stringify(world.composed(BIG))).not.toMatch(/IngressRule:shop|:alarm:/);
  });

  it('takes as many subscriptions as it has room for, stays Ready, and takes more when it has shrunk', () => {
    const roomy = (...ids) => {
      const { spec, ...rest } = owner(24, ...ids) as any;
      return { ...rest, spec: { ...spec, cloudformation: stacks(3, 'x', ids.length > 1 ? 10 : 1) } };
    };
    const { world, sizes } = start(roomy(FLOOD, OTHER), other);
    world.apply(subscriber(FLOOD, 49, topics, filter())).settle();
    const taken = subscribed(world, FLOOD);
    expect([taken > 0, taken < 147, subscribed(world, OTHER), world.isReady(BIG)]).toEqual([true, true, 1, true]);
    expect(noRoom(world)).toMatchObject({ reason: 'AppTooLarge', message: expect.stringContaining(FLOOD) });

    world.apply(roomy(FLOOD)).settle();
    expect([subscribed(world, FLOOD) > taken + 1, subscribed(world, OTHER)]).toEqual([true, 0]);
    expect(Math.max(...sizes)).toBeLessThan(MAX_BYTES);
  });
});

describe('retained resources', () => {
  it(`above ${MAX_RETAINED} stop the app from growing, until some are released`, () => {
    const topics = (batch, annotations?) =>
      app('shop/cart', { sns: { resources: many(50, (n) => ({ name: `${batch}${n}` })) } }, annotations);
    const world = converge([], { prefetch: true });
    for (const batch of 'abcdef') world.apply(topics(batch)).settle();
    expect([reasons(world, 'shop/cart'), world.cloud.all('Topic').length]).toEqual([['AppTooLarge'], 250]);
    world.apply(topics('f', { 'cloudctl.io/release': many(50, (n) => `sns/a${n}`).join() })).settle();
    expect([world.isReady('shop/cart'), world.cloud.all('Topic').length]).toEqual([true, 300]);
  });
});
