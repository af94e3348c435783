// Parameters, replicas and static passwords under the provider's own code. tools/moto/databases.py has what moto lacked.

import { describe, expect } from 'vitest';
import { app, apply, connection, deploy, ledgerEntry, reconcile, reports, untilApp } from '../e2e/harness/apps.ts';
import { until } from '../e2e/harness/until.ts';
import { CLUSTER, INSTANCE } from '../services/scenes.ts';
import { lacks } from '../support/tools.ts';
import { callsTo } from './account.ts';
import { expectRest } from './harness/rest.ts';
import { allowDatabases, PROVIDER_STACK, poll, story, unique } from './harness/story.ts';

const paramsOf = async (stack, match: string, operation: string) =>
  (await callsTo(stack, match, operation)).map(({ params }) => params);

async function scene(stack, base) {
  const namespace = unique('data');
  await allowDatabases(stack, namespace);
  const secret = (name) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name } });
  return {
    namespace,
    secret,
    owner: (fields = {}) =>
      app(namespace, 'owner', { rds: { resources: [{ ...base, masterPassword: 'Static', ...fields }] } }),
    published: async () => atob((await stack.kube.get(secret('owner-rds-credentials'))).data.RDS_IT_PASSWORD),
  };
}

describe.skipIf(lacks('databases under the provider', PROVIDER_STACK))('under the provider', () => {
  for (const [base, kind, flavour] of [
    [INSTANCE, 'Instance', 'claim'],
    [CLUSTER, 'Cluster', 'namespaced'],
  ] as const) {
    story(
      `the static password of ${base.engine} outlives a deleted Secret, and is replaced when asked`,
      async (stack) => {
        const { namespace, secret, owner, published } = await scene(stack, base);
        const sent = async () =>
          (await paramsOf(stack, namespace, `ModifyDB${kind}`)).flatMap(
            ({ MasterUserPassword }) => MasterUserPassword ?? [],
          );
        await deploy(stack, owner());
        const first = await published();
        expect(await paramsOf(stack, namespace, `CreateDB${kind}`)).toMatchObject([{ MasterUserPassword: first }]);

        await stack.kube.delete(secret('owner.it.master-password'));
        await reconcile(stack, owner());
        await reports(stack, owner(), 'MasterPasswordMissing');
        await poll(stack, owner());
        expect([await sent(), await stack.kube.get(secret('owner.it.master-password'))]).toEqual([[], undefined]);

        await apply(stack, owner({ masterPasswordVersion: 2 }));
        await until('the new password', async () => (await published()) !== first);
        await expectRest(stack, owner());
        expect(await sent()).toEqual([await published()]);
      },
      [flavour],
    );
  }

  story('a replica and a parameter group come and go', async (stack) => {
    const { namespace, owner } = await scene(stack, INSTANCE);
    const parameters = { max_connections: '50', work_mem: '8192' };
    const [live] = await deploy(stack, owner({ readReplicas: 1, parameters }));
    const { awsName } = ledgerEntry(live, 'rds-replica', 'rds#it#replica-1');
    expect((await connection(stack, owner()))!.RDS_IT_READER_HOST).toMatch(`${awsName}.`);
    expect((await paramsOf(stack, namespace, 'ModifyDBParameterGroup')).flatMap((call) => call.Parameters)).toEqual(
      expect.arrayContaining([
        { ParameterName: 'max_connections', ParameterValue: '50', ApplyMethod: 'pending-reboot' },
        { ParameterName: 'work_mem', ParameterValue: '8192', ApplyMethod: 'immediate' },
      ]),
    );

    await apply(stack, owner());
    await untilApp(stack, owner(), 'to have let both go', ({ status }) =>
      status.managedResources.every(({ type }) => !type.startsWith('rds-')),
    );
    await reports(stack, owner(), 'RebootMayBeDue');
    expect(await paramsOf(stack, namespace, 'DeleteDBInstance')).toMatchObject([{ DBInstanceIdentifier: awsName }]);
    expect(await paramsOf(stack, namespace, 'DeleteDBParameterGroup')).toHaveLength(1);
    await expectRest(stack, owner());
  });
});
