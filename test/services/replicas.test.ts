import { describe, expect, it } from 'vitest';
import { appsAdmittedTo, loginArn } from '../access/databases.ts';
import { app, entry, FLAVOURS, reasons, share } from '../support/fleet.ts';
import { appMay } from '../support/iam.ts';
import { CONSUMER, consuming, INSTANCE, OWNER, owning, problems, start } from './scenes.ts';

const owner = owning('rds', { ...INSTANCE, masterPassword: 'Static', applyImmediately: true });
const replicasIn = (world) => world.cloud.all('Instance').filter(({ name }) => name.includes('-replica-'));
const sourceIn = (world) => world.cloud.get(entry(world, OWNER, 'rds/it')!.arn);
const promote = (world, { arn }) => world.cloud.change(arn, { attributes: { replicateSourceDb: '' } });

describe.each(FLAVOURS)('%s', (flavour) => {
  const running = (fields, data = {}) => start(data, { flavour }).apply(owner(fields)).settle();

  it('publishes its replicas to the owner and to consumers, who alone reach them and log in', async () => {
    const shared = { readReplicas: 2, iamAuth: true, sharedWith: [share(CONSUMER, undefined, { dbUser: 'reports' })] };
    const world = running(shared).apply(consuming('rds')).settle();
    const hosts = replicasIn(world).map(({ attributes }) => attributes.address);
    expect([hosts.length, problems(world)]).toEqual([2, []]);
    for (const id of [OWNER, CONSUMER])
      expect(world.report(id)!.connection).toMatchObject({
        RDS_IT_READER_HOST: hosts[0],
        RDS_IT_READER_HOSTS: hosts.join(),
      });
    for (const { arn, attributes } of replicasIn(world)) {
      expect([appsAdmittedTo(world, arn), attributes.iamDatabaseAuthenticationEnabled]).toEqual([
        [OWNER, CONSUMER],
        true,
      ]);
      expect(await appMay(world, CONSUMER, 'rds-db:connect', loginArn(world, arn, 'reports'))).toBe(true);
    }
    world
      .pause(CONSUMER)
      .apply(owner({ readReplicas: 2, iamAuth: true }))
      .settle();
    for (const { arn } of replicasIn(world)) expect(appsAdmittedTo(world, arn)).toEqual([OWNER]);
  });

  it('deletes the last replicas when the count is lowered, and no other instance ever may be deleted', () => {
    const world = running({ readReplicas: 3 });
    const [first] = replicasIn(world);
    world.onStep = () => {
      for (const [key, { kind, spec }] of Object.entries<any>(world.composed(OWNER)))
        if (kind === 'Instance' && spec.managementPolicies.includes('Delete')) expect(key).toMatch(/#replica-[23]$/);
    };
    world.apply(owner({ readReplicas: 1 })).settle();
    expect([replicasIn(world), problems(world)]).toEqual([[first], []]);
    expect(world.report(OWNER)!.ledger.filter(({ type }) => type === 'rds-replica')).toHaveLength(1);
  });

  it('never deletes one that was promoted since the provider last looked', () => {
    const world = running({ readReplicas: 1 });
    promote(world, replicasIn(world)[0]);
    world.apply(owner()).settle();
    expect(replicasIn(world)).toHaveLength(1);
    expect(entry(world, OWNER, 'rds-replica/rds#it#replica-1')!.message).toContain('was promoted');
  });

  it('reports a promoted one, and stops publishing it', () => {
    const world = running({ readReplicas: 2 });
    const [promoted, other] = replicasIn(world);
    promote(world, promoted);
    expect(reasons(world.poll().settle(), OWNER)).toContain('ReplicaPromoted');
    expect(world.report(OWNER)!.connection.RDS_IT_READER_HOSTS).toBe(other.attributes.address);
  });

  it.each([
    ['an entry that leaves with Retain', {}, app(OWNER), 1],
    ['an entry that leaves with Delete', { deletionPolicy: 'Delete' }, app(OWNER), 0],
    ['an entry that cannot be read', {}, owner({ readReplicas: 'none' }), 1],
    ['an entry that is refused', {}, owner({ engineVersion: '16.v1' }), 1],
    ['resource-policy: keep', {}, owner({}, {}, { 'cloudctl.io/resource-policy': 'keep' }), 1],
  ])('after %s', (_, fields, next, left) => {
    const world = running({ readReplicas: 1, ...fields })
      .apply(next)
      .settle();
    expect([replicasIn(world).length, world.cloud.all('Instance').length]).toEqual([left, left + 1]);
  });
});

it.each([
  ['postgres', '16.4', '16.9'],
  ['postgres', '16.4', '17.2'],
  ['mysql', '8.0.39', '8.4.3'],
])('upgrades %s from %s to %s with a replica and parameters, in an order that RDS takes', (engine, from, to) => {
  const at = (engineVersion) =>
    owner({ engine, engineVersion, readReplicas: 1, allowMajorVersionUpgrade: true, parameters: { a: '1' } });
  const world = start().apply(at(from)).settle();
  world.onStep = () => expect(reasons(world, OWNER)).not.toContain('Error');
  world.apply(at(to)).converge();
  const groups = world.cloud.all('ParameterGroup').map(({ name }) => name);
  expect([world.isReady(OWNER), groups.length, replicasIn(world).length]).toEqual([true, 1, 1]);
  for (const { attributes } of world.cloud.all('Instance'))
    expect(attributes).toMatchObject({ engineVersionActual: to, parameterGroupName: groups[0] });
});

it('has a replica follow the class and the storage of its source', () => {
  const world = start()
    .apply(owner({ readReplicas: 1 }))
    .settle();
  const larger = { instanceClass: 'db.r7g.large', allocatedStorage: 500, maxAllocatedStorage: 1000 };
  world.apply(owner({ readReplicas: 1, ...larger })).settle();
  expect([problems(world), sourceIn(world).attributes, replicasIn(world)[0].attributes]).toMatchObject([
    [],
    larger,
    larger,
  ]);
});

it('leaves a stopped database alone, and applies what waited once it is started', () => {
  const world = start().apply(owner()).settle();
  const { arn } = sourceIn(world);
  const setStatus = (status) => [world.cloud.change(arn, { attributes: { status } }), world.poll().settle()];
  setStatus('stopped');
  world.apply(owner({ instanceClass: 'db.r7g.large' })).settle();
  expect([reasons(world, OWNER), (world.composed(OWNER)['rds/it'].spec as any).managementPolicies]).toEqual([
    ['InstanceStopped'],
    ['Observe'],
  ]);
  setStatus('available');
  expect([problems(world), sourceIn(world).attributes.instanceClass]).toEqual([[], 'db.r7g.large']);
  setStatus('stopped');
  world.cloud.destroy(arn);
  expect(reasons(world.poll().settle(), OWNER)).toContain('InstanceMissing');
});
