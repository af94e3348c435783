import { describe, expect, it } from 'vitest';
import { app, entry, reasons, ref, settings, share } from '../support/fleet.ts';
import { admits, arnOf, keyOf, subscriptionOf } from './calls.ts';
import { CONSUMER, encryption, OWNER, problemsOf, scene, settled } from './scenes.ts';

const topics = (...entries) =>
  app(OWNER, { sns: { resources: entries.map((one) => ({ sharedWith: [share(CONSUMER)], ...one })) } });
const FIELD = `spec.sqs.resources[feed].subscribesTo[${OWNER}/issued]`;

describe('a subscription', () => {
  const feed = (options = {}, more = {}) =>
    app(CONSUMER, { sqs: { resources: [{ name: 'feed', subscribesTo: [ref(`${OWNER}/issued`, options)], ...more }] } });
  const start = scene([topics({ name: 'issued' }), feed()]);
  const live = (world) => subscriptionOf(world, arnOf(world, OWNER, 'sns/issued'), arnOf(world, CONSUMER, 'sqs/feed'));

  it('is made only once the queue and its shared key admit the topic, and one policy admits two topics', async () => {
    const key = { encryption: { kmsKeyRef: 'shared' } };
    const from = (...names) => names.map((name) => ref(`${OWNER}/${name}`));
    const queues = [
      { name: 'feed', ...key, subscribesTo: from('issued', 'paid') },
      { name: 'audit', ...key, subscribesTo: from('voided') },
    ];
    const world = settled([
      topics({ name: 'issued', encryption }, { name: 'paid' }, { name: 'voided' }),
      app(CONSUMER, { kms: { resources: [{ name: 'shared' }] }, sqs: { resources: queues } }),
    ]);
    const [queue, audit] = ['feed', 'audit'].map((name) => arnOf(world, CONSUMER, `sqs/${name}`));
    const [issued, paid, voided] = ['issued', 'paid', 'voided'].map((name) => arnOf(world, OWNER, `sns/${name}`));
    expect(keyOf(world, queue)).toBe(arnOf(world, CONSUMER, 'kms/shared'));
    expect(await Promise.all([issued, paid, voided].map((topic) => admits(world, queue, topic)))).toEqual([
      true,
      true,
      false,
    ]);
    expect(await Promise.all([issued, voided].map((topic) => admits(world, audit, topic)))).toEqual([false, true]);

    const { log } = world.cloud;
    const made = log.findIndex(({ after }) => after?.attributes.topicArn === issued);
    for (const holder of [queue, keyOf(world, queue)]) {
      const opened = log.findIndex(({ arn, after }) => arn === holder && after?.policy?.includes(issued));
      expect(opened).toBeGreaterThan(0);
      expect(opened).toBeLessThan(made);
    }
  });

  it("is composed by the topic's owner, and listed in its ledger", () => {
    const world = start();
    const queue = arnOf(world, CONSUMER, 'sqs/feed').split(':')[5];
    expect(entry(world, OWNER, `sqssubscription/${queue}/subscribes-to/${OWNER}/issued`)).toBeDefined();
    expect(Object.values(world.composed(CONSUMER)).map(({ kind }) => kind)).not.toContain('TopicSubscription');
    expect(live(world)).toMatchObject({ protocol: 'sqs', rawMessageDelivery: false });
  });

  it('takes, changes and drops raw delivery and a filter in place', () => {
    const world = start();
    const { arn } = live(world)!;
    world.apply(feed({ rawDelivery: true, filterPolicy: { kind: ['paid'], eu: [true] } })).settle();
    expect(live(world)).toMatchObject({ rawMessageDelivery: true, filterPolicy: '{"eu":[true],"kind":["paid"]}' });
    world.apply(feed({ filterPolicy: { order: { kind: ['paid'] } }, filterPolicyScope: 'MessageBody' })).settle();
    expect(live(world)).toMatchObject({ rawMessageDelivery: false, filterPolicyScope: 'MessageBody' });
    world.apply(feed()).converge();
    expect(live(world)).toMatchObject({ arn, filterPolicy: '' });
    expect([world.isReady(OWNER), world.isReady(CONSUMER)]).toEqual([true, true]);
  });

  it.each([
    ['a value outside a list', { kind: 'paid' }],
    ['nesting in message attributes', { order: { kind: ['paid'] } }],
    ['an empty list', { kind: [] }],
    ['six keys', Object.fromEntries([...'abcdef'].map((key) => [key, [1]]))],
    ['169 combinations', { a: [...'abcdefghijklm'], b: [...'abcdefghijklm'] }],
    ['5,000 bytes', { kind: ['x'.repeat(5000)] }],
    ['text that the provider would evaluate', { kind: ['${upper("a")}'] }],
  ])('keeps its last filter when the new one has %s, which only the subscriber is told', (_, filterPolicy) => {
    const world = start()
      .apply(feed({ filterPolicy: { kind: ['paid'] } }))
      .settle();
    world.apply(feed({ filterPolicy })).settle();
    expect(problemsOf(world, CONSUMER)).toEqual([`InvalidSpec ${FIELD}.filterPolicy`]);
    expect(reasons(world, OWNER)).toEqual([]);
    expect(live(world)!.filterPolicy).toBe('{"kind":["paid"]}');
  });

  it("that AWS refuses is the subscriber's problem, and not the owner's", () => {
    const world = start();
    world.provider.fault = (operation, { kind }) =>
      kind === 'TopicSubscription' && operation === 'update' ? 'AccessDenied' : undefined;
    world.apply(feed({ rawDelivery: true })).settle();
    expect([problemsOf(world, CONSUMER), problemsOf(world, OWNER)]).toEqual([[`PermissionDenied ${FIELD}`], []]);
  });

  it('is restored when somebody removes it', () => {
    const world = start();
    world.cloud.destroy(live(world)!.arn as string);
    expect(live(world.poll().settle())).toBeDefined();
  });

  it.each([
    ['its queue leaves the spec', (world) => world.apply(app(CONSUMER, {}))],
    ['the subscriber is deleted', (world) => world.delete(CONSUMER)],
    [
      'the subscriber is torn down',
      (world) => world.apply({ ...feed(), metadata: app(CONSUMER, {}, { 'cloudctl.io/teardown': 'true' }).metadata }),
    ],
  ])('goes when %s', (_, change) => {
    expect(change(start()).settle().cloud.all('TopicSubscription')).toEqual([]);
  });

  it('needs a grant that reads, and says how the grant must change', () => {
    const world = start()
      .apply(topics({ name: 'issued', sharedWith: [share(CONSUMER, 'WriteOnly')] }))
      .settle();
    expect(live(world)).toBeUndefined();
    expect(world.report(CONSUMER)!.problems).toMatchObject([
      {
        reason: 'ConsumeNotAuthorized',
        message: expect.stringContaining('to: sharedWith: [{namespace: analytics, name: reporter, access: ReadWrite}]'),
      },
    ]);
  });

  it.each([
    [false, true, [`FIFOMismatch ${FIELD}`]],
    [true, true, []],
    [true, false, []],
  ])('from a topic with fifo %s to a queue with fifo %s gives %j', (topicFifo, queueFifo, problems) => {
    const world = settled([topics({ name: 'issued', fifo: topicFifo }), feed({}, { fifo: queueFifo })]);
    expect([problemsOf(world, CONSUMER), problemsOf(world, OWNER)]).toEqual([problems, []]);
    expect(live(world) !== undefined).toBe(problems.length === 0);
  });

  it('to a queue under alias/aws/sqs is reported, since AWS could never deliver', () => {
    const world = settled([settings({ externalNames: ['old'] }), topics({ name: 'issued' })]);
    world.provider.seed('Queue', {
      accountId: '111122223333',
      region: 'eu-central-1',
      forProvider: { name: 'old', kmsMasterKeyId: 'alias/aws/sqs' },
    });
    world.apply(feed({}, { externalName: 'old', adopt: true })).settle();
    expect(reasons(world, CONSUMER)).toEqual(['NotSupported']);
  });
});

describe("alarms to another team's encrypted topic", () => {
  // Its name starts with the consumer's, so a pattern on names would admit its alarms too.
  const NEIGHBOUR = `${CONSUMER}-feed`;
  const alarms = { enabled: true, snsTopicRef: ref(`${OWNER}/issued`) };
  const watched = (id, queue = {}) =>
    app(id, {
      sqs: { resources: [{ name: 'feed', dlq: true, ...queue }] },
      dynamodb: { resources: [{ name: 't', partitionKey: 'id' }] },
      alarms,
    });
  const paging = (...ids) => topics({ name: 'issued', encryption, sharedWith: ids.map((id) => share(id)) });
  const start = scene([paging(CONSUMER, NEIGHBOUR), watched(CONSUMER), watched(NEIGHBOUR)]);
  const alarmsOf = (world, id) => world.cloud.all('MetricAlarm').filter(({ tags }) => tags['cloudctl.io/owner'] === id);
  async function heard(world, id) {
    const topic = arnOf(world, OWNER, 'sns/issued');
    const answers = await Promise.all(alarmsOf(world, id).map(({ arn }) => admits(world, topic, arn)));
    return `${answers.filter(Boolean).length} of ${answers.length}`;
  }

  it('watch each queue and table, and notify on alarm and on recovery', async () => {
    const world = start();
    const topic = arnOf(world, OWNER, 'sns/issued');
    const all = alarmsOf(world, CONSUMER).map(({ attributes }) => attributes);
    expect(all.map(({ metricName }) => metricName).sort()).toEqual([
      'ApproximateAgeOfOldestMessage',
      'ApproximateNumberOfMessagesVisible',
      'ReadThrottleEvents',
      'WriteThrottleEvents',
    ]);
    for (const alarm of all) expect(alarm).toMatchObject({ alarmActions: [topic], okActions: [topic] });
    const dimensions = { QueueName: arnOf(world, CONSUMER, 'sqs/feed#dlq').split(':')[5] };
    expect(all).toContainEqual(
      expect.objectContaining({ metricName: 'ApproximateNumberOfMessagesVisible', dimensions }),
    );
    expect(await heard(world, CONSUMER)).toBe('4 of 4');
  });

  it('are admitted for the granted apps and no others, even beside one that cannot be read', async () => {
    const world = start()
      .pause(NEIGHBOUR)
      .apply(watched(CONSUMER, { dlq: 'yes' }), paging(CONSUMER))
      .settle();
    expect(reasons(world, CONSUMER)).toContain('InvalidSpec');
    expect([await heard(world, CONSUMER), await heard(world, NEIGHBOUR)]).toEqual(['4 of 4', '0 of 4']);
  });

  it('stay as they are while the grant is missing, and none is added', () => {
    const world = start().apply(paging(NEIGHBOUR)).settle();
    const before = alarmsOf(world, CONSUMER);
    world
      .apply(app(CONSUMER, { ...(watched(CONSUMER).spec as object), sns: { resources: [{ name: 'new' }] } }))
      .settle();
    expect(reasons(world, CONSUMER)).toEqual(['ConsumeNotAuthorized']);
    expect(alarmsOf(world, CONSUMER)).toEqual(before);
  });

  it('go when they are turned off, and the topic no longer admits them', () => {
    const world = start();
    const [{ arn }] = alarmsOf(world, CONSUMER);
    world.apply(app(CONSUMER, { ...(watched(CONSUMER).spec as object), alarms: { enabled: false } })).settle();
    expect(alarmsOf(world, CONSUMER)).toEqual([]);
    expect(world.cloud.all().filter(({ policy }) => policy?.includes(arn))).toEqual([]);
  });

  it.each([
    ['FIFOMismatch', settings(), { fifo: true }],
    ['NotSupported', settings({ namespaceOverrides: [{ namespaces: ['billing'], region: 'us-east-1' }] }), {}],
  ])('give %s for a topic that CloudWatch cannot notify', (reason, given, topic) => {
    const world = settled([
      given,
      topics({ name: 'issued', ...topic }),
      app(CONSUMER, { sqs: { resources: [{ name: 'q' }] }, alarms }),
    ]);
    expect(problemsOf(world, CONSUMER)).toEqual([`${reason} spec.alarms.snsTopicRef`]);
    expect(world.cloud.all('MetricAlarm')).toEqual([]);
  });
});

describe('bucket events to an encrypted queue', () => {
  const uploads = (queue, more = {}) =>
    app(OWNER, {
      sqs: { resources: [{ name: 'jobs', encryption }, { name: 'next' }] },
      s3: {
        resources: [
          { name: 'files', notifications: [{ events: ['s3:ObjectCreated:*'], queue }], ...more },
          { name: 'other' },
        ],
      },
    });
  const start = scene([uploads('jobs')]);
  const delivers = (world, bucket, queue = 'jobs') =>
    admits(world, arnOf(world, OWNER, `sqs/${queue}`), arnOf(world, OWNER, `s3/${bucket}`));

  it('are admitted by the queue and its key before the notification is made, for that bucket alone', async () => {
    const world = settled([uploads('jobs')]);
    expect([await delivers(world, 'files'), await delivers(world, 'other')]).toEqual([true, false]);
    const { log } = world.cloud;
    const [bucket, queue] = [arnOf(world, OWNER, 's3/files'), arnOf(world, OWNER, 'sqs/jobs')];
    const made = log.findIndex(({ by }) => by?.kind === 'BucketNotification');
    for (const holder of [queue, keyOf(world, queue)])
      expect(log.slice(0, made).some(({ arn, after }) => arn === holder && after?.policy?.includes(bucket))).toBe(true);
  });

  it.each([
    ['names a queue that is not declared', uploads('typo')],
    ['cannot be read', uploads('jobs', { cors: 'all' })],
  ])('go on arriving while an edit %s', async (_, edited) => {
    const world = start().apply(edited).settle();
    expect([world.isReady(OWNER), await delivers(world, 'files')]).toEqual([false, true]);
  });

  it('move to another queue, which alone admits the bucket afterwards', async () => {
    const world = start().apply(uploads('next')).settle();
    expect([world.isReady(OWNER), await delivers(world, 'files', 'next'), await delivers(world, 'files')]).toEqual([
      true,
      true,
      false,
    ]);
    world.apply(uploads('next', { notifications: [] })).settle();
    expect([world.isReady(OWNER), await delivers(world, 'files', 'next')]).toEqual([true, false]);
  });
});
