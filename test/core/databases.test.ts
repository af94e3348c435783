import { describe, expect, it } from 'vitest';
import {
  app,
  converge,
  entry,
  FLAVOURS,
  HOME,
  reasons,
  ref,
  serviceAccount,
  settings,
  share,
  subnetGroupGrant,
} from '../support/fleet.ts';
import { typeKeys } from '../support/keys.ts';
import { condition, configMap, database, problem, stated, writesSince } from './passes.ts';
import { attributes, GRANT as grant, ID, owner } from './rds.ts';

const CLIENT = 'bi/reports';
const client = (more = {}) => app(CLIENT, { rds: { consumes: [ref(`${ID}/main`)] }, ...more });
const podGroup = (world, id) => entry(world, id, 'ec2-securitygroup/pod-network-identity')?.arn.split('/')[1];
const admitted = (world) =>
  world.cloud
    .all('SecurityGroupIngressRule')
    .map((rule) => rule.attributes.referencedSecurityGroupId)
    .sort();

describe('a database', () => {
  it('is private, encrypted, backed up and protected, with a password that RDS manages', () => {
    const world = converge([grant, owner({ encryption: {}, backup: {}, databaseName: 'shop' })]);
    expect(attributes(world)).toMatchObject({
      publiclyAccessible: false,
      storageEncrypted: true,
      storageType: 'gp3',
      backupRetentionPeriod: 7,
      deletionProtection: true,
      copyTagsToSnapshot: true,
      username: 'cloudctl_admin',
      dbName: 'shop',
    });
    expect(Object.keys(typeKeys(configMap(world, ID)))).toEqual(
      ['DATABASE_NAME', 'DB_INSTANCE_IDENTIFIER', 'ENGINE', 'HOST', 'PORT', 'SECRET_ARN'].map(
        (suffix) => `RDS_MAIN_${suffix}`,
      ),
    );
    expect(
      world.report(ID)!.access.flatMap(({ permissions }) => permissions.flatMap(({ resources }) => resources)),
    ).toEqual([configMap(world, ID).RDS_MAIN_SECRET_ARN, attributes(world).masterUserSecret[0].kmsKeyId]);
  });

  it('opts out only where false is written', () => {
    const off = { encryption: { enabled: false }, backup: { enabled: false }, deletionProtection: false };
    expect(attributes(converge([grant, owner(off)]))).toMatchObject({
      storageEncrypted: false,
      backupRetentionPeriod: 0,
      deletionProtection: false,
    });
  });

  it.each([
    ['postgres', '16.4', 5432],
    ['mysql', '8.4', 3306],
    ['mariadb', '11.4', 3306],
  ])('of %s admits its own pods on its port', (engine, engineVersion, port) => {
    const world = converge([grant, owner({ engine, engineVersion })]);
    expect(world.isReady(ID)).toBe(true);
    expect(world.cloud.all('SecurityGroupIngressRule')).toMatchObject([
      {
        attributes: { fromPort: port, toPort: port, ipProtocol: 'tcp', referencedSecurityGroupId: podGroup(world, ID) },
      },
    ]);
  });

  it('only moves up in version, storage and backups', () => {
    const world = converge([grant, owner({ allocatedStorage: 50, maxAllocatedStorage: 200 })]);
    world.cloud.change(entry(world, ID, 'rds/main')!.arn, { attributes: { allocatedStorage: 80 } });
    world
      .converge()
      .apply(owner({ engineVersion: '15.1', allocatedStorage: 50, backup: { enabled: false } }))
      .converge();
    expect(attributes(world)).toMatchObject({
      allocatedStorage: 80,
      maxAllocatedStorage: 200,
      backupRetentionPeriod: 7,
    });
    expect([attributes(world).engineVersionActual, world.isReady(ID)]).toEqual(['16.4', true]);
  });

  it.each([
    ['engineVersion', { engineVersion: '17.2' }],
    ['engine', { engine: 'mysql' }],
    ['databaseName', { databaseName: 'late' }],
    ['encryption', { encryption: { enabled: false } }],
  ])('names a change of %s that it cannot make, and still applies the others', (field, change) => {
    const world = converge([grant, owner()])
      .apply(owner({ ...change, instanceClass: 'db.t4g.small', applyImmediately: true }))
      .converge();
    expect(problem(world, ID, 'ImmutableSettingChanged')!.field).toBe(`spec.rds.resources[main].${field}`);
    expect(attributes(world)).toMatchObject({
      instanceClass: 'db.t4g.small',
      engine: 'postgres',
      engineVersionActual: '16.4',
      storageEncrypted: true,
    });
  });

  it('given a major version alone, leaves the minor version to RDS', () => {
    const world = converge([grant, owner({ engineVersion: '17' })]);
    world.cloud.change(entry(world, ID, 'rds/main')!.arn, { attributes: { engineVersionActual: '17.9' } });
    world.converge();
    expect(attributes(world)).toMatchObject({ autoMinorVersionUpgrade: true, engineVersionActual: '17.9' });
    expect([stated(world, ID, 'rds/main').engineVersion, world.isReady(ID)]).toEqual(['17', true]);
  });

  it('makes a major upgrade when allowed', () => {
    const world = converge([grant, owner()]);
    world.apply(owner({ engineVersion: '17.2', allowMajorVersionUpgrade: true, applyImmediately: true })).converge();
    expect([attributes(world).engineVersionActual, world.isReady(ID)]).toEqual(['17.2', true]);
    // The default group of version 16 would not fit any more.
    expect(stated(world, ID, 'rds/main').parameterGroupName).toBeUndefined();
    expect((world.composed(ID)['rds/main'] as any).spec.managementPolicies).toEqual(['Observe', 'Update']);
  });

  it.each([
    ['rebooting', 'InstanceRebooting', 'Waiting'],
    ['storage-full', 'InstanceFailed', 'Failing'],
    ['backing-up', 'AllSectionsReady', 'Ready'],
  ])('that is %s gives %s, and keeps its keys', (status, reason, phase) => {
    const world = converge([grant, owner()]);
    const before = configMap(world, ID);
    world.cloud.change(entry(world, ID, 'rds/main')!.arn, { attributes: { status } });
    expect(world.converge().app(ID)!.status).toMatchObject({ reason, phase });
    expect(configMap(world, ID)).toEqual(before);
  });

  it('has alarms for free storage and CPU', () => {
    const world = converge([grant, owner({}, { alarms: { enabled: true } })]);
    const dimensions = { DBInstanceIdentifier: entry(world, ID, 'rds/main')!.awsName };
    const alarms = world.cloud.all('MetricAlarm').map((alarm) => alarm.attributes);
    expect(alarms).toHaveLength(2);
    expect(alarms).toContainEqual(
      expect.objectContaining({ metricName: 'CPUUtilization', comparisonOperator: 'GreaterThanThreshold', dimensions }),
    );
    expect(alarms).toContainEqual(
      expect.objectContaining({
        metricName: 'FreeStorageSpace',
        comparisonOperator: 'LessThanThreshold',
        threshold: 2 ** 30,
      }),
    );
  });
});

describe('the subnet group grant', () => {
  it('is needed before anything is made', () => {
    const world = converge([subnetGroupGrant('private', ['other']), owner({ encryption: { enabled: true } })]);
    expect(problem(world, ID, 'SubnetGroupNotAuthorized')!.message).toContain('allowedNamespaces: [shop]');
    expect(world.cloud.log.filter(({ by }) => by && by.kind !== 'Role')).toEqual([]);
  });

  it('once withdrawn, stops changes and new clients, but not revocations', () => {
    const world = converge([grant, owner({ sharedWith: [share(CLIENT)] }), client()]);
    const [data, mark] = [configMap(world, ID), world.cloud.log.length];
    const late = app('bi/late', { rds: { consumes: [ref(`${ID}/main`)] } });
    world
      .delete(grant)
      .apply(owner({ instanceClass: 'db.m7g.large', sharedWith: [share(CLIENT), share('bi/late')] }), late)
      .converge();
    expect(world.app(ID)!.status).toMatchObject({ reason: 'SubnetGroupNotAuthorized' });
    expect(writesSince(world, mark).filter((write) => write.includes(':rds:'))).toEqual([]);
    expect([configMap(world, ID), configMap(world, 'bi/late')]).toEqual([data, {}]);
    expect(admitted(world)).toEqual([podGroup(world, ID), podGroup(world, CLIENT)].sort());
    world.pause(CLIENT).apply(owner()).converge();
    expect(admitted(world)).toEqual([podGroup(world, ID)]);
  });

  it('names a subnet group that does not exist', () => {
    const world = converge([grant, owner()], { presume: [] });
    expect(world.app(ID)!.status).toMatchObject({ reason: 'SubnetGroupNotFound' });
    expect(world.cloud.all('Instance')).toEqual([]);
  });
});

describe.each(FLAVOURS)('the network, %s', (flavour) => {
  const shared = owner({ sharedWith: [share(CLIENT)] });

  it('opens only to an app that is both granted and consuming', () => {
    const world = converge([grant, shared, app(CLIENT)], { flavour });
    expect(admitted(world)).toEqual([podGroup(world, ID)]);
    world.apply(owner(), client()).converge();
    expect([admitted(world), podGroup(world, CLIENT)]).toEqual([[podGroup(world, ID)], undefined]);
    world.apply(shared).converge();
    expect(admitted(world)).toEqual([podGroup(world, ID), podGroup(world, CLIENT)].sort());

    const { serviceaccount, securitygrouppolicy, secret } = world.composed(CLIENT) as any;
    expect(serviceaccount.metadata.labels['cloudctl.io/network-identity']).toBe('reports');
    expect(securitygrouppolicy.spec).toEqual({
      serviceAccountSelector: { matchLabels: { 'cloudctl.io/network-identity': 'reports' } },
      securityGroups: { groupIds: ['sg-0123456789abcdef0', podGroup(world, CLIENT)] },
    });
    expect([world.isReady(CLIENT), secret]).toEqual([true, undefined]);
    expect(Object.keys(configMap(world, CLIENT)).join()).not.toContain('SECRET');
  });

  it.each([
    ['stops consuming', (world) => world.apply(app(CLIENT))],
    ['is deleted', (world) => world.delete(CLIENT)],
    ['loses its grant', (world) => world.apply(owner())],
  ])('comes down whole when the consumer %s, and comes back', (_, end) => {
    const world = converge([grant, shared, client()], { flavour });
    end(world).converge();
    expect([world.cloud.all('SecurityGroup').length, admitted(world)]).toEqual([2, [podGroup(world, ID)]]);
    expect(world.store.all('SecurityGroupPolicy')).toHaveLength(1);
    expect(world.apply(shared, client()).converge().isReady(CLIENT)).toBe(true);
  });

  it('comes back when the consumer is deleted and applied again at once', () => {
    const world = converge([grant, shared, client()], { flavour });
    world.delete(CLIENT).apply(client()).converge();
    expect([world.isReady(CLIENT), world.cloud.all('SecurityGroup').length]).toEqual([true, 3]);
  });

  it('Invariant 3: stays up, with every ConfigMap key, when a restore loses all status', () => {
    const world = converge([grant, shared, client()], { flavour });
    const holdings = () => [ID, CLIENT].map((id) => [configMap(world, id), Object.keys(world.composed(id)).sort()]);
    const before = holdings();
    for (const object of world.store.all()) if (object.apiVersion.includes('upbound.io')) world.loseStatus(object);
    for (const id of [ID, CLIENT, ID]) world.reconcileApp(id);
    expect(holdings()).toEqual(before);
  });

  it('says what a ServiceAccount that somebody else made still lacks', () => {
    const account = serviceAccount('bi/sql', { annotations: { 'cloudctl.io/allow-claim': 'reports' } });
    const world = converge([grant, shared, account, client({ networkServiceAccountName: 'sql' })], { flavour });
    expect(problem(world, CLIENT, 'ServiceAccountNotAnnotated')!.message).toContain('cloudctl.io/network-identity=sql');
    expect(world.isReady(CLIENT)).toBe(false);
  });
});

describe('a database that no pod can reach', () => {
  it('says so when it is in another VPC than the pods', () => {
    const world = converge([grant, subnetGroupGrant('far', ['shop'])], { presume: [] });
    for (const [name, vpcId] of [
      ['private', 'vpc-1'],
      ['far', 'vpc-2'],
    ]) {
      world.provider.seed('rds/SubnetGroup', { ...HOME, externalName: name, forProvider: { subnetIds: ['subnet-1'] } });
      world.cloud.change(world.cloud.all('SubnetGroup').find((group) => group.name === name)!.arn, {
        attributes: { vpcId },
      });
    }
    world
      .apply(app(ID, { rds: { resources: [database('main'), database('other', { dbSubnetGroupName: 'far' })] } }))
      .converge();
    expect(problem(world, ID, 'DatabaseUnreachable')!.field).toBe('spec.rds.resources[other]');
  });

  it('warns when the pods would have no base group, and leaves their way out open', () => {
    const world = converge([settings({ podBaseSecurityGroupIds: [] }), grant, owner()]);
    expect([condition(world, ID, 'NoWarnings').reason, world.isReady(ID)]).toEqual([
      'PodBaseSecurityGroupsUnset',
      true,
    ]);
    expect(world.cloud.all('SecurityGroupEgressRule').map((rule) => rule.attributes.cidrIpv4)).toContain('0.0.0.0/0');
  });
});

describe('credentials', () => {
  const password = (world) => Buffer.from(world.composed(ID).secret.data.RDS_MAIN_PASSWORD, 'base64').toString();

  it('say when the mirror is off, and the app is still Ready', () => {
    const world = converge([grant, owner()]);
    expect(condition(world, ID, 'CredentialsMirrored')).toMatchObject({ status: 'False', reason: 'MirrorOff' });
    expect([world.isReady(ID), world.composed(ID).secret]).toEqual([true, undefined]);
  });

  it('follow rotation within five minutes, survive a failed read, and appear nowhere but in the Secret', () => {
    const elsewhere: string[] = [];
    const onCall = ({
      response: {
        desired: { secret: _, ...desired },
        ...rest
      },
    }: any) => elsewhere.push(JSON.stringify([desired, rest]));
    const world = converge([grant, owner({ sharedWith: [share(CLIENT)] }), client()], { reader: true, onCall });
    const secret = world.cloud.all('Secret')[0]!;
    expect([world.composed(ID).secret!.metadata.name, password(world)]).toEqual([
      'cart-rds-credentials',
      secret.attributes.password,
    ]);

    world.cloud.change(secret.arn, { attributes: { password: 'r0tated-pa55word' } });
    expect(password(world.elapse(120, 60))).toBe('r0tated-pa55word');
    world.reads = { ...world.reads!, credentials: () => ({ state: 'unknown', why: 'throttled' }) };
    world.converge();
    expect([password(world), reasons(world, ID), world.isReady(ID)]).toEqual([
      'r0tated-pa55word',
      ['CredentialsUnavailable'],
      true,
    ]);
    for (const text of ['r0tated-pa55word', btoa('r0tated-pa55word')]) expect(elsewhere.join()).not.toContain(text);
  });
});
