import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { ENTRIES } from '../services/scenes.ts';
import { share, subnetGroupGrant } from '../support/fleet.ts';
import { appMay } from '../support/iam.ts';
import { lacks } from '../support/tools.ts';
import { CONTROL_PLANE } from './harness/api-server.ts';
import {
  app,
  apply,
  composed,
  condition,
  connection,
  deploy,
  ledgerEntry,
  ready,
  reconcile,
  reports,
} from './harness/apps.ts';
import { installCrdFiles, yamlFiles } from './harness/manifests.ts';
import { HOME } from './harness/settings.ts';
import { awsNow, story } from './harness/story.ts';
import { until } from './harness/until.ts';

async function allowNetwork(stack, namespace) {
  await stack.controls.seedAws('rds/SubnetGroup', { ...HOME, externalName: namespace });
  await apply(stack, subnetGroupGrant(namespace, [namespace]));
}

const owning = (namespace, type, fields = {}, more = {}) =>
  app(namespace, 'owner', { [type]: { resources: [{ ...ENTRIES[type], ...fields }] }, ...more });
const consuming = (namespace, type) =>
  app(`${namespace}-user`, 'user', {
    [type]: { consumes: [{ namespace, name: 'owner', resourceName: 'it', as: 'it' }] },
  });

describe.skipIf(lacks('secrets, caches and domains on a control plane', CONTROL_PLANE))('on a control plane', () => {
  story('a secret works without External Secrets Operator, and is synced once that is installed', async (stack) => {
    const owner = owning('vault', 'secretsmanager', { sync: { secretName: 'api-keys' } });
    const [live] = await deploy(stack, owner);
    await reports(stack, owner, 'SyncUnavailable');

    await installCrdFiles(stack.kube, yamlFiles(join(process.env.APPDEPS_CRDS_DIR!, 'external-secrets-v2.9.0')));
    await reconcile(stack, owner);
    await reports(stack, owner, 'SecretNotSynced');
    const external = (await composed(stack, owner)).find(({ kind }) => kind === 'ExternalSecret');
    expect(external.spec.dataFrom[0].extract.key).toBe(ledgerEntry(live, 'secretsmanager', 'it').arn);

    const status = { conditions: [{ type: 'Ready', status: 'True' }] };
    await stack.kube.patch(external, { status }, { subresource: 'status' });
    await until('the sync', async () => condition(await ready(stack, owner), 'SecretsSynced').status === 'True');
  });

  story('a cache gives its token to a consumer, and makes no new one when its Secret is deleted', async (stack) => {
    await allowNetwork(stack, 'cache');
    const fields = { subnetGroupName: 'cache', sharedWith: [share('cache-user/user', 'ReadWrite')] };
    const [owner, consumer] = [owning('cache', 'elasticache', fields), consuming('cache', 'elasticache')];
    const [live] = await deploy(stack, owner, consumer);
    const accepted = async () =>
      (await stack.controls.awsResource(ledgerEntry(live, 'elasticache', 'it').arn))!.parts!.auth!.tokens;
    const secret = (namespace, name) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name } });
    const token = atob(
      (await stack.kube.get(secret('cache-user', 'user-elasticache-credentials'))).data.ELASTICACHE_IT_AUTH_TOKEN,
    );
    expect(await accepted()).toEqual([token]);

    await stack.kube.delete(secret('cache', 'owner.it.auth-token'));
    await reconcile(stack, owner);
    await reports(stack, owner, 'AuthTokenMissing');
    expect(await accepted()).toEqual([token]);
    await apply(stack, owning('cache', 'elasticache', { ...fields, authToken: { version: 2 } }));
    // Crossplane can stamp the Ready from before an edit with the generation of the edit.
    await until('the new token', async () => (await accepted()).length > 1);
    await ready(stack, owner);
    expect(await accepted()).toEqual([token, expect.any(String)]);
  });

  story('a domain waits for its provider while the rest works, and then admits a reader', async (stack) => {
    await allowNetwork(stack, 'search');
    const fields = { subnetGroupName: 'search', sharedWith: [share('search-user/user', 'ReadOnly')] };
    const owner = owning('search', 'opensearch', fields, { sqs: { resources: [{ name: 'jobs' }] } });
    await apply(stack, owner);
    await reports(stack, owner, 'ProviderNotInstalled');
    await until('the queue', async () => (await connection(stack, owner))?.SQS_JOBS_URL);

    await stack.controls.installSearchProvider();
    await reconcile(stack, owner);
    const [live] = await deploy(stack, owner, consuming('search', 'opensearch'));
    const [aws, { arn }] = [await awsNow(stack), ledgerEntry(live, 'opensearch', 'it')];
    const may = (path) => appMay(aws, 'search-user/user', 'es:ESHttpPost', arn + path);
    expect([await may('/logs/_search'), await may('/logs/_doc/_search')]).toEqual([true, false]);
  });
});
