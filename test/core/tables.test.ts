// Invariant 9: what a table's entry states is in force, or a condition says why not.

import { describe, expect, it } from 'vitest';
import { problemsOf } from '../access/scenes.ts';
import { app, converge, entry, ref } from '../support/fleet.ts';
import { serviceMay } from '../support/iam.ts';
import { inAws } from './passes.ts';

const ID = 'shop/cart';
const FIELD = 'spec.dynamodb.resources[it]';
const table = (fields, more = {}) =>
  app(ID, { dynamodb: { resources: [{ name: 'it', partitionKey: 'id', ...fields }] }, ...more });
const problems = (world) => problemsOf(world, ID);
const indexes = [{ name: 'by-user', partitionKey: 'user' }];

describe('a table', () => {
  it('has throttle alarms for each index too, which the topic admits', async () => {
    const alarms = { enabled: true, snsTopicRef: ref(`${ID}/pager`) };
    const world = converge([table({ indexes }, { alarms, sns: { resources: [{ name: 'pager' }] } })]);
    const TableName = entry(world, ID, 'dynamodb/it').awsName;
    const ofTable = world.cloud.all('MetricAlarm').filter(({ attributes }) => attributes.namespace === 'AWS/DynamoDB');
    expect(ofTable.map(({ attributes: it }) => [it.metricName, it.dimensions])).toEqual([
      ['ReadThrottleEvents', { TableName, GlobalSecondaryIndexName: 'by-user' }],
      ['WriteThrottleEvents', { TableName, GlobalSecondaryIndexName: 'by-user' }],
      ['ReadThrottleEvents', { TableName }],
      ['WriteThrottleEvents', { TableName }],
    ]);
    const topic = entry(world, ID, 'sns/pager').arn;
    for (const { arn } of ofTable)
      expect(await serviceMay(world, 'cloudwatch.amazonaws.com', 'sns:Publish', topic, arn)).toBe(true);
  });

  it('names a capacity that its index does not follow, until a person gives it that', () => {
    const at = (units) =>
      table({ indexes, overrides: { billingMode: 'Provisioned', readCapacity: units, writeCapacity: 5 } });
    const world = converge([at(5)])
      .apply(at(500))
      .converge();
    const { arn, attributes } = inAws(world, ID, 'dynamodb/it');
    expect([attributes.readCapacity, attributes.globalSecondaryIndex[0].readCapacity]).toEqual([500, 5]);
    expect(problems(world)).toEqual([`ImmutableSettingChanged ${FIELD}.overrides.readCapacity`]);

    const globalSecondaryIndex = [{ ...attributes.globalSecondaryIndex[0], readCapacity: 500 }];
    world.cloud.change(arn, { attributes: { globalSecondaryIndex } });
    expect(problems(world.converge())).toEqual([]);
  });

  const projecting = (count) =>
    Array.from({ length: count }, (_, index) => ({
      name: `index-${index}`,
      partitionKey: 'user',
      projection: 'Include',
      nonKeyAttributes: Array.from({ length: 20 }, (_, attribute) => `a${attribute}`),
    }));

  it.each([
    ['one attribute as both keys', { sortKey: 'id' }, 'sortKey'],
    ['a key of over 255 bytes', { sortKey: 'ü'.repeat(128) }, 'sortKey'],
    ['over 100 projected attributes', { indexes: projecting(6) }, 'indexes'],
  ])('with %s is refused, and AWS is not asked', (_, fields, field) => {
    const world = converge([table(fields)]);
    expect([problems(world), world.cloud.all('Table')]).toEqual([[`InvalidSpec ${FIELD}.${field}`], []]);
  });

  it.each([
    ['100 projected attributes', { indexes: projecting(5) }],
    ['more capacity than the default quota', { overrides: { billingMode: 'Provisioned', readCapacity: 100_000 } }],
    ['expiry by a key that is a Number', { sortKey: 'at', sortKeyType: 'Number', ttlAttribute: 'at' }],
  ])('may have %s', (_, fields) => {
    expect(problems(converge([table(fields)]))).toEqual([]);
  });

  it('is made without an expiry by a key that is a String, which could never expire', () => {
    const world = converge([table({ sortKey: 'at', ttlAttribute: 'at' })]);
    expect(problems(world)).toEqual([`InvalidSpec ${FIELD}.ttlAttribute`]);
    expect(inAws(world, ID, 'dynamodb/it').attributes.ttl.enabled).toBe(false);
  });
});
