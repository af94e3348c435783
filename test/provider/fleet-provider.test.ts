// What the provider does in the cluster, beside its calls to AWS: it records usages, and reads and writes Secrets.

import { describe, expect } from 'vitest';
import { app, condition, deploy, remove } from '../e2e/harness/apps.ts';
import { until } from '../e2e/harness/until.ts';
import { lacks } from '../support/tools.ts';
import { providerConfigKind, providerConfigSpec } from './harness/provider.ts';
import { HOME, OWN_CONFIG, providerRoleArn, SUBNET_GROUP } from './harness/settings.ts';
import { FLAVOURS, managed, PROVIDER_STACK, story, unique } from './harness/story.ts';

const TABLE = { dynamodb: { resources: [{ name: 'notes', partitionKey: 'id' }] } };

describe.skipIf(lacks("the provider's usages and Secrets", PROVIDER_STACK))('the provider', () => {
  story(
    'keeps a deleted provider config until no app uses it',
    async (stack) => {
      const spec = providerConfigSpec(providerRoleArn(HOME));
      const config = await stack.kube.apply({
        ...providerConfigKind(stack.flavour),
        metadata: { name: OWN_CONFIG },
        spec,
      });
      const user = app(unique('own-config'), 'notes', TABLE);
      await deploy(stack, user);
      const users = (await managed(stack, user)).length;
      await until('each usage to be counted', async () => (await stack.kube.get(config)).status.users === users);

      await stack.kube.delete(config);
      await until('the config to be held', async () => condition(await stack.kube.get(config), 'Terminating'));
      await remove(stack, user);
      await until('the config to go', async () => !(await stack.kube.get(config)));
    },
    FLAVOURS,
  );

  // The function asks for no connection details, so this managed resource is written as a platform team would write it.
  story("takes a database's password from one Secret, and writes its connection details to another", async (stack) => {
    const { kube, controls } = stack;
    const namespace = await kube.namespace(unique('secrets'));
    const secret = (name: string) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name } });
    await kube.apply({ ...secret('master'), stringData: { password: 'from-the-secret' } });
    const instance = await kube.apply({
      apiVersion: 'rds.aws.m.upbound.io/v1beta1',
      kind: 'Instance',
      metadata: { namespace, name: 'main' },
      spec: {
        forProvider: {
          region: HOME.region,
          identifier: namespace,
          engine: 'postgres',
          instanceClass: 'db.t4g.micro',
          allocatedStorage: 20,
          dbSubnetGroupName: SUBNET_GROUP,
          username: 'owner',
          passwordSecretRef: { name: 'master', key: 'password' },
        },
        writeConnectionSecretToRef: { name: 'connection' },
      },
    });
    await until('the database', async () => condition(await kube.get(instance), 'Ready')?.status === 'True');

    const created = (await controls.awsJournal({ match: namespace })).filter(
      (call) => call.operation === 'CreateDBInstance',
    );
    expect(created).toMatchObject([{ params: { MasterUserPassword: 'from-the-secret' } }]);
    const { data } = await until('the connection details', async () => {
      const written = await kube.get(secret('connection'));
      return written.data.host && written;
    });
    const { atProvider } = (await kube.get(instance)).status;
    expect(data).toMatchObject({ host: btoa(atProvider.address), password: btoa('from-the-secret') });
    expect(JSON.stringify(atProvider)).not.toContain('from-the-secret');
  });
});
