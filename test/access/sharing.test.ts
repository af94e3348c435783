import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { loadSources } from '../../function/manifests/files.ts';
import { readManifests } from '../../function/manifests/read.ts';
import { conditionOf } from '../../function/preview/conditions.ts';
import { bucketCalls } from '../conformance/fixtures/s3.ts';
import { ACCOUNT, abroad, app, FLAVOURS, newWorld, reasons, ref, settings, share } from '../support/fleet.ts';
import { typeKeys } from '../support/keys.ts';
import { SAMPLES_DIR } from '../support/samples.ts';
import { admits, allowedCalls, arnOf, callsAt, subscriptionOf } from './calls.ts';
import { CONSUMER, consumer, IDS, OWNER, owner, policiesIn, problemsOf, scene, settled } from './scenes.ts';

describe('the samples that share', () => {
  // Each app comes before and after each other one at least once.
  const ORDERS = { namespaced: ['01234', '43210'], claim: ['40312', '21304'] };

  it.each(FLAVOURS)('converge to the same policies in any order of applying (%s)', async (flavour) => {
    const read = readManifests(await loadSources([SAMPLES_DIR]));
    const apps = ['invoicer', 'paging', 'transcoder', 'leaderboard', 'reporter'].map((name) => {
      const { object } = read.apps.find(({ object }) => object.metadata.name === name)!;
      const { rds: _, ...spec } = object.spec as any;
      return { ...object, spec };
    });
    const outcomes = ORDERS[flavour].map((order) => {
      const world = newWorld({ flavour, prefetch: true }, read.settings!.object as any);
      world.apply(...read.objects.map(({ object }) => object as any));
      for (const index of order) world.apply(apps[index]).settle();
      expect(world.appIds().filter((id) => world.isReady(id))).toHaveLength(5);
      return world;
    });
    expect(policiesIn(outcomes[1])).toEqual(policiesIn(outcomes[0]));

    const [world] = outcomes;
    for (const [id, resource, level] of [
      [OWNER, 'sqs/jobs', 'ReadWrite'],
      [OWNER, 'sns/invoice-issued', 'ReadOnly'],
      ['media/transcoder', 's3/masters', 'ReadOnly'],
      ['games/leaderboard', 'dynamodb/scores', 'ReadOnly'],
    ]) {
      expect(await allowedCalls(world, CONSUMER, arnOf(world, id, resource))).toEqual(
        callsAt(resource.split('/')[0], level),
      );
    }
  });
});

it.each(FLAVOURS)('two apps consume from each other (%s)', async (flavour) => {
  const side = (id, other) =>
    app(id, {
      sqs: {
        resources: [{ name: 'inbox', sharedWith: [share(other, 'WriteOnly')], subscribesTo: [ref(`${other}/news`)] }],
        consumes: [ref(`${other}/inbox`)],
      },
      sns: { resources: [{ name: 'news', sharedWith: [share(other)] }] },
    });
  const pairs = [
    ['a/ping', 'b/pong'],
    ['b/pong', 'a/ping'],
  ];
  const world = settled(
    pairs.map(([id, other]) => side(id, other)),
    { flavour, prefetch: false },
  );
  for (const [id, other] of pairs) {
    expect(world.isReady(id)).toBe(true);
    expect(await allowedCalls(world, id, arnOf(world, other, 'sqs/inbox'))).toEqual(callsAt('sqs', 'WriteOnly'));
    expect(subscriptionOf(world, arnOf(world, other, 'sns/news'), arnOf(world, id, 'sqs/inbox'))).toBeDefined();
  }
});

describe('a grant', () => {
  const start = scene([owner('ReadWrite'), consumer()]);

  it('gives ConfigMap keys that name the owner, and takes them away with the access', () => {
    const world = start();
    const keys = () => Object.keys(typeKeys(world.composed(CONSUMER).configmap.data as object)).sort();
    expect(keys()).toEqual([
      'DYNAMODB_BILLING_INVOICER_LEDGER_TABLE_NAME',
      'S3_BILLING_INVOICER_FILES_BUCKET',
      'SNS_BILLING_INVOICER_ISSUED_ARN',
      'SQS_BILLING_INVOICER_JOBS_URL',
      'SQS_FEED_URL',
    ]);
    world.apply(owner()).settle();
    expect(keys()).toEqual(['SQS_FEED_URL']);
    expect(JSON.stringify(world.composed(CONSUMER).configmap.data)).not.toContain('BILLING');
    expect(reasons(world, CONSUMER)).toEqual(['ConsumeNotAuthorized']);
  });

  it('gives nothing to an app that does not ask for it', async () => {
    const world = start()
      .apply(app(CONSUMER, { sqs: { resources: [{ name: 'feed' }] } }))
      .settle();
    for (const id of Object.values(IDS))
      expect(await allowedCalls(world, CONSUMER, arnOf(world, OWNER, id))).toEqual([]);
    expect(world.cloud.all('TopicSubscription')).toEqual([]);
  });

  it("outlasts errors of the provider, a lost status and an unreadable entry on the owner's side", () => {
    const world = start();
    const before = policiesIn(world);
    world.provider.fault = () => 'AccessDenied';
    world.poll().settle();
    world.provider.fault = undefined as any;
    world.poll().settle().loseStatus(OWNER).settle();
    const topic = { name: 'issued', fifo: 'yes', sharedWith: [share(CONSUMER, 'ReadWrite')] };
    world.apply(app(OWNER, { sqs: 'oops', sns: { resources: [topic] }, s3: [], dynamodb: 1 })).settle();
    expect(reasons(world, OWNER)).toContain('InvalidSpec');
    expect(world.cloud.log).toEqual([]);
    expect(policiesIn(world)).toEqual(before);
    expect(world.isReady(CONSUMER)).toBe(true);
  });

  it('of WriteOnly is refused for a table, and the other entries go on', () => {
    const table = { name: 't', partitionKey: 'id', sharedWith: [share(CONSUMER, 'WriteOnly')] };
    const world = settled([app(OWNER, { dynamodb: { resources: [table] }, sqs: { resources: [{ name: 'q' }] } })]);
    expect(problemsOf(world, OWNER)).toEqual([`InvalidSpec spec.dynamodb.resources[t].sharedWith[${CONSUMER}].access`]);
    expect(Object.keys(typeKeys(world.report(OWNER)!.connection))).toEqual(['SQS_Q_URL']);
  });
});

describe('a prefix', () => {
  const bucket = (access, prefix) =>
    app(OWNER, { s3: { resources: [{ name: 'files', sharedWith: [share(CONSUMER, access, { prefix })] }] } });
  const start = scene([bucket('ReadWrite', 'in/'), app(CONSUMER, { s3: { consumes: [ref(`${OWNER}/files`)] } })]);
  const under = (world, path, id = CONSUMER) => allowedCalls(world, id, arnOf(world, OWNER, IDS.s3), bucketCalls(path));

  const REGION_ONLY = ['GetBucketLocation'];

  it('confines objects and listing, but not the owner', async () => {
    const world = start();
    expect(await under(world, 'in/a')).toEqual(callsAt('s3', 'ReadWrite'));
    for (const path of ['out/a', 'inner', 'a/in/b']) expect(await under(world, path), path).toEqual(REGION_ONLY);
    const listing = { All: { actions: ['s3:ListBucket'], needs: 'read' } } as const;
    expect(await allowedCalls(world, CONSUMER, arnOf(world, OWNER, IDS.s3), listing)).toEqual([]);
    expect(await under(world, 'out/a', OWNER)).toEqual(callsAt('s3', 'Owner'));
    expect(world.report(CONSUMER)!.connection.S3_BILLING_INVOICER_FILES_PREFIX).toBe('in/');
  });

  it('is narrowed by the owner alone', async () => {
    const world = start().pause(CONSUMER).apply(bucket('WriteOnly', 'in/2026/')).settle();
    expect(await under(world, 'in/2026/a')).toEqual(callsAt('s3', 'WriteOnly'));
    expect(await under(world, 'in/a')).toEqual(REGION_ONLY);
    expect(await under(world.apply(bucket('ReadOnly', 'in/2026/')).settle(), 'in/a')).toEqual(REGION_ONLY);
  });
});

describe('a reference that does not resolve', () => {
  // YAML would read these two names as a boolean and a number.
  const ASKER = 'no/2024';
  const secret = { name: 'private-plans', sharedWith: [share('other/partner')] };
  const asker = app(ASKER, { sqs: { resources: [{ name: 'own' }], consumes: [ref(`${OWNER}/jobs`)] } });
  const ownerWith = (...entries) => app(OWNER, { sqs: { resources: [secret, ...entries] } });
  const told = (world) => conditionOf(world.composite(ASKER), 'ConsumeReferencesValid')!;
  const lines = (text) => parse(text, { version: '1.1' });
  const start = scene([asker]);

  it.each([
    ['ProducerNotFoundYet', []],
    ['ConsumedResourceNotDeclared', [ownerWith()]],
  ])('says %s, with an entry that puts it right as printed', (reason, objects) => {
    const world = start()
      .apply(...objects)
      .settle();
    const { message, ...condition } = told(world);
    expect(condition).toMatchObject({ status: 'False', reason });
    expect(Object.keys(typeKeys(world.report(ASKER)!.connection))).toEqual(['SQS_OWN_URL']);
    world.apply(ownerWith(lines(message!.split('under spec.sqs.resources: ')[1]))).settle();
    expect(world.isReady(ASKER)).toBe(true);
  });

  it('says ConsumeNotAuthorized, with the line to add, and nothing else about the owner', () => {
    const world = start()
      .apply(ownerWith({ name: 'jobs', fifo: true, sharedWith: [share('other/partner')] }))
      .settle();
    const line = 'sharedWith: [{namespace: "no", name: "2024", access: ReadOnly}]';
    expect(told(world)).toMatchObject({
      reason: 'ConsumeNotAuthorized',
      message: `spec.sqs.consumes[${OWNER}/jobs]: ${OWNER} has not granted this. Its owner must add, to spec.sqs.resources[jobs]: ${line}`,
    });
    const visible = JSON.stringify([
      world.composite(ASKER),
      world.composed(ASKER),
      world.lastCall(ASKER)!.response.results,
    ]);
    expect(visible).not.toMatch(/private-plans|partner|billing-invoicer|\.fifo/);
    world.apply(ownerWith({ name: 'jobs', fifo: true, ...lines(line) })).settle();
    expect(world.isReady(ASKER)).toBe(true);
  });

  it('is retried soon at first, and counts as misconfigured after half an hour', () => {
    const world = start();
    expect(world.lastCall(ASKER)!.response.ttlSeconds).toBe(15);
    expect(told(world.elapse(25 * 60)).reason).toBe('ProducerNotFoundYet');
    expect(world.lastCall(ASKER)!.response.ttlSeconds).toBe(60);
    expect(told(world.elapse(10 * 60)).reason).toBe('ProducerLikelyMisconfigured');
  });

  it('reaches neither a dead-letter queue nor a key of the owner, and says what a reference takes', () => {
    const consumes = [ref(`${OWNER}/jobs#dlq`), ref(`${OWNER}/jobs:QueuePolicy`), ref('billing/*/jobs')];
    const world = settled([
      ownerWith({ name: 'jobs', dlq: true, sharedWith: [share(ASKER)] }),
      app(ASKER, { sqs: { consumes } }),
    ]);
    expect(world.report(ASKER)!.access).toEqual([]);
    expect(
      world.report(ASKER)!.problems.filter(({ message }) => message.includes('not AWS names, ARNs or patterns')),
    ).toHaveLength(3);
  });
});

it('a grant to no app is reported as stale, holds nothing back, and waits for that app', () => {
  const world = settled([app(OWNER, { sqs: { resources: [{ name: 'jobs', sharedWith: [share(CONSUMER)] }] } })]);
  const condition = () => conditionOf(world.composite(OWNER), 'SharedWithReferencesValid');
  expect(condition()).toMatchObject({ status: 'False', reason: 'StaleReferencesFound' });
  expect(condition()!.message).toContain(`spec.sqs.resources[jobs].sharedWith[${CONSUMER}]`);
  expect(world.isReady(OWNER)).toBe(true);
  world.apply(app(CONSUMER, { sqs: { consumes: [ref(`${OWNER}/jobs`)] } })).settle();
  expect([condition()!.status, world.isReady(CONSUMER)]).toEqual(['True', true]);
});

describe('a grant to a namespace with settings of its own', () => {
  const { namespaces: _, ...elsewhere } = abroad([]);
  const override = (namespace, values) => settings({ namespaceOverrides: [{ namespaces: [namespace], ...values }] });

  it('works across regions, keys and subscriptions included', async () => {
    const world = settled([
      override('analytics', { region: 'us-east-1' }),
      owner('ReadWrite'),
      consumer({ encryption: { enabled: true } }),
    ]);
    expect(world.isReady(CONSUMER)).toBe(true);
    for (const [type, id] of Object.entries(IDS))
      expect(await allowedCalls(world, CONSUMER, arnOf(world, OWNER, id))).toEqual(callsAt(type, 'ReadWrite'));
    const [topic, feed] = [arnOf(world, OWNER, IDS.sns), arnOf(world, CONSUMER, 'sqs/feed')];
    expect(feed).toContain(':us-east-1:');
    expect([await admits(world, feed, topic), subscriptionOf(world, topic, feed) !== undefined]).toEqual([true, true]);
    expect(world.report(CONSUMER)!.connection.SQS_BILLING_INVOICER_JOBS_URL).toContain(
      `eu-central-1.amazonaws.com/${ACCOUNT}/`,
    );
  });

  it('is refused across accounts on both sides, and before the owner is asked for anything', () => {
    const world = settled([override('analytics', elsewhere), owner(), consumer()]);
    expect(reasons(world, CONSUMER)).toEqual(['CrossAccountGrant']);
    world.apply(owner('ReadWrite')).settle();
    expect([reasons(world, OWNER), reasons(world, CONSUMER)]).toEqual([['CrossAccountGrant'], ['CrossAccountGrant']]);
    expect(world.report(CONSUMER)!.access.map(({ name }) => name)).toEqual(['feed']);
    expect(JSON.stringify(policiesIn(world)[arnOf(world, OWNER, IDS.sqs)])).not.toContain(CONSUMER);
    expect(world.cloud.all('TopicSubscription')).toEqual([]);
  });

  const start = scene([
    owner('ReadWrite'),
    app(CONSUMER, { ...(consumer().spec as object), alarms: { enabled: true, snsTopicRef: ref(`${OWNER}/issued`) } }),
  ]);

  it.each([
    ['billing', 'account', elsewhere],
    ['analytics', 'account', elsewhere],
    ['analytics', 'region', { region: 'us-east-1' }],
  ])('loses nothing when %s is given another %s', (namespace, _, values) => {
    const world = start().apply(override(namespace, values)).settle();
    expect(reasons(world, namespace === 'billing' ? OWNER : CONSUMER)).toEqual(['RegionChanged']);
    expect(world.cloud.log.map(({ action, arn }) => `${action} ${arn}`)).toEqual([]);
  });
});
