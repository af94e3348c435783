// Secrets, caches and domains under the provider's own code. tools/moto/caches.py has what moto lacked for it.

import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { describe, expect } from 'vitest';
import { app, apply, connection, deploy, ledgerEntry, ready, reconcile, reports } from '../e2e/harness/apps.ts';
import { until } from '../e2e/harness/until.ts';
import { ENTRIES } from '../services/scenes.ts';
import { share } from '../support/fleet.ts';
import { lacks } from '../support/tools.ts';
import { callsTo } from './account.ts';
import { expectRest } from './harness/rest.ts';
import { allowDatabases, FLAVOURS, PROVIDER_STACK, poll, story, unique } from './harness/story.ts';

const owning = (namespace, type, fields = {}) =>
  app(namespace, 'owner', { [type]: { resources: [{ ...ENTRIES[type], ...fields }] } });
const FORCED = { deletionPolicy: 'Delete', force: true };

describe.skipIf(lacks('secrets, caches and domains under the provider', PROVIDER_STACK))('under the provider', () => {
  story('a secret keeps its value through an edit, and is deleted with its recovery window', async (stack) => {
    const namespace = unique('vault');
    const [live] = await deploy(stack, owning(namespace, 'secretsmanager', FORCED));
    const { arn: SecretId, awsName } = ledgerEntry(live, 'secretsmanager', 'it');
    const secrets = new SecretsManager(stack.aws.clientConfig);
    await secrets.putSecretValue({ SecretId, SecretString: 'the value' });

    const edited = owning(namespace, 'secretsmanager', {
      ...FORCED,
      description: 'Keys',
      sharedWith: [share('team/other')],
    });
    await deploy(stack, edited);
    await expectRest(stack, edited);
    expect((await secrets.getSecretValue({ SecretId })).SecretString).toBe('the value');
    expect((await secrets.getResourcePolicy({ SecretId })).ResourcePolicy).toContain('team/other');
    expect((await callsTo(stack, awsName, 'GetSecretValue')).map(({ caller }) => caller)).toEqual(['test']);

    await apply(stack, app(namespace, 'owner', {}));
    const { params } = await until('the deletion', async () => (await callsTo(stack, awsName, 'DeleteSecret'))[0]);
    expect([params.RecoveryWindowInDays, params.ForceDeleteWithoutRecovery]).toEqual([30, undefined]);
  });

  story(
    'a cache gets a token once, outlives a deleted Secret, and is rotated',
    async (stack) => {
      const namespace = unique('cache');
      await allowDatabases(stack, namespace);
      const cache = (authToken?) => owning(namespace, 'elasticache', { authToken });
      const [live] = await deploy(stack, cache());
      const { awsName } = ledgerEntry(live, 'elasticache', 'it');
      const secret = (name) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name } });
      const published = async () =>
        atob((await stack.kube.get(secret('owner-elasticache-credentials'))).data.ELASTICACHE_IT_AUTH_TOKEN);
      const sent = async () =>
        (await callsTo(stack, awsName, 'ModifyReplicationGroup')).map(({ params }) => [
          params.AuthToken,
          params.AuthTokenUpdateStrategy,
        ]);
      const [{ params }] = await callsTo(stack, awsName, 'CreateReplicationGroup');
      expect(params).toMatchObject({
        AuthToken: await published(),
        TransitEncryptionEnabled: true,
        AtRestEncryptionEnabled: true,
      });

      await stack.kube.delete(secret('owner.it.auth-token'));
      await reconcile(stack, cache());
      await reports(stack, cache(), 'AuthTokenMissing');
      await poll(stack, cache());
      expect([await sent(), await stack.kube.get(secret('owner.it.auth-token'))]).toEqual([[], undefined]);

      // Crossplane can stamp the Ready from before an edit with the generation of the edit.
      async function rotate(authToken, calls: number) {
        await apply(stack, cache(authToken));
        await until('the new token', async () => (await sent())[calls - 1]?.[0] === (await published()));
        await ready(stack, cache());
        return published();
      }
      const second = await rotate({ version: 2 }, 1);
      const third = await rotate({ version: 3, minVersion: 3 }, 3);
      expect(await sent()).toEqual([
        [second, 'ROTATE'],
        [third, undefined],
        [third, 'SET'],
      ]);
      expect(new Set([params.AuthToken, second, third]).size).toBe(3);
      await expectRest(stack, cache());
    },
    FLAVOURS,
  );

  story('a domain is found again after the provider was killed, and gets its policy', async (stack) => {
    const namespace = unique('fragile');
    await allowDatabases(stack, namespace);
    const owner = owning(namespace, 'opensearch', { instanceCount: 2 });
    await apply(stack, owner);
    // The provider pauses for ten minutes after this call. A new one finds the domain at once.
    const { params } = await until('the create', async () => (await callsTo(stack, namespace, 'CreateDomain'))[0]);
    await stack.controls.killProvider(namespace);
    await stack.controls.startProvider(namespace);
    expect(params).toMatchObject({
      DomainEndpointOptions: { EnforceHTTPS: true },
      EncryptionAtRestOptions: { Enabled: true },
      NodeToNodeEncryptionOptions: { Enabled: true },
      ClusterConfig: { InstanceCount: 2, ZoneAwarenessEnabled: true },
      VPCOptions: { SubnetIds: [expect.any(String), expect.any(String)], SecurityGroupIds: [expect.any(String)] },
    });

    const live = await ready(stack, owner);
    await expectRest(stack, owner);
    const updates = await callsTo(stack, params.DomainName, 'UpdateDomainConfig');
    expect(updates.map((call) => Object.keys(call.params).sort())).toEqual([['AccessPolicies', 'DomainName']]);
    expect(updates[0].params.AccessPolicies).toContain(live.status.iamRoleARN.split('/').at(-1));
    expect((await connection(stack, owner))!.OPENSEARCH_IT_URL).toMatch(`https://${params.DomainName}.`);
  });
});
