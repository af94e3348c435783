import { expect, it } from 'vitest';
import { allowedCalls, levelAllows } from '../access/calls.ts';
import { reconcileOnce } from '../access/scenes.ts';
import { fixture } from '../conformance/fixtures/opensearch.ts';
import { ACCOUNT, HOME, reasons, share } from '../support/fleet.ts';
import { adminMay, appMay } from '../support/iam.ts';
import { CONSUMER, consuming, OWNER, owning, problems, start } from './scenes.ts';

const owner = owning('opensearch');
/** Its security group waits too. */
const CONFLICT = ['AdoptionConflict', 'SectionsNotReady'];
const sharedAt = (level) => ({ sharedWith: [share(CONSUMER, level)] });
const domainIn = (world) => world.cloud.all('Domain')[0];
const callsAt = (level) => Object.keys(fixture.calls).filter((name) => levelAllows(level, fixture.calls[name]));
const callsOf = (world, role) => allowedCalls(world, role, domainIn(world).arn, fixture.calls);
const workloads = ['ReadWrite', 'ReadOnly', 'Monitor'].map((level) => ({
  name: level.toLowerCase(),
  access: { 'opensearch/it': level },
}));

it('holds each workload to its level, of the owner and of a consumer', async () => {
  const world = start()
    .apply(owner(sharedAt('ReadWrite'), { workloads }), consuming('opensearch', { workloads }))
    .settle();
  for (const id of [OWNER, CONSUMER]) {
    expect(reasons(world, id)).toEqual([]);
    const calls = await Promise.all(workloads.map(({ name }) => callsOf(world, `${id}#${name}`)));
    expect(calls).toEqual([callsAt('ReadWrite'), callsAt('ReadOnly'), []]);
  }
});

it('Invariant 5: lowers and revokes every role of a paused consumer by its policy alone', async () => {
  const world = start()
    .apply(owner(sharedAt('ReadWrite')), consuming('opensearch', { workloads }))
    .settle();
  const answersOf = (role) => {
    const may = (action, path) => appMay(world, CONSUMER + role, `es:ESHttp${action}`, domainIn(world).arn + path);
    return Promise.all([may('Post', '/logs/_search'), may('Post', '/logs/_doc/_search'), may('Put', '/logs')]);
  };
  const answers = () => Promise.all(['', '#readwrite', '#readonly'].map(answersOf));
  const [writes, reads, nothing] = [
    [true, true, true],
    [true, false, false],
    [false, false, false],
  ];
  expect(await answers()).toEqual([writes, writes, reads]);
  reconcileOnce(world.pause(CONSUMER).apply(owner(sharedAt('ReadOnly'))), OWNER);
  expect(await answers()).toEqual([reads, reads, reads]);
  reconcileOnce(world.apply(owner()), OWNER);
  expect(await answers()).toEqual([nothing, nothing, nothing]);
});

it('admits nobody else, not even an administrator, who can still manage it', async () => {
  const world = start().apply(owner()).settle();
  const { arn } = domainIn(world);
  expect([
    await adminMay(world, 'es:ESHttpGet', `${arn}/_search`),
    await adminMay(world, 'es:UpdateDomainConfig', arn),
  ]).toEqual([false, true]);
});

it("keeps a consumer's roles while its spec is invalid, and has it wait for a new one", async () => {
  const world = start()
    .apply(owner(sharedAt('ReadWrite')), consuming('opensearch', { workloads }))
    .settle();
  world.apply(consuming('opensearch', { workloads: 'invalid' })).converge();
  expect(await callsOf(world, `${CONSUMER}#readwrite`)).toEqual(callsAt('ReadWrite'));
  const more = [...workloads, { name: 'new', access: { '*': 'ReadOnly' } }];
  expect(
    reasons(
      world
        .pause(OWNER)
        .apply(consuming('opensearch', { workloads: more }))
        .settle(),
      CONSUMER,
    ),
  ).toEqual(['ProducerNotReady']);
  expect(world.pause(OWNER, false).converge().isReady(CONSUMER)).toBe(true);
});

it('tells a consumer that has too many roles', () => {
  const many = Array.from({ length: 12 }, (_, index) => ({ name: `w${index}`, access: { '*': 'ReadOnly' } }));
  const world = start()
    .apply(owner(sharedAt('ReadOnly')), consuming('opensearch', { workloads: many }))
    .settle();
  expect([reasons(world, OWNER), reasons(world, CONSUMER)]).toEqual([[], ['PolicyTooLarge']]);
});

it('that is only observed lets a reader send no POST that could write', async () => {
  const world = start({ externalNames: ['opensearch:legacy'] }, { presume: ['subnetGroups', 'externalNames'] });
  world.apply(owner({ externalName: 'legacy', observeOnly: true }, { workloads })).settle();
  const may = (path) => appMay(world, `${OWNER}#readonly`, 'es:ESHttpPost', domainIn(world).arn + path);
  expect([await may('/_search'), await may('/logs/_doc/_search')]).toEqual([true, false]);
});

it.each([
  [`arn:aws:iam::${ACCOUNT}:role/administrator`, []],
  ['*', CONFLICT],
  [`arn:aws:iam::${ACCOUNT}:root`, CONFLICT],
])('Invariant 9: adoption does not lock out %s, whom its policy admits', async (AWS, expected) => {
  const world = start({ externalNames: ['opensearch:legacy'] });
  const { arn } = fixture.seed(world, 'legacy', {});
  const Statement = [{ Effect: 'Allow', Principal: { AWS }, Action: 'es:*', Resource: `${arn}/*` }];
  world.cloud.change(arn, { policy: JSON.stringify({ Version: '2012-10-17', Statement }) });
  world.apply(owner({ externalName: 'legacy', adopt: true })).converge();
  expect([reasons(world, OWNER), await adminMay(world, 'es:ESHttpPut', `${arn}/logs`)]).toEqual([expected, true]);
});

it('needs subnets of the group, and three for an odd number of instances', () => {
  const world = start({}, { presume: [] });
  world.provider.seed('rds/SubnetGroup', {
    ...HOME,
    externalName: 'private',
    forProvider: { subnetIds: ['subnet-1', 'subnet-2'] },
  });
  expect(problems(world.apply(owner({ subnetIds: ['subnet-0'] })).settle())[0]).toBe('InvalidSpec subnetIds');
  expect(problems(world.apply(owner({ instanceCount: 3 })).settle())[0]).toBe('InvalidSpec instanceCount');
  expect(problems(world.apply(owner({ instanceCount: 2 })).settle())).toEqual([]);
  expect(problems(world.apply(owner({ instanceCount: 3 })).settle())).toEqual(['InvalidSpec instanceCount']);
  expect(domainIn(world).attributes.clusterConfig).toMatchObject({ instanceCount: 2, zoneAwarenessEnabled: true });
});

it.each([
  [{ instanceType: 't2.small.search' }, {}, 'InvalidSpec instanceType'],
  [{ instanceType: 'i3.large.search' }, {}, 'InvalidSpec instanceType'],
  [{ instanceCount: 3, subnetIds: ['subnet-1', 'subnet-2'] }, {}, 'InvalidSpec subnetIds'],
  [{}, { allowedSearchInstanceTypes: ['m7g.*'] }, 'LimitExceeded instanceType'],
  [{ instanceCount: 4 }, { maxSearchInstanceCount: 3 }, 'LimitExceeded instanceCount'],
  [{ volumeSize: 50 }, { maxStorageGiB: 20 }, 'LimitExceeded volumeSize'],
])('refuses %j under the limits %j, and makes only the role', (fields, limits, problem) => {
  const world = start({ limits }).apply(owner(fields)).settle();
  expect([problems(world)[0], world.cloud.log.filter(({ by }) => by && by.kind !== 'Role')]).toEqual([problem, []]);
});

it('has alarms with both dimensions that its metrics have', () => {
  const world = start()
    .apply(owner({}, { alarms: { enabled: true } }))
    .settle();
  const dimensions = world.cloud.all('MetricAlarm').map(({ attributes }) => attributes.dimensions);
  expect(dimensions).toEqual(Array(4).fill({ ClientId: ACCOUNT, DomainName: domainIn(world).name }));
});
