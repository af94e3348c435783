import { describe, expect, it } from 'vitest';
import { long, longApp } from '../core/large-apps.ts';
import { app, reasons, ref, share } from '../support/fleet.ts';
import { admits, allowedCalls, arnOf, callsAt, subscriptionOf } from './calls.ts';
import { CONSUMER, encryption, OWNER, policiesIn, problemsOf, reconcileOnce, settled } from './scenes.ts';

const range = (count: number) => Array.from({ length: count }, (_, index) => index);
const PAUSED = { 'crossplane.io/paused': 'true' };

const BYTES = {
  QueuePolicy: 8192,
  TopicPolicy: 30_720,
  BucketPolicy: 20_480,
  ResourcePolicy: 20_480,
  Key: 32_768,
  RolePolicy: 10_240,
  Policy: 6144,
};

/** For `onCall`: holds every document of every pass to the quotas of AWS, before AWS could refuse it. */
function withinQuotas({ response }) {
  for (const { resource } of Object.values<any>(response.desired)) {
    const policy = resource.spec?.forProvider?.policy;
    if (policy === undefined) continue;
    if (Buffer.byteLength(policy) > (BYTES[resource.kind] ?? 0))
      throw new Error(`a ${resource.kind} has ${policy.length} bytes`);
    if (resource.kind !== 'QueuePolicy') continue;
    const { Statement: statements } = JSON.parse(policy);
    const conditions = statements.flatMap(({ Condition = {} }) => Object.values<any>(Condition).flatMap(Object.keys));
    if (conditions.length > 10 || statements.some(({ Action }) => [Action].flat().length > 7))
      throw new Error(`a queue policy has too many conditions or actions: ${policy}`);
  }
}

describe('every policy fits its limit in AWS, or a condition says so first', () => {
  const BIG = longApp('owner');
  const grants = (levels: string[], more = (_: number) => ({})) =>
    range(20).map((index) => share(longApp(`g${index}`), levels[index % levels.length], more(index)));
  const tooLarge = (world, id) => problemsOf(world, id)!.filter((one) => !one.startsWith('StaleReferencesFound'));

  it('with 20 grantees of the longest names, on resources of the longest names', () => {
    const sharedWith = grants(['ReadOnly', 'WriteOnly', 'ReadWrite']);
    const spec = {
      sqs: { resources: [{ name: long('q', 80), sharedWith: grants(['ReadOnly', 'WriteOnly']) }] },
      sns: { resources: [{ name: long('t', 240), sharedWith }] },
      s3: { resources: [{ name: long('b', 63), sharedWith }] },
      dynamodb: { resources: [{ name: long('d', 230), partitionKey: 'id', sharedWith: grants(['ReadOnly']) }] },
    };
    const world = settled([app(BIG, spec)], { onCall: withinQuotas });
    expect([tooLarge(world, BIG), world.isReady(BIG)]).toEqual([[], true]);
    for (const kind of ['Queue', 'Topic', 'Bucket', 'Table'])
      for (const { namespace } of sharedWith) expect(world.cloud.all(kind)[0].policy).toContain(namespace);
  });

  it('a queue that also has 10 topics and a bucket refuses what is added, and makes room at a revocation', async () => {
    const topics = range(10).map((index) => long(`t${index}`, 240));
    const owner = (sharedWith, from = topics) =>
      app(BIG, {
        sns: { resources: topics.map((name) => ({ name })) },
        s3: { resources: [{ name: 'b', notifications: [{ events: ['s3:ObjectCreated:*'], queue: 'q' }] }] },
        sqs: {
          resources: [{ name: 'q', encryption, sharedWith, subscribesTo: from.map((name) => ref(`${BIG}/${name}`)) }],
        },
      });
    const all = grants(['ReadOnly', 'WriteOnly']);
    const world = settled([owner(all, topics.slice(9))], { onCall: withinQuotas });
    const queue = arnOf(world, BIG, 'sqs/q');
    const topicArns = topics.map((name) => arnOf(world, BIG, `sns/${name}`));

    world.apply(owner(all)).settle();
    expect(tooLarge(world, BIG)).toContain('PolicyTooLarge spec.sqs.resources[q]');
    for (const { namespace } of all) expect(world.cloud.get(queue)!.policy).toContain(namespace);
    // No topic is subscribed that the queue would turn away.
    const admitted = await Promise.all(topicArns.map((topic) => admits(world, queue, topic)));
    expect(topicArns.map((topic) => subscriptionOf(world, topic, queue) !== undefined)).toEqual(admitted);
    expect([admitted.includes(false), admitted[9]]).toEqual([true, true]);

    world.apply(owner(all.slice(10))).settle();
    expect(world.cloud.get(queue)!.policy).not.toContain(all[0].namespace);
    expect([tooLarge(world, BIG), world.cloud.all('TopicSubscription').length]).toEqual([[], 10]);
  });

  it('a bucket with 20 of the longest prefixes keeps its grantees, gives the refused nothing, and still revokes', async () => {
    const all = grants(['ReadOnly', 'WriteOnly'], (index) => ({ prefix: long(`p${index}/`, 256) }));
    const [early, late] = ['zz/early', 'zz/late'];
    const bucket = (sharedWith) => app(OWNER, { s3: { resources: [{ name: 'files', sharedWith }] } });
    const consumers = [early, late].map((id) => app(id, { s3: { consumes: [ref(`${OWNER}/files`)] } }));
    const world = settled([bucket([share(early, 'ReadWrite')]), ...consumers], { onCall: withinQuotas });
    const arn = arnOf(world, OWNER, 's3/files');
    const others = [...all.slice(2), share(late, 'ReadOnly', { prefix: long('late/', 256) })];

    world.apply(bucket([share(early, 'ReadWrite'), ...others])).settle();
    expect(tooLarge(world, OWNER)).toEqual(['PolicyTooLarge spec.s3.resources[files]']);
    expect(await allowedCalls(world, early, arn)).toEqual(callsAt('s3', 'ReadWrite'));
    expect([reasons(world, late), world.report(late)!.access]).toEqual([['ProducerNotReady'], []]);
    const full = policiesIn(world);
    expect(policiesIn(world.converge())).toEqual(full);

    // Confining it would need room that there is not, so it loses the grant and does not keep the wider one.
    world.pause(early).apply(bucket([share(early, 'ReadOnly', { prefix: long('early/', 256) }), ...others]));
    expect(await allowedCalls(reconcileOnce(world, OWNER), early, arn)).toEqual([]);
  });

  it("a grantee's flood of alarms and subscriptions displaces nobody, and does not stop its revocation", async () => {
    const FLOOD = longApp('a');
    const topics = range(11).map((index) => `t${index}`);
    const owner = (...ids) =>
      app(OWNER, {
        sns: { resources: topics.map((name) => ({ name, encryption, sharedWith: ids.map((id) => share(id)) })) },
      });
    const alarms = { enabled: true, snsTopicRef: ref(`${OWNER}/t0`) };
    const modest = app(CONSUMER, { sqs: { resources: [{ name: 'q', subscribesTo: [ref(`${OWNER}/t3`)] }] }, alarms });
    const subscribesTo = topics.slice(1).map((name) => ref(`${OWNER}/${name}`));
    const queues = range(50).map((index) => ({ name: long(`q${index}`, 80), dlq: true, subscribesTo }));
    const tables = range(50).map((index) => ({ name: `d${index}`, partitionKey: 'id' }));
    const world = settled([owner(CONSUMER, FLOOD), modest], { onCall: withinQuotas });
    const [{ arn: alarm }] = world.cloud.all('MetricAlarm');

    world.apply(app(FLOOD, { sqs: { resources: queues }, dynamodb: { resources: tables }, alarms }, PAUSED)).settle();
    expect(problemsOf(world, OWNER)).toEqual(
      expect.arrayContaining(['AppTooLarge spec.sns', 'PolicyTooLarge spec.sns.resources[t0]']),
    );
    expect([world.isReady(CONSUMER), await admits(world, arnOf(world, OWNER, 'sns/t0'), alarm)]).toEqual([true, true]);
    expect(world.cloud.all('TopicSubscription')).toHaveLength(1);

    reconcileOnce(world.apply(owner(CONSUMER)), OWNER);
    expect(JSON.stringify(policiesIn(world))).not.toContain(long('a', 63));
  });
});
