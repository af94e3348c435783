import { describe, expect, it } from 'vitest';
import { filterFlaw } from '../../function/sharing/filter-policy.ts';
import { app, ref, share } from '../support/fleet.ts';
import { CONSUMER, OWNER, problemsOf, scene } from './scenes.ts';

const values = (count: number) => Array.from({ length: count }, (_, index) => `v${index}`);
const keys = (names: string) => Object.fromEntries([...names].map((name) => [name, ['x']]));
const wildcards = (count: number, stars = '*') => values(count).map((value) => ({ wildcard: `${value}${stars}` }));
const flawOf = (filterPolicy, filterPolicyScope = 'MessageBody') =>
  filterFlaw({ filterPolicy, filterPolicyScope } as any);

describe('a filter policy', () => {
  it.each<[string, object]>([
    ['nothing', {}],
    ['every literal', { a: ['x', '', 1.5, -1e9, 1e9, true, null] }],
    [
      'string operators',
      { a: [{ prefix: 'x' }, { suffix: 'x' }, { 'equals-ignore-case': 'x' }, { wildcard: '*x*y*' }] },
    ],
    ['a prefix in any case', { a: [{ prefix: { 'equals-ignore-case': 'x' } }] }],
    ['escaped stars', { a: [{ wildcard: '\\*\\*\\**' }] }],
    [
      'anything-but',
      {
        a: ['x', 5, ['x', 'y'], [1, 2], { prefix: 'x' }, { suffix: 'x' }, { wildcard: '*x' }].map((operand) => ({
          'anything-but': operand,
        })),
      },
    ],
    ['comparisons', { a: [{ numeric: ['=', 0] }, { numeric: ['<=', -1] }, { numeric: ['>', 0, '<=', 0.5] }] }],
    ['networks', { a: [{ cidr: '10.0.0.0/24' }, { cidr: '2001:db8::/64' }] }],
    ['exists', { a: [{ exists: true }], b: [{ exists: false }] }],
    ['150 combinations', { a: values(15), b: values(10) }],
    ['50 values three levels down', { a: { b: { c: values(50) } } }],
    ['alternatives that add up to 150', { $or: [{ a: values(75) }, { b: values(75) }] }],
    ['alternatives within alternatives', { a: ['x'], $or: [keys('b'), { c: ['x'], $or: [keys('d'), keys('e')] }] }],
    ['six alternatives of two keys', { $or: values(6).map((value) => ({ a: [value], b: ['x'] })) }],
    ['five keys under six parents', { p: { q: keys('a') }, r: keys('b'), s: keys('c'), t: keys('d'), u: keys('e') }],
    ['100 points of wildcards', { a: wildcards(10) }],
    ['a key of the body that is named $or', { $or: ['x'] }],
  ])('may have %s', (_, filter) => {
    expect(flawOf(filter)).toBeUndefined();
  });

  it.each<[string, object, string]>([
    ['an unknown operator', { a: [{ contains: 'x' }] }, 'a: SNS has no operator contains'],
    ['an operator that every object inherits', { a: [{ constructor: 'x' }] }, 'no operator constructor'],
    ['two operators in one item', { a: [{ prefix: 'x', suffix: 'y' }] }, 'one operator'],
    ['a list in a list', { a: [['x']] }, 'one operator'],
    ['an empty object', { a: {} }, 'a: an object is empty'],
    ['a list of prefixes', { a: { b: [{ prefix: ['x'] }] } }, 'a.b: prefix takes one string'],
    ['a number for a suffix', { a: [{ suffix: 1 }] }, 'suffix takes one string'],
    ['a quoted exists', { a: [{ exists: 'true' }] }, 'true or false'],
    ['a quoted number', { a: [{ numeric: ['>', '1'] }] }, 'numeric takes'],
    ['an unknown comparison', { a: [{ numeric: ['!=', 1] }] }, 'numeric takes'],
    ['a range with its upper bound first', { a: [{ numeric: ['<', 5, '>', 1] }] }, 'lower bound first'],
    ['an empty range', { a: [{ numeric: ['>', 5, '<', 5] }] }, 'must be below'],
    ['a bound over a billion', { a: [{ numeric: ['>', 0, '<', 1e9 + 1] }] }, 'only numbers from'],
    ['a value under minus a billion', { a: [-1e9 - 1] }, 'only numbers from'],
    ['an address for a network', { a: [{ cidr: '10.0.0.1' }] }, 'cidr takes'],
    ['too long a network prefix', { a: [{ cidr: '10.0.0.0/33' }] }, 'cidr takes'],
    ['anything but nothing', { a: [{ 'anything-but': [] }] }, 'anything-but takes'],
    ['anything but a comparison', { a: [{ 'anything-but': { numeric: ['>', 1] } }] }, 'anything-but takes'],
    ['four wildcards', { a: [{ 'anything-but': { wildcard: '*a*b*c*' } }] }, 'at most 3'],
    ['two wildcards in a row', { a: [{ wildcard: 'a**' }] }, 'in a row'],
    ['101 points of wildcards', { a: wildcards(10), b: wildcards(1) }, 'these have 101'],
    ['five patterns of two wildcards', { a: wildcards(5, '*x*') }, 'these have 150'],
    ['60 values three levels down', { a: { b: { c: values(60) } } }, 'this has 180'],
    ['alternatives beside a key', { a: values(20), $or: [{ b: values(10) }, { c: values(10) }] }, 'this has 400'],
    ['six keys across alternatives', { $or: [keys('abc'), keys('def')] }, 'this has 6'],
    ['one alternative', { $or: [keys('a')] }, 'two or more filters'],
    ['an alternative with the key prefix', { $or: [keys('a'), { prefix: ['x'] }] }, 'two or more filters'],
    ['a flaw in an alternative', { $or: [keys('a'), { b: 'x' }] }, 'b: each key needs a list'],
  ])('may not have %s', (_, filter, message) => {
    expect(flawOf(filter)).toContain(message);
  });

  it('on attributes has alternatives, but no nesting and no key that an attribute cannot have', () => {
    const onAttributes = (filter) => flawOf(filter, 'MessageAttributes');
    expect(onAttributes({ 'a.b-c_d': ['x'], $or: [keys('b'), { 'c d': [{ exists: false }] }] })).toBeUndefined();
    expect(onAttributes({ $or: [keys('a'), { b: keys('c') }] })).toContain('keys nest only');
    expect(onAttributes({ 'order id': ['x'] })).toContain('never matches');
    expect(onAttributes({ $or: ['x', 'y'] })).toContain('two or more filters');
  });

  it('that is huge or deep is refused without being read to its end', () => {
    let reads = 0;
    const counted = new Proxy(values(500_000), {
      get(list, key) {
        reads++;
        return list[key];
      },
    });
    expect(flawOf({ a: counted })).toContain('over 4096 bytes');
    expect(reads).toBeLessThan(5000);
    expect(flawOf(values(100_000).reduce<object>((inner) => ({ a: inner }), {}))).toContain('over 4096 bytes');
  });
});

const topic = (sharedWith) => app(OWNER, { sns: { resources: [{ name: 'issued', sharedWith }] } });
const feed = (options = {}) =>
  app(CONSUMER, { sqs: { resources: [{ name: 'feed', subscribesTo: [ref(`${OWNER}/issued`, options)] }] } });

describe('a subscription with a filter that is refused', () => {
  const refusal = `InvalidSpec spec.sqs.resources[feed].subscribesTo[${OWNER}/issued].filterPolicy`;
  const start = scene([topic([share(CONSUMER)])]);

  it.each([
    { filterPolicy: { a: { b: { c: values(60) } } }, filterPolicyScope: 'MessageBody' },
    { filterPolicy: { a: values(20), $or: [{ b: values(10) }, { c: values(10) }] } },
    { filterPolicy: { a: [{ contains: 'x' }] } },
  ])('is not made, and the simulated account would not take it (%#)', (options) => {
    const world = start().apply(feed(options)).settle();
    expect([problemsOf(world, CONSUMER), problemsOf(world, OWNER)]).toEqual([[refusal], []]);
    expect(world.cloud.all('TopicSubscription')).toEqual([]);

    const { arn: topicArn, accountId, region } = world.cloud.all('Topic')[0];
    const forProvider = { ...options, filterPolicy: JSON.stringify(options.filterPolicy), topicArn, protocol: 'sqs' };
    expect(() => world.provider.seed('TopicSubscription', { accountId, region, forProvider })).toThrow('FilterPolicy');
  });

  it('stays as it is if it exists, and still goes with its grant', () => {
    const world = start()
      .apply(feed({ filterPolicy: keys('a') }))
      .settle();
    const before = world.cloud.all('TopicSubscription');
    world.apply(feed({ filterPolicy: { a: [{ numeric: ['>', 2e9] }] } })).converge();
    expect([problemsOf(world, CONSUMER), world.cloud.all('TopicSubscription')]).toEqual([[refusal], before]);
    expect(before).toHaveLength(1);
    expect(world.apply(topic([])).settle().cloud.all('TopicSubscription')).toEqual([]);
  });
});

it('a subscriber that removes its filter is not Ready until the subscription has lost it', () => {
  const world = scene([topic([share(CONSUMER)]), feed({ filterPolicy: keys('a') })])();
  expect(world.pause(OWNER).apply(feed()).settle().isReady(CONSUMER)).toBe(false);
  expect(world.pause(OWNER, false).converge().isReady(CONSUMER)).toBe(true);
});
