// The five commands of the install guide: the module on moto, then Helm and Crossplane's package manager on a real API
// server. The providers are stand-in packages with their real CRDs. No pod runs: the function is a process.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { apiVersionOf } from '../../function/crossplane/kinds.ts';
import { kindsFor } from '../../function/services/choices.ts';
import { Cloud } from '../../function/simulator/cloud.ts';
import { apiManifests, buildXpkg } from '../../scripts/package/documents.ts';
import { makeCluster } from '../aws/eks.ts';
import { openTofu, TOFU_PROGRAMS } from '../aws/tofu.ts';
import { appdepsChild } from '../cli/child.ts';
import { type Registry, startRegistry } from '../package/registry.ts';
import { type Moto, startMoto } from '../support/moto.ts';
import { lacks } from '../support/tools.ts';
import { type Plane, startApiServer } from './harness/api-server.ts';
import { app, composed, condition, deploy } from './harness/apps.ts';
import { CLUSTER_DIR, startCrossplane } from './harness/crossplane.ts';
import { functionProcess } from './harness/function.ts';
import { reportDeploymentsAvailable, runKubectlJob } from './harness/kubelet.ts';
import { parseManifests, ROOT, readManifests, yamlFiles } from './harness/manifests.ts';
import { StandInProvider } from './harness/provider.ts';
import { grantCrossplane, grantProvider } from './harness/rbac.ts';
import { type RefusingServer, startRefusingServer } from './harness/refusing-server.ts';
import { HOME } from './harness/settings.ts';
import { CONTROL_PLANE } from './harness/shared.ts';
import { until } from './harness/until.ts';

const programs = [...CONTROL_PLANE.programs!, ...TOFU_PROGRAMS, 'crane', 'crossplane', 'helm'];
const NAMESPACE = 'crossplane-system';
const KINDS = kindsFor(['sqs', 'sns', 'dynamodb', 's3'], false);
const GROUPS = [...new Set(KINDS.map(({ group }) => group))].sort();
const pkg = (kind: string) => ({ apiVersion: 'pkg.crossplane.io/v1', kind });

/** Returns their CRDs. The provider configs, which are the family provider's, go with those of IAM. */
async function pushProviders({ dir, host, run }: Registry): Promise<any[]> {
  const files = yamlFiles(join(process.env.APPDEPS_CRDS_DIR!, 'provider-aws-v2.6.0/namespaced'));
  const all = [];
  for (const name of GROUPS) {
    const crds = files
      .filter((file) => file.includes(`/${name}.`) || (name === 'iam' && file.includes('/aws.m.')))
      .flatMap(readManifests);
    const meta = {
      ...{ apiVersion: 'meta.pkg.crossplane.io/v1', kind: 'Provider' },
      metadata: { name },
      spec: { capabilities: ['safe-start'] },
    };
    const file = buildXpkg(join(dir, `${name}.xpkg`), [meta, ...crds]);
    await run('crossplane', ['xpkg', 'push', '-f', file, `${host}/providers/provider-aws-${name}:v2.6.0`]);
    all.push(...crds);
  }
  return all;
}

async function valuesFromModule(moto: Moto): Promise<string> {
  await makeCluster(moto, 'my-cluster');
  const tofu = await openTofu(moto, join(ROOT, 'package/terraform'));
  try {
    await tofu.run('apply', '-auto-approve', '-var=cluster_name=my-cluster');
    return await tofu.run('output', '-raw', 'helm_values');
  } finally {
    tofu.close();
  }
}

describe.skipIf(lacks('the chart on a control plane', { ...CONTROL_PLANE, programs }))('the chart', () => {
  let [registry, plane, moto]: [Registry?, Plane?, Moto?] = [];
  let proxy: RefusingServer;
  let provider: StandInProvider;
  let stack;
  const helm = (...args: string[]) =>
    registry!.run('helm', [...args, '-n', NAMESPACE], { KUBECONFIG: plane!.kubeconfig });
  const doctor = () => appdepsChild(['doctor', '--kubeconfig', plane!.kubeconfig], { env: moto!.env });
  const [checkout] = readManifests(join(ROOT, 'examples/checkout/app.yaml'));

  /** Crossplane's process, and the Deployment that its own chart would run it by. */
  async function installCrossplane(plane: Plane, providerCrds: any[]) {
    mkdirSync(join(plane.dir, 'xpkg'), { recursive: true });
    const burst = '--circuit-breaker-burst=1000';
    const crossplane = await startCrossplane(plane, {
      env: proxy.proxyEnv,
      args: ['--package-runtime=Deployment', burst],
    });
    const values = [`--set=args={${burst}},image.tag=v2.4.0`, '--show-only=templates/deployment.yaml'];
    const [deployment] = parseManifests(
      await helm('template', 'crossplane', join(CLUSTER_DIR, 'charts/crossplane'), ...values),
    );
    await plane.kube.apply(deployment);
    // What `crossplane core init` and the RBAC manager would do.
    await plane.kube.apply({
      apiVersion: 'pkg.crossplane.io/v1beta1',
      kind: 'DeploymentRuntimeConfig',
      metadata: { name: 'default' },
      spec: {},
    });
    await grantCrossplane(
      plane,
      'composites',
      apiManifests('namespaced').filter(({ kind }) => kind === 'CompositeResourceDefinition'),
    );
    await grantCrossplane(plane, 'provider-aws', providerCrds);
    await grantProvider(plane, providerCrds);
    return crossplane;
  }

  beforeAll(async () => {
    // One by one, so that afterAll can stop those that started before one failed.
    proxy = await startRefusingServer();
    registry = await startRegistry();
    moto = await startMoto(HOME);
    plane = await startApiServer();
    await registry.pushBase();
    const [values, crds] = await Promise.all([
      valuesFromModule(moto),
      pushProviders(registry),
      registry.package('--push'),
    ]);
    const { serverCertsDir } = await installCrossplane(plane, crds);
    reportDeploymentsAvailable(plane);

    const [{ kube, kubeconfig }, { host, dir }] = [plane, registry];
    writeFileSync(join(dir, 'values.yaml'), values);
    const repositories = `--set=repository=${host}/acme/platform,providers.repository=${host}/providers`;
    await Promise.all([
      helm('install', 'appdeps', 'package/install', '--timeout=15m', repositories, '-f', join(dir, 'values.yaml')),
      runKubectlJob(plane, NAMESPACE, 'appdeps-provider-config'),
    ]);

    await until('the packages', async () => {
      const all = await Promise.all(['Function', 'Configuration', 'Provider'].map((kind) => kube.list(pkg(kind))));
      return all.every((list) => list.length > 0 && list.every((one) => condition(one, 'Healthy')?.status === 'True'));
    });
    const server = await functionProcess(plane, { TLS_SERVER_CERTS_DIR: serverCertsDir });
    await server.start();
    const [{ metadata }] = await kube.list(pkg('FunctionRevision'));
    const revision = { ...pkg('FunctionRevision'), metadata };
    await kube.patch(revision, { metadata: { annotations: { 'crossplane.io/paused': 'true' } } });
    await until('the pause', async () => JSON.stringify((await kube.get(revision)).status).includes('Paused'));
    await kube.patch(
      revision,
      { status: { endpoint: `passthrough:///localhost:${server.port}` } },
      { subresource: 'status' },
    );

    provider = new StandInProvider(plane.login('provider'), new Cloud());
    provider.model.configs.set('default', { accountId: HOME.accountId, partition: 'aws' });
    const kinds = KINDS.map((kind) => ({ kind: kind.name, apiVersion: apiVersionOf(kind, 'namespaced') }));
    for (const kind of kinds) await until(`${kind.kind} to be served`, () => kube.serves(kind));
    provider.watch(kinds);
    plane.onStop(() => provider.stop());
    stack = { flavour: 'namespaced', kube, kubeconfig };
  });
  afterAll(async () => {
    proxy?.stop();
    registry?.stop();
    await Promise.all([plane?.stop(), moto?.stop()]);
  });

  it('installs the providers of the chosen services alone, and doctor passes', async () => {
    const providers = await plane!.kube.list(pkg('Provider'));
    expect(providers.map(({ metadata }) => metadata.name)).toEqual(
      GROUPS.map((name) => `providers-provider-aws-${name}`),
    );
    const { code, stdout } = await doctor();
    expect(stdout).toContain('10 checks passed');
    expect(code).toBe(0);
  });

  it('brings the checkout example to Ready, and refuses a service that was not chosen', async () => {
    await deploy(stack, checkout);
    const secrets = app('checkout', 'other', { secretsmanager: { resources: [{ name: 'token' }] } });
    await expect(plane!.kube.create(secrets)).rejects.toThrow('spec.secretsmanager is not offered in this cluster');
  });

  it('deletes no app when it is uninstalled, and doctor then names what is gone', async () => {
    const uids = async () =>
      (await composed(stack, checkout)).map(({ metadata }) => [metadata.uid, metadata.deletionTimestamp]);
    const before = await uids();
    expect(before).not.toEqual([]);
    await helm('uninstall', 'appdeps');
    const { code, stdout } = await doctor();
    expect([code, stdout]).toEqual([
      1,
      expect.stringMatching(/appdeps:tenant does not exist.*9 checks passed, 1 failed/s),
    ]);
    expect(await uids()).toEqual(before);
    await deploy(stack, { ...checkout, spec: { ...checkout.spec, sns: { resources: [{ name: 'added' }] } } });
  });

  it('reached for nothing outside, and refused no write of the provider', () => {
    expect([proxy.requests, [...provider.refusals]]).toEqual([[], []]);
  });
});
