// `subscribesToExternal`.

import { describe, expect, it } from 'vitest';
import { OWNER, owning, problems, start } from '../services/scenes.ts';
import { ABROAD, ACCOUNT, abroad, app, FLAVOURS, HOME, ref, settings, share } from '../support/fleet.ts';
import { admits, arnOf, subscriptionOf } from './calls.ts';
import { encryption } from './scenes.ts';

const topicIn = (account, region = 'eu-central-1') => `arn:aws:sns:${region}:${account}:legacy-orders`;
const TOPIC = topicIn(ACCOUNT);
const DATA = {
  externalTopicArns: ['arn:aws:sns:*:*:legacy-*'],
  externalNames: ['legacy-*'],
  namespaceOverrides: [abroad(['far'])],
};
const queue = owning('sqs', { name: 'it', encryption });
const subscribing = (topicArn = TOPIC, options = {}, fields = {}) =>
  queue({ subscribesToExternal: [{ topicArn, ...options }], ...fields });
const feed = (world) => arnOf(world, OWNER, 'sqs/it');
const reasonsOf = (world) => problems(world).map((one) => one.split(' ')[0]);

function withTopic(tags = {}, options = {}) {
  const world = start(DATA, options);
  world.provider.seed('sns/Topic', { ...HOME, externalName: 'legacy-orders', forProvider: { tags } });
  return world;
}

describe('a queue that subscribes to a topic that no app owns', () => {
  it.each(FLAVOURS)('gets its messages, follows its options, and never writes to the topic (%s)', async (flavour) => {
    const world = withTopic({}, { flavour })
      .apply(subscribing(TOPIC, { rawDelivery: true, filterPolicy: { a: ['b'] } }))
      .settle();
    expect([problems(world), await admits(world, feed(world), TOPIC)]).toEqual([[], true]);
    expect(subscriptionOf(world, TOPIC, feed(world))).toMatchObject({
      rawMessageDelivery: true,
      filterPolicy: '{"a":["b"]}',
    });
    expect(subscriptionOf(world.apply(subscribing()).converge(), TOPIC, feed(world))).toMatchObject({
      rawMessageDelivery: false,
      filterPolicy: '',
    });
    world.apply(queue()).settle();
    expect([world.cloud.all('TopicSubscription'), await admits(world, feed(world), TOPIC)]).toEqual([[], false]);
    expect(world.cloud.log.filter(({ arn, by }) => arn === TOPIC && by)).toEqual([]);
  });

  it.each([
    ['another region', topicIn(ACCOUNT, 'us-west-2'), ['default']],
    ['the account of other apps', topicIn(ABROAD), ['abroad']],
    ['an account that the cluster has no part in', topicIn('999988887777'), []],
  ])('reaches one in %s', async (_, topic, readWith) => {
    const world = start(DATA, { presume: ['externalNames'] })
      .apply(subscribing(topic))
      .settle();
    expect([problems(world), await admits(world, feed(world), topic)]).toEqual([[], true]);
    expect(subscriptionOf(world, topic, feed(world))).toMatchObject({ ownerId: ACCOUNT });
    const probes = Object.values<any>(world.composed(OWNER)).filter(({ kind }) => kind === 'Topic');
    expect(probes.map(({ spec }) => spec.providerConfigRef.name)).toEqual(readWith);
  });

  it.each([
    ['that an app owns', { 'cloudctl.io/owner': 'hub/events' }, subscribing(), 'ExternalTopicOwned'],
    ['that does not exist', {}, subscribing(`${TOPIC}2`), 'ExternalTopicNotFound'],
    ['that the settings do not name', {}, subscribing(TOPIC.replace('legacy', 'new')), 'ExternalTopicNotAllowed'],
    [
      'in another partition',
      {},
      subscribing(topicIn(ACCOUNT, 'cn-north-1').replace('aws', 'aws-cn')),
      'ExternalTopicNotAllowed',
    ],
    ['that is standard, for a FIFO queue', {}, subscribing(TOPIC, {}, { fifo: true }), 'FIFOMismatch'],
    ['with a filter that SNS would refuse', {}, subscribing(TOPIC, { filterPolicy: { a: 'b' } }), 'InvalidSpec'],
  ])('Invariant 1: is neither subscribed nor opened to one %s', (_, tags, manifest, reason) => {
    const world = withTopic(tags).apply(manifest).converge();
    expect([reasonsOf(world), world.isReady(OWNER)]).toEqual([[reason], false]);
    expect(world.cloud.log.filter(({ after }) => after?.kind === 'TopicSubscription')).toEqual([]);
    expect(world.cloud.get(feed(world))!.policy).not.toContain(':sns:');
  });

  const adopting = (sharedWith) =>
    app('hub/events', {
      sns: { resources: [{ name: 'orders', externalName: 'legacy-orders', adopt: true, sharedWith }] },
    });
  const withdrawn = settings({ ...DATA, externalTopicArns: [] });
  const invalid = subscribing(TOPIC, {}, { deletionPolicy: 'Never' });

  it.each([
    ['ends when an app adopts the topic', [adopting([])], false],
    ['ends when the settings withdraw it', [withdrawn], false],
    ['ends with the settings while its entry is invalid', [invalid, withdrawn], false],
    ['ends with the settings while its section cannot be read', [app(OWNER, { sqs: 'none' }), withdrawn], false],
    ['ends when an invalid entry drops it', [queue({ deletionPolicy: 'Never' })], false],
    ['ends with its entry', [app(OWNER, {})], false],
    ['stays while its entry is invalid', [invalid], true],
    ['stays while its filter is invalid', [subscribing(TOPIC, { filterPolicy: { a: 'b' } })], true],
  ])('%s', async (_, edits, stays) => {
    const world = withTopic().apply(subscribing()).settle();
    const arn = feed(world);
    world.apply(...edits).converge();
    expect([subscriptionOf(world, TOPIC, arn) !== undefined, await admits(world, arn, TOPIC)]).toEqual([stays, stays]);
  });

  it('hands its subscription, unbroken, to an app that adopts the topic and grants it', () => {
    const world = withTopic().apply(subscribing()).settle();
    const { arn } = subscriptionOf(world, TOPIC, feed(world))!;
    const subscribesTo = [ref('hub/events/orders')];
    world
      .apply(subscribing(TOPIC, {}, { subscribesTo }))
      .converge()
      .apply(adopting([share(OWNER)]))
      .converge();
    world.apply(queue({ subscribesTo })).converge();
    expect([problems(world), world.cloud.log.filter((one) => one.arn === arn).map(({ action }) => action)]).toEqual([
      [],
      ['create'],
    ]);
    expect(Object.keys(world.composed(OWNER)).filter((key) => key.includes(':Topic'))).toEqual([]);
    expect(world.apply(adopting([])).pause(OWNER).settle().cloud.all('TopicSubscription')).toEqual([]);
  });
});
