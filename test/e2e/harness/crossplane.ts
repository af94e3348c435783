// Crossplane's core as a plain process, under the rights that its chart gives it.

import { join } from 'node:path';
import { newAuthority, writeIdentity } from '../../server/pki.ts';
import { freePort } from '../../support/ports.ts';
import { TOOLS_DIR, tool } from '../../support/tools.ts';
import { flags, type Plane } from './api-server.ts';
import { installCrdFiles, readManifests, served, yamlFiles } from './manifests.ts';
import { grantChartRoles, grantCrossplane } from './rbac.ts';

/** The `cluster` folder of Crossplane's source, with the CRDs and the chart of the same version as the program. */
export const CLUSTER_DIR = process.env.APPDEPS_CROSSPLANE_DIR ?? join(TOOLS_DIR, 'crossplane', 'cluster');

export interface Crossplane {
  /** The certificates for a function that this Crossplane calls, laid out as in a pod. */
  readonly serverCertsDir: string;
  readonly metricsUrl: string;
}

export async function startCrossplane(
  plane: Plane,
  { env = {}, args = [] }: { env?: Record<string, string>; args?: string[] } = {},
): Promise<Crossplane> {
  const { kube, dir } = plane;
  await kube.namespace('crossplane-system');
  await installCrdFiles(kube, yamlFiles(join(CLUSTER_DIR, 'crds')));
  await grantChartRoles(plane, join(CLUSTER_DIR, 'charts/crossplane/templates/clusterrole.yaml'));
  // What the chart and `crossplane core init` would make, for the package manager.
  await kube.apply({
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name: 'crossplane', namespace: 'crossplane-system' },
  });
  await kube.apply({ apiVersion: 'pkg.crossplane.io/v1beta1', kind: 'Lock', metadata: { name: 'lock' } });

  const authority = await newAuthority();
  const webhookIdentity = await authority.issue();
  const [webhookPort, metricsPort, healthPort] = [await freePort(), await freePort(), await freePort()];
  const options = flags({
    'tls-client-certs-dir': writeIdentity(join(dir, 'client'), await authority.issue()),
    'tls-server-certs-dir': writeIdentity(join(dir, 'webhook'), webhookIdentity),
    'package-runtime': 'External',
    'xpkg-cache-dir': join(dir, 'xpkg'),
    // Crossplane binds these three on every interface, and has no flag to say otherwise.
    'webhook-port': webhookPort,
    'metrics-port': metricsPort,
    'health-probe-port': healthPort,
  });
  const core = plane.launch('crossplane', [tool('crossplane-core'), 'core', 'start', ...options, ...args], {
    KUBECONFIG: plane.login('crossplane').writeKubeconfig(),
    ...env,
  });
  await core.until('Crossplane', async () => (await fetch(`http://127.0.0.1:${healthPort}/readyz`)).ok);
  const [usages] = readManifests(join(CLUSTER_DIR, 'webhookconfigurations/usage.yaml'));
  for (const webhook of usages.webhooks) {
    const url = `https://localhost:${webhookPort}${webhook.clientConfig.service.path}`;
    webhook.clientConfig = { url, caBundle: btoa(webhookIdentity.ca) };
  }
  await kube.apply(usages);
  const serverCertsDir = writeIdentity(join(dir, 'server'), await authority.issue());
  return { serverCertsDir, metricsUrl: `http://127.0.0.1:${metricsPort}/metrics` };
}

/** Applies XRDs, with the roles that Crossplane's RBAC manager would add, and waits until their kinds are served. */
export async function installXrds(plane: Plane, xrds: any[]): Promise<void> {
  await grantCrossplane(plane, `composite:${xrds[0].metadata.name}`, xrds);
  for (const xrd of xrds) await plane.kube.apply(xrd);
  for (const xrd of xrds) await served(plane.kube, xrd);
}

/** Points a function's name at a process of ours. The revision is paused, so no package is ever pulled for it. */
export async function registerFunction({ kube }: Plane, name: string, port: number): Promise<void> {
  const revision = await kube.apply({
    apiVersion: 'pkg.crossplane.io/v1',
    kind: 'FunctionRevision',
    metadata: { name, labels: { 'pkg.crossplane.io/package': name }, annotations: { 'crossplane.io/paused': 'true' } },
    spec: { desiredState: 'Active', revision: 1, image: '127.0.0.1/never-pulled:v0' },
  });
  // The certificate names localhost. Passthrough keeps gRPC from asking DNS about it.
  const endpoint = `passthrough:///localhost:${port}`;
  await kube.patch(revision, { status: { endpoint, capabilities: ['composition'] } }, { subresource: 'status' });
}
