// Grants between apps in two accounts. histories.test.ts has the random ones.

import { describe, expect, it } from 'vitest';
import { parseSettings } from '../../function/api/settings.ts';
import { boundaryFor } from '../../function/cli/boundary.ts';
import { ENTRIES, INSTANCE } from '../services/scenes.ts';
import {
  ABROAD,
  ACCOUNT,
  abroad,
  app,
  FLAVOURS,
  HOME,
  newWorld,
  reasons,
  ref,
  settings,
  share,
} from '../support/fleet.ts';
import { outsiderMay, roleOf } from '../support/iam.ts';
import { admits, allowedCalls, arnOf, callsAt, keyOf, may, subscriptionOf } from './calls.ts';
import {
  CONSUMER,
  consumer,
  consumerSpec,
  encryption,
  IDS,
  OWNER,
  owner,
  ownerSpec,
  policiesIn,
  reconcileOnce,
  SUBNETS,
  scene,
  settled,
} from './scenes.ts';

const platform = (home = [ABROAD], theirs = [ACCOUNT], more = {}, base = {}) =>
  settings({
    shareWithAccounts: home,
    namespaceOverrides: [abroad(['analytics'], { shareWithAccounts: theirs, ...more })],
    ...base,
  });
const start = scene([platform(), owner('ReadWrite'), consumer({ encryption })]);
const ends = (world) => [arnOf(world, OWNER, IDS.sns), arnOf(world, CONSUMER, 'sqs/feed')] as const;
const callsOf = (world, who = CONSUMER) =>
  Promise.all(Object.values(IDS).map((id) => allowedCalls(world, who, arnOf(world, OWNER, id))));
const NO_CALLS = [[], [], [], []];
const via = (service) => ({ 'kms:ViaService': `${service}.eu-central-1.amazonaws.com` });

describe('a grant to an app in another account', () => {
  it.each(['ReadOnly', 'WriteOnly', 'ReadWrite'])('allows exactly the calls of %s, keys included', async (level) => {
    const world = start().apply(owner(level)).settle();
    const wanted = Object.keys(IDS).map((type) =>
      type === 'dynamodb' && level === 'WriteOnly' ? [] : callsAt(type, level),
    );
    expect(await callsOf(world)).toEqual(wanted);
  });

  it.each(FLAVOURS)("is subscribed from the queue's account, for that queue alone (%s)", async (flavour) => {
    const world = newWorld({ flavour, prefetch: true }, platform());
    const failures = new Set<string>();
    world.onStep = () => {
      for (const { failure } of world.provider.memories.values()) if (failure) failures.add(failure);
    };
    world.apply(owner('ReadOnly'), consumer({ encryption })).settle();
    const [topic, feed] = ends(world);
    expect([reasons(world, OWNER), reasons(world, CONSUMER), await admits(world, feed, topic)]).toEqual([[], [], true]);
    expect(subscriptionOf(world, topic, feed)).toMatchObject({ ownerId: ABROAD, pendingConfirmation: false });
    expect([...failures], 'writes that AWS refused on the way').toEqual([]);
    const subscribes = (account, endpoint) =>
      outsiderMay(world, `arn:aws:iam::${account}:role/any`, 'sns:Subscribe', topic, {
        'sns:Endpoint': endpoint,
        'sns:Protocol': 'sqs',
      });
    const asked = [subscribes(ABROAD, feed), subscribes(ABROAD, `${feed}2`), subscribes('999988887777', feed)];
    expect(await Promise.all(asked)).toEqual([true, false, false]);
  });

  it('gives the keys that work from that account', () => {
    const secret = { secretsmanager: { resources: [{ name: 'it', encryption, sharedWith: [share(CONSUMER)] }] } };
    const reader = { secretsmanager: { consumes: [ref(`${OWNER}/it`, { as: 'it' })] } };
    const world = start()
      .apply(app(OWNER, { ...ownerSpec('ReadOnly'), ...secret }), app(CONSUMER, { ...consumerSpec(), ...reader }))
      .settle();
    expect(world.report(CONSUMER)!.connection).toMatchObject({
      DYNAMODB_BILLING_INVOICER_LEDGER_TABLE_NAME: arnOf(world, OWNER, IDS.dynamodb),
      DYNAMODB_BILLING_INVOICER_LEDGER_NAME: arnOf(world, OWNER, IDS.dynamodb),
      SECRETSMANAGER_IT_NAME: arnOf(world, OWNER, 'secretsmanager/it'),
      SQS_BILLING_INVOICER_JOBS_URL: expect.stringContaining(`/${ACCOUNT}/`),
    });
    expect(world.report(OWNER)!.connection.SECRETSMANAGER_IT_NAME).not.toContain('arn:');
  });

  it('Invariant 4: names roles by ARN, lets a key work only through its service, and believes no tag', async () => {
    const world = start();
    const key = keyOf(world, arnOf(world, OWNER, IDS.sqs))!;
    const direct = (context) => outsiderMay(world, roleOf(world, CONSUMER)!.arn, 'kms:Decrypt', key, context);
    expect([await direct(via('sqs')), await direct(via('s3')), await direct({})]).toEqual([true, false, false]);
    for (const tag of [OWNER, CONSUMER])
      expect(await callsOf(world, `arn:aws:iam::${ABROAD}:role/forger ${tag}`)).toEqual(NO_CALLS);
    // AWS would store such a principal by its id, and lose it when the role is made again.
    const principals = world.cloud
      .all()
      .flatMap(({ policy }) => (policy ? JSON.parse(policy).Statement : []))
      .flatMap(({ Principal }) => Principal?.AWS ?? []);
    expect(principals).toContain(`arn:aws:iam::${ABROAD}:root`);
    expect(principals.filter((arn) => arn.includes(':role/'))).toEqual([]);
  });

  it('survives its role being deleted and made again, while the owner is paused', async () => {
    const world = start().pause(OWNER);
    world.cloud.destroy(roleOf(world, CONSUMER)!.arn);
    expect(await callsOf(world.converge())).toEqual(Object.keys(IDS).map((type) => callsAt(type, 'ReadWrite')));
  });

  it('names a role by the path that it was made with', async () => {
    const world = start().apply(platform([ABROAD], [ACCOUNT], { rolePath: '/later/' }));
    world
      .apply(
        app(CONSUMER, { ...consumerSpec({ encryption }), workloads: [{ name: 'web', access: { '*': 'ReadOnly' } }] }),
      )
      .settle();
    const queue = arnOf(world, OWNER, IDS.sqs);
    expect([roleOf(world, `${CONSUMER}#web`)!.arn.includes('/later/'), world.isReady(CONSUMER)]).toEqual([true, true]);
    expect(await allowedCalls(world, CONSUMER, queue)).toEqual(callsAt('sqs', 'ReadWrite'));
    expect(await allowedCalls(world, `${CONSUMER}#web`, queue)).toEqual(callsAt('sqs', 'ReadOnly'));
  });

  it('names no role of an app that does not consume the resource', async () => {
    const world = start()
      .apply(app(CONSUMER, { sqs: { resources: [{ name: 'feed', encryption }] } }))
      .settle();
    expect(await callsOf(world, `${roleOf(world, CONSUMER)!.arn} ${CONSUMER}`)).toEqual(NO_CALLS);
  });

  it('lets its alarms notify an encrypted topic', async () => {
    const alarms = { enabled: true, snsTopicRef: ref(`${OWNER}/issued`) };
    const world = start()
      .apply(app(CONSUMER, { ...consumerSpec({ encryption }), alarms }))
      .settle();
    const [{ arn, accountId }] = world.cloud.all('MetricAlarm');
    expect([accountId, reasons(world, CONSUMER), await admits(world, ends(world)[0], arn)]).toEqual([ABROAD, [], true]);
  });

  it('keeps the reader on a bucket that moves to another key, and on the key that it had', async () => {
    const world = start();
    const bucket = arnOf(world, OWNER, IDS.s3);
    const old = keyOf(world, bucket)!;
    const spec: any = { ...ownerSpec('ReadWrite'), kms: { resources: [{ name: 'new' }] } };
    spec.s3.resources[0].encryption = { kmsKeyRef: 'new' };
    world.apply(app(OWNER, spec)).settle().elapse(600, 60);
    expect([keyOf(world, bucket) === old, reasons(world, OWNER)]).toEqual([false, []]);
    expect(await allowedCalls(world, CONSUMER, bucket)).toEqual(callsAt('s3', 'ReadWrite'));
    const onOld = (action) => may(world, CONSUMER, action, old, via('s3'));
    expect([await onOld('kms:Decrypt'), await onOld('kms:GenerateDataKey')]).toEqual([true, false]);
  });
});

describe('Invariant 5: the owner alone ends a grant across accounts', () => {
  const invalid = (spec) => {
    for (const { resources } of Object.values<any>(spec)) resources[0].deletionPolicy = 'Never';
    return app(OWNER, spec);
  };
  const unreadable = app(OWNER, Object.fromEntries(Object.keys(IDS).map((type) => [type, { resources: 'none' }])));

  it.each([
    ['the grant is removed', [owner()]],
    ['its settings drop the account', [platform([])]],
    ["the grantee's settings drop the account", [platform([ABROAD], [])]],
    ['the grant is removed from an invalid entry', [invalid(ownerSpec())]],
    ['its settings drop the account of an invalid entry', [invalid(ownerSpec('ReadWrite')), platform([])]],
    ['its settings drop the account of a section that cannot be read', [unreadable, platform([])]],
  ])('when %s, though the consumer is paused', async (_, edits) => {
    const world = start().pause(CONSUMER);
    const [arns, [topic, feed]] = [Object.values(IDS).map((id) => arnOf(world, OWNER, id)), ends(world)];
    reconcileOnce(world.apply(...edits), OWNER);
    expect(await Promise.all(arns.map((arn) => allowedCalls(world, CONSUMER, arn)))).toEqual(NO_CALLS);
    expect(subscriptionOf(world, topic, feed)).toBeUndefined();
    expect(JSON.stringify(policiesIn(world.settle())[topic])).not.toContain(ABROAD);
  });

  it.each([
    ["the owner's entries are invalid", invalid(ownerSpec('ReadWrite'))],
    ["the owner's sections cannot be read", unreadable],
  ])('and nothing ends when %s', (_, edit) => {
    const world = start().apply(edit).settle();
    expect(reasons(world, OWNER)).toEqual(['InvalidSpec']);
    expect(world.cloud.log.map(({ action, arn }) => `${action} ${arn}`)).toEqual([]);
  });

  it("and only the consumer's role changes when its section cannot be read", () => {
    const world = start()
      .apply(app(CONSUMER, { ...consumerSpec(), sqs: 'none' }))
      .settle();
    expect(reasons(world, CONSUMER)).toEqual(['InvalidSpec']);
    // The consumer's own role drops what that section consumed.
    const others = world.cloud.log.filter(({ arn }) => arn !== roleOf(world, CONSUMER)!.arn);
    expect(others.map(({ action, arn }) => `${action} ${arn}`)).toEqual([]);
  });
});

describe('what cannot cross says why, on both sides', () => {
  const messages = (world) =>
    [OWNER, CONSUMER].map(
      (id) => world.report(id).problems.find(({ reason }) => reason === 'CrossAccountGrant')?.message,
    );
  const pair = (type, entry) => [
    app(OWNER, { [type]: { resources: [{ name: 'it', ...entry, sharedWith: [share(CONSUMER, 'ReadWrite')] }] } }),
    app(CONSUMER, { [type]: { consumes: [ref(`${OWNER}/it`)] } }),
  ];

  it.each([
    [
      'a setting that one side lacks',
      'sqs',
      {},
      platform([ABROAD], []),
      `shareWithAccounts: ${ACCOUNT} for the grantee`,
    ],
    ['a secret with no key of its own', 'secretsmanager', {}, platform(), 'encryption.enabled: true'],
    ['a database', 'rds', INSTANCE, platform(), 'allowFrom'],
    ['a cache', 'elasticache', ENTRIES.elasticache, platform(), 'allowFrom'],
  ])('%s', (_, type, entry, given, remedy) => {
    const world = settled([given, SUBNETS, ...pair(type, entry)]);
    expect(messages(world)).toEqual([expect.stringContaining(remedy), expect.stringContaining(remedy)]);
    expect([world.report(CONSUMER)!.access, world.isReady(OWNER)]).toEqual([[], true]);
  });

  it("an adopted queue under AWS's key, until it has its own", async () => {
    const world = newWorld({ prefetch: true }, platform([ABROAD], [ACCOUNT], {}, { externalNames: ['old'] }));
    world.provider.seed('sqs/Queue', { ...HOME, forProvider: { name: 'old', kmsMasterKeyId: 'alias/aws/sqs' } });
    const adopted = { externalName: 'old', adopt: true };
    expect(messages(world.apply(...pair('sqs', adopted)).settle())[1]).toContain('encryption.enabled: true');
    world
      .apply(...pair('sqs', { ...adopted, encryption }))
      .settle()
      .elapse(300, 60);
    expect(await allowedCalls(world, CONSUMER, arnOf(world, OWNER, 'sqs/it'))).toEqual(callsAt('sqs', 'ReadWrite'));
  });

  it("a subscription from a namespace with a ProviderConfig, which the owner's namespace cannot use", () => {
    const world = settled([
      platform([ABROAD], [ACCOUNT], { providerConfigKind: 'ProviderConfig' }),
      owner('ReadOnly'),
      consumer(),
    ]);
    expect([messages(world)[1], world.cloud.all('TopicSubscription')]).toEqual([
      expect.stringContaining('ClusterProviderConfig'),
      [],
    ]);
  });
});

it('the boundary reaches another account only where the settings do, and only for what can cross', () => {
  const text = (given) => JSON.stringify(boundaryFor((parseSettings(given.data) as any).settings, ABROAD));
  expect(text(platform([ABROAD], []))).not.toContain(ACCOUNT);
  const services = [...text(platform()).matchAll(new RegExp(`arn:aws:([\\w-]+):\\*:${ACCOUNT}`, 'g'))].map(
    ([, name]) => name,
  );
  expect([...new Set(services)].sort()).toEqual(['dynamodb', 'kms', 'secretsmanager', 'sns', 'sqs']);
  expect(text(platform())).toContain(`"s3:ResourceAccount":["${ABROAD}","${ACCOUNT}"]`);
});
