// The Configuration, installed by Crossplane's own package manager from a registry on loopback. There is no kubelet,
// so it ends at the Deployments. The providers are stand-in packages, of which only SQS holds its real CRDs.

import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { MR_KINDS } from '../../function/services/index.ts';
import { crdNames } from '../../scripts/package/configuration.ts';
import { apiManifests, buildXpkg, parseManifests } from '../../scripts/package/documents.ts';
import { suffix, VERSION } from '../../scripts/package/release.ts';
import { kustomize } from '../package/kustomize.ts';
import { type Registry, startRegistry } from '../package/registry.ts';
import { OPTIONAL_PROVIDERS } from '../support/fleet.ts';
import { lacks } from '../support/tools.ts';
import { type Plane, startApiServer } from './harness/api-server.ts';
import { app, condition } from './harness/apps.ts';
import { startCrossplane } from './harness/crossplane.ts';
import { grantCrossplane } from './harness/rbac.ts';
import { type RefusingServer, startRefusingServer } from './harness/refusing-server.ts';
import { CONTROL_PLANE, FLAVOURS } from './harness/shared.ts';
import { until } from './harness/until.ts';

const NEEDS = { ...CONTROL_PLANE, programs: [...CONTROL_PLANE.programs!, 'crane', 'crossplane'] };
const SERVICES = [...new Set(MR_KINDS.map(({ group }) => group))].filter(
  (group) => !OPTIONAL_PROVIDERS.includes(group),
);
const FUNCTION = 'acme-platform-function-app-dependencies';
const pkg = (kind: string, name = '') => ({ apiVersion: 'pkg.crossplane.io/v1', kind, metadata: { name } });

async function pushProviders({ dir, host, run }: Registry) {
  const meta = (name: string) => ({
    apiVersion: 'meta.pkg.crossplane.io/v1',
    kind: 'Provider',
    metadata: { name },
    spec: { capabilities: ['safe-start'] },
  });
  const crds = ['cluster', 'namespaced'].flatMap((scope) => {
    const folder = join(process.env.APPDEPS_CRDS_DIR!, 'provider-aws-v2.6.0', scope);
    const files = readdirSync(folder).filter((file) => file.startsWith('sqs.'));
    return files.flatMap((file) => parseManifests(readFileSync(join(folder, file), 'utf8')));
  });
  const push = (file: string, image: string) =>
    run('crossplane', ['xpkg', 'push', '-f', file, `${host}/providers/${image}`]);
  await push(buildXpkg(join(dir, 'sqs.xpkg'), [meta('sqs'), ...crds]), 'provider-aws-sqs:v2.6.0');
  await push(buildXpkg(join(dir, 'empty.xpkg'), [meta('empty')]), 'provider-aws-sqs:v2.7.0');
  for (const service of SERVICES.filter((name) => name !== 'sqs')) {
    await run('crane', [
      'copy',
      `${host}/providers/provider-aws-sqs:v2.7.0`,
      `${host}/providers/provider-aws-${service}:v2.6.0`,
    ]);
  }
}

describe.skipIf(lacks('the install', NEEDS))('the install', () => {
  let registry: Registry;
  let proxy: RefusingServer;

  beforeAll(async () => {
    proxy = await startRefusingServer();
    registry = await startRegistry();
    await registry.pushBase();
    await Promise.all([registry.package('--push'), pushProviders(registry)]);
  });
  afterAll(() => {
    proxy?.stop();
    registry?.stop();
  });

  describe.each(FLAVOURS)('%s', (flavour) => {
    let plane: Plane;
    const configuration = pkg('Configuration', `acme-platform-configuration-app-dependencies${suffix(flavour)}`);
    const example = (kind: string, name: string) =>
      kustomize('example').find((each) => each.kind === kind && each.metadata.name === name);
    const applyManifest = () =>
      registry.run('kubectl', ['apply', '-f', join(registry.out, `install${suffix(flavour)}.yaml`)], {
        KUBECONFIG: plane.kubeconfig,
      });
    const deploymentOf = async (name: string) =>
      (await plane.kube.list({ apiVersion: 'apps/v1', kind: 'Deployment' })).find(({ metadata }) =>
        metadata.name.startsWith(name),
      );
    const healthy = () =>
      until(
        'the Configuration',
        async () => condition(await plane.kube.get(configuration), 'Healthy')?.status === 'True',
        {
          explain: async () => JSON.stringify((await plane.kube.get(configuration))?.status),
        },
      );

    beforeAll(async () => {
      plane = await startApiServer();
      // In a pod the package cache is a volume.
      mkdirSync(join(plane.dir, 'xpkg'), { recursive: true });
      await startCrossplane(plane, { env: proxy.proxyEnv, args: ['--package-runtime=Deployment'] });
      // `crossplane core init` makes this one.
      await plane.kube.apply({
        apiVersion: 'pkg.crossplane.io/v1beta1',
        kind: 'DeploymentRuntimeConfig',
        metadata: { name: 'default' },
        spec: {},
      });
      const images = example('ImageConfig', 'provider-aws');
      images.spec.matchImages = [{ prefix: `${registry.host}/providers/provider-aws-` }];
      for (const object of [example('DeploymentRuntimeConfig', 'provider-aws'), images]) await plane.kube.apply(object);

      // What Crossplane's RBAC manager would do on seeing the XRDs.
      const xrds = apiManifests(flavour).filter(({ kind }) => kind === 'CompositeResourceDefinition');
      await grantCrossplane(plane, 'composites', xrds);

      // One way in for each flavour. The manifest is applied over both below.
      if (flavour === 'claim') await applyManifest();
      else {
        const image = `${registry.host}/acme/platform/configuration-app-dependencies:${VERSION}`;
        await registry.run('crossplane', ['xpkg', 'install', 'configuration', image], { KUBECONFIG: plane.kubeconfig });
      }
      await healthy();
    });
    afterAll(() => plane?.stop());

    it('brings the function under the name that the Compositions call, and the pinned providers', async () => {
      const { kube } = plane;
      expect((await kube.list(pkg('Function'))).map(({ metadata }) => metadata.name)).toEqual([FUNCTION]);
      const compositions = await kube.list({ apiVersion: 'apiextensions.crossplane.io/v1', kind: 'Composition' });
      expect(compositions.map(({ spec }) => spec.pipeline[0].functionRef.name)).toEqual([FUNCTION, FUNCTION]);
      expect((await kube.list(pkg('Provider'))).map(({ spec }) => spec.package).sort()).toEqual(
        SERVICES.map((service) => `${registry.host}/providers/provider-aws-${service}:v2.6.0`).sort(),
      );
    });

    it.each([
      ['v2', 'CompositeResourceDefinition', 'Established'],
      ['v1', 'CompositionRevision', 'ValidPipeline'],
    ])('has each %s %s %s', async (version, kind, type) => {
      const statuses = async () =>
        (await plane.kube.list({ apiVersion: `apiextensions.crossplane.io/${version}`, kind })).map(
          (each) => condition(each, type)?.status,
        );
      await expect.poll(statuses, { timeout: 240_000, interval: 500 }).toEqual(['True', 'True']);
    });

    it('serves the API, and of the provider only the kinds that we use', async () => {
      const { kube } = plane;
      const accepted = await until('the API', () =>
        kube.create(app('default', 'a', { sqs: { resources: [{ name: 'a' }] } }), { dryRun: true }),
      );
      expect(accepted.spec.sqs.resources[0].deletionPolicy).toBe('Retain');

      const wanted = crdNames(flavour).filter((name) => name.includes('.sqs.'));
      const definitions = await until('the activation', async () => {
        const all = await kube.list({
          apiVersion: 'apiextensions.crossplane.io/v1alpha1',
          kind: 'ManagedResourceDefinition',
        });
        return all.filter((each) => condition(each, 'Established')?.status === 'True').length >= wanted.length && all;
      });
      expect(definitions.length).toBeGreaterThan(wanted.length);
      expect(
        definitions
          .filter(({ spec }) => spec.state === 'Active')
          .map(({ metadata }) => metadata.name)
          .sort(),
      ).toEqual(wanted);
    });

    it("runs the providers under the example's ServiceAccount", async () => {
      const deployment = await until('a provider', () => deploymentOf('providers-provider-aws-sqs'));
      expect(deployment.spec.template.spec.serviceAccountName).toBe('provider-aws');
    });

    it("keeps the platform's settings when the manifest is applied, and gives the function restricted pods", async () => {
      const { kube } = plane;
      const settings = await kube.apply(example('EnvironmentConfig', 'app-dependencies'));
      await applyManifest();
      expect(await kube.get(settings)).toEqual(settings);

      const { spec } = await until('two replicas', async () => {
        const deployment = await deploymentOf(FUNCTION);
        return deployment.spec.replicas === 2 && deployment;
      });
      const [container] = spec.template.spec.containers;
      expect(container.image).toBe(`${registry.host}/acme/platform/function-app-dependencies:${VERSION}`);
      expect(container.ports.map(({ name }) => name).sort()).toEqual(['grpc', 'health', 'metrics']);
      const [budget] = await kube.list({ apiVersion: 'policy/v1', kind: 'PodDisruptionBudget' });
      expect(spec.template.metadata.labels).toMatchObject(budget.spec.selector.matchLabels);

      const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
      await kube.patch(
        { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'crossplane-system' } },
        { metadata: { labels } },
      );
      const pod = (podSpec: object) =>
        kube.create(
          { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a', namespace: 'crossplane-system' }, spec: podSpec },
          { dryRun: true },
        );
      const bare = { ...spec.template.spec, securityContext: {} };
      await until('the restriction', () =>
        pod(bare).then(
          () => false,
          ({ message }) => message.includes('PodSecurity'),
        ),
      );
      await expect(pod(spec.template.spec)).resolves.toHaveProperty('kind', 'Pod');
    });

    it('reached for nothing outside', () => {
      expect(proxy.requests).toEqual([]);
    });
  });
});
