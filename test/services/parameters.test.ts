import { describe, expect, it } from 'vitest';
import { entry, reasons } from '../support/fleet.ts';
import { CLUSTER, INSTANCE, OWNER, owning, problems, start } from './scenes.ts';

const DUE = ['RebootMayBeDue parameters'];

describe.each([
  ['postgres', INSTANCE, 'ParameterGroup', 'parameterGroupName'],
  ['aurora-postgresql', CLUSTER, 'ClusterParameterGroup', 'dbClusterParameterGroupName'],
])('the parameters of %s', (family, base, kind, field) => {
  const owner = owning('rds', { ...base, masterPassword: 'Static' });
  const running = (parameters) => start().apply(owner({ parameters })).settle();
  const attached = (world) => world.cloud.get(entry(world, OWNER, 'rds/it')!.arn).attributes[field];
  const methods = (world) =>
    Object.fromEntries(world.cloud.all(kind)[0].attributes.parameter.map((one) => [one.name, one.applyMethod]));

  it('starts with them, so that no reboot is due', () => {
    const world = running({ Work_Mem: '8192', 'rds.logical_replication': '1' });
    expect(methods(world)).toEqual({ 'rds.logical_replication': 'pending-reboot', work_mem: 'immediate' });
    expect([problems(world), attached(world)]).toEqual([[], world.cloud.all(kind)[0].name]);
  });

  it('says that a reboot may be due after a static one changes, until it is told of one', () => {
    const world = running({ work_mem: '1', max_connections: '50' });
    expect(problems(world.apply(owner({ parameters: { work_mem: '2', max_connections: '50' } })).settle())).toEqual([]);
    const parameters = { work_mem: '2', max_connections: '80' };
    expect([problems(world.apply(owner({ parameters })).settle()), world.isReady(OWNER)]).toEqual([DUE, true]);
    const [, key, token] = /with (\S+)=(\S+)\.$/.exec(world.report(OWNER)!.problems[0].message)!;
    expect(problems(world.apply(owner({ parameters }, {}, { [key]: token })).settle())).toEqual([]);
    const back = owner({ parameters: { max_connections: '50' } }, {}, { [key]: token });
    expect(problems(world.apply(back).settle())).toEqual(DUE);
  });

  it('learns from RDS that one is static', () => {
    const world = running({ old_snapshot_threshold: '5' });
    expect([problems(world), methods(world)]).toEqual([[], { old_snapshot_threshold: 'pending-reboot' }]);
    expect(problems(world.apply(owner({ parameters: { old_snapshot_threshold: '6' } })).settle())).toEqual(DUE);
  });

  it('goes back to the default group, and leaves nothing behind', () => {
    const world = running({ work_mem: '1' }).apply(owner()).settle();
    expect([attached(world), world.cloud.all(kind), problems(world)]).toEqual([`default.${family}16`, [], DUE]);
    expect(Object.keys(world.composed(OWNER)).filter((key) => key.includes('parametergroup'))).toEqual([]);
    expect(world.store.all().filter((object) => object.kind === kind)).toEqual([]);
  });

  it('takes them along to a new major version, once that is allowed', () => {
    const next = { parameters: { work_mem: '1' }, engineVersion: '17' };
    const world = running(next.parameters).apply(owner(next)).settle();
    expect([problems(world), attached(world)]).toEqual([
      ['ImmutableSettingChanged engineVersion'],
      expect.stringContaining('16-'),
    ]);
    world.apply(owner({ ...next, allowMajorVersionUpgrade: true, applyImmediately: true })).settle();
    expect(world.cloud.all(kind).map(({ name, attributes }) => [name, attributes.family])).toEqual([
      [attached(world), `${family}17`],
    ]);
    expect(reasons(world, OWNER)).toEqual(['RebootMayBeDue']);
  });

  it('makes nothing with one that the platform forbids, in any case', () => {
    const world = start({ limits: { forbiddenDatabaseParameters: ['rds.force_*'] } });
    world.apply(owner({ parameters: { 'RDS.Force_SSL': '0' } })).settle();
    expect([problems(world)[0], world.cloud.all(kind)]).toEqual(['LimitExceeded parameters[RDS.Force_SSL]', []]);
  });
});
