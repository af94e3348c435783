// Kinds whose controller, or whose API, has a way of its own to get stuck.

import { S3 } from '@aws-sdk/client-s3';
import { describe, expect } from 'vitest';
import {
  app,
  apply,
  condition,
  connection,
  deploy,
  ledgerEntry,
  ready,
  remove,
  reports,
  untilApp,
} from '../e2e/harness/apps.ts';
import { until } from '../e2e/harness/until.ts';
import { lacks } from '../support/tools.ts';
import { accountOf, elements } from './account.ts';
import { inject, setPaused } from './faults.ts';
import { expectRest } from './harness/rest.ts';
import { SUBNET_GROUP } from './harness/settings.ts';
import { allowDatabases, managed, PROVIDER_STACK, type ProviderStack, poll, story, unique } from './harness/story.ts';
import { untilManaged } from './managed.ts';
import { TEMPLATE } from './shop.ts';

const DATABASE = {
  name: 'main',
  dbSubnetGroupName: SUBNET_GROUP,
  engine: 'postgres',
  engineVersion: '17',
  instanceClass: 'db.t4g.small',
  allocatedStorage: 20,
};

/** Grants the subnet group to the namespace. Returns what makes an app there, of a database with these settings. */
async function withDatabase(stack: ProviderStack, namespace: string) {
  await allowDatabases(stack, namespace);
  return (more = {}) => app(namespace, 'shop', { rds: { resources: [{ ...DATABASE, ...more }] } });
}

const GROUP = ['ec2-securitygroup', 'main#securitygroup'] as const;

describe.skipIf(lacks('single kinds under the provider', PROVIDER_STACK))('the provider and the function agree', () => {
  story(
    'on an alarm with no topic and a stack with empty fields, which is then updated and released',
    async (stack) => {
      const namespace = unique('stacks-empty');
      const account = accountOf(stack);
      const alarmed = { sns: { resources: [{ name: 'events' }] }, alarms: { enabled: true } };
      const entry = { name: 'extras', capabilities: [], notificationArns: [], parameters: {} };
      const withTemplate = (template: string) =>
        app(namespace, 'shop', { ...alarmed, cloudformation: { stacks: [{ ...entry, template }] } });

      const [live] = await deploy(stack, withTemplate(TEMPLATE));
      const { awsName, arn } = ledgerEntry(live, 'cloudformation', 'extras');
      expect((await managed(stack, live)).map(({ kind }) => kind)).toContain('MetricAlarm');
      await expectRest(stack, live);

      await apply(stack, withTemplate(TEMPLATE.replace('first', 'second')));
      await until(
        'the new output',
        async () => (await connection(stack, live))?.CLOUDFORMATION_EXTRAS_EDITION === 'second',
        { everyMs: 1000 },
      );
      expect(await account.stack(awsName)).toMatchObject({ id: arn, outputs: { Edition: 'second' } });

      await apply(stack, app(namespace, 'shop', alarmed, { 'cloudctl.io/release': 'cloudformation/extras' }));
      await untilApp(stack, live, 'to release its stack', (now) => !ledgerEntry(now, 'cloudformation', 'extras'));
      const released = await account.stack(awsName);
      expect(released).toMatchObject({ id: arn, status: 'UPDATE_COMPLETE', outputs: { Edition: 'second' } });
      expect(released.tags).toHaveProperty(['cloudctl.io/released-from'], `${namespace}/shop`);
      expect(released.tags).not.toHaveProperty(['cloudctl.io/owner']);
    },
  );

  story('on a lifecycle configuration whose create was denied', async (stack) => {
    const namespace = unique('denied-lifecycle');
    const shop = app(namespace, 'shop', { s3: { resources: [{ name: 'files', backup: { enabled: true } }] } });
    const denial = await inject(stack, namespace, 'PutBucketLifecycleConfiguration', 'denied');
    await apply(stack, shop);
    await denial.untilHit('PutBucketLifecycleConfiguration');
    await reports(stack, shop, 'PermissionDenied');
    await denial.remove();

    const Bucket = ledgerEntry(await ready(stack, shop), 's3', 'files').awsName;
    const { Rules } = await new S3(stack.aws.clientConfig).getBucketLifecycleConfiguration({ Bucket });
    expect(Rules).toMatchObject([{ Status: 'Enabled' }]);
  });

  story('on a role policy whose role is deleted first', async (stack) => {
    const namespace = unique('role-first');
    const account = accountOf(stack);
    const [live] = await deploy(stack, app(namespace, 'shop', { sns: { resources: [{ name: 'events' }] } }));
    const role = live.status.iamRoleARN.split('/').at(-1);
    const policy = (await managed(stack, live)).find(({ kind }) => kind === 'RolePolicy');

    // The two are deleted side by side. This one is kept from reading until the other has gone.
    await setPaused(stack, [policy], true);
    const removed = remove(stack, live);
    await until('the role to go', async () => !(await account.role(role)));
    expect((await stack.kube.get(policy)).metadata.finalizers).toContain('finalizer.managedresource.crossplane.io');
    const since = await stack.controls.awsJournalLength();
    await setPaused(stack, [policy], false);
    await removed;

    // The shipped policies judge this call when the tier ends.
    const calls = await stack.controls.awsJournal({ match: role, since });
    expect(calls).toContainEqual(expect.objectContaining({ operation: 'GetRolePolicy', status: 404 }));
  });

  story('on a security group whose id was lost, and which is then released and adopted again', async (stack) => {
    const namespace = unique('fragile-group');
    const account = accountOf(stack);
    const shop = await withDatabase(stack, namespace);
    const hold = await inject(stack, `${namespace}-shop-main`, 'CreateSecurityGroup', 'hold');
    await apply(stack, shop());
    await hold.untilHit('CreateSecurityGroup');
    await stack.controls.killProvider(namespace);
    await hold.remove();
    const [{ params }] = (await account.writes(`${namespace}-shop-main`)).filter(({ fault }) => fault === 'hold');
    const made = await account.securityGroup(params.GroupName);
    expect(JSON.stringify(await managed(stack, shop()))).not.toContain(made.id);

    await stack.controls.startProvider(namespace);
    expect(ledgerEntry(await ready(stack, shop()), ...GROUP).arn).toContain(made.id);
    expect((await account.securityGroup(params.GroupName)).admits).toHaveLength(1);

    await apply(stack, app(namespace, 'shop', {}, { 'cloudctl.io/release': 'rds/main' }));
    const isReleased = (now) => !ledgerEntry(now, 'rds', 'main') && !ledgerEntry(now, ...GROUP);
    await untilApp(stack, shop(), 'to release its database', isReleased);
    const { tags } = await account.securityGroup(params.GroupName);
    expect(tags).toHaveProperty(['cloudctl.io/released-from'], `${namespace}/shop`);
    expect(tags).not.toHaveProperty(['cloudctl.io/owner']);

    await deploy(stack, shop({ adopt: true }));
    const adopted = await account.securityGroup(params.GroupName);
    expect(adopted).toMatchObject({ id: made.id, tags: { 'cloudctl.io/owner': `${namespace}/shop` } });
    expect(adopted.admits).toHaveLength(1);
  });

  story('on a change that RDS holds back until its maintenance window', async (stack) => {
    const namespace = unique('deferred');
    const shop = await withDatabase(stack, namespace);
    const [live] = await deploy(stack, shop());
    const DBInstanceIdentifier = ledgerEntry(live, 'rds', 'main').awsName;
    const classes = async () =>
      elements(
        await stack.aws.query('rds', { Action: 'DescribeDBInstances', DBInstanceIdentifier }),
        'DBInstanceClass',
      );

    await apply(stack, shop({ instanceClass: 'db.t4g.large' }));
    await reports(stack, live, 'ChangePending');
    const onlyObserves = ({ spec }) => spec.managementPolicies.join() === 'Observe';
    const [{ metadata }] = await untilManaged(stack, live, 'to stop updating', onlyObserves, ['Instance']);
    // An update that an earlier generation asked for may still start, or end.
    const operations = async () =>
      (await stack.controls.providerJournal(namespace))
        .filter(({ uid, generation }) => uid === metadata.uid && generation >= metadata.generation)
        .map(({ operation }) => operation);
    await until('a read under the new policies', async () => (await operations()).length > 0, { everyMs: 1000 });
    await poll(stack, live);
    expect(new Set(await operations())).toEqual(new Set(['observe']));
    // The class in force, and the pending one.
    expect((await classes()).sort()).toEqual(['db.t4g.large', 'db.t4g.small']);
    expect(condition(await ready(stack, live), 'NoWarnings').reason).toBe('ChangePending');

    await stack.controls.runMaintenanceWindow(DBInstanceIdentifier);
    await poll(stack, live);
    await untilApp(stack, live, 'to stop warning', (now) => condition(now, 'NoWarnings').status === 'True');
    await untilManaged(stack, live, 'to update again', (each) => !onlyObserves(each), ['Instance']);
    await ready(stack, live);
    expect(await classes()).toEqual(['db.t4g.large']);
  });
});
