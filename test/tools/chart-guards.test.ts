// What keeps the chart from harming a cluster that has apps. Helm's lookups are answered by a stand-in on loopback.

import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parseManifests, readManifests } from '../../scripts/package/documents.ts';
import { ROOT, VERSION } from '../../scripts/package/release.ts';
import { lacks, tool } from '../support/tools.ts';

const [{ data: settings }]: any[] = readManifests('package/install/example/settings.yaml');
const KINDS = {
  v1: ['ServiceAccount'],
  'admissionregistration.k8s.io/v1': ['ValidatingAdmissionPolicy', 'ValidatingAdmissionPolicyBinding'],
  'apiextensions.crossplane.io/v1beta1': ['EnvironmentConfig'],
  'apiextensions.crossplane.io/v2': ['CompositeResourceDefinition'],
  'pkg.crossplane.io/v1': ['Configuration', 'Function', 'Provider'],
  'pkg.crossplane.io/v1beta1': ['DeploymentRuntimeConfig'],
  'policy/v1': ['PodDisruptionBudget'],
  'rbac.authorization.k8s.io/v1': ['ClusterRole'],
};

/** By path: discovery, and the list of each kind. */
function answers(objects: any[]): Record<string, object> {
  const groups = Object.keys(KINDS)
    .slice(1)
    .map((groupVersion) => ({
      name: groupVersion.split('/')[0],
      versions: [{ groupVersion, version: groupVersion.split('/')[1] }],
    }));
  const all = {
    '/version': { major: '1', minor: '34', gitVersion: 'v1.34.1-eks-1' },
    '/api': { versions: ['v1'] },
    '/apis': { groups },
  };
  for (const [apiVersion, kinds] of Object.entries(KINDS)) {
    const path = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
    const resources = kinds.map((kind) => ({ kind, name: `${kind.toLowerCase()}s`, verbs: ['get', 'list'] }));
    all[path] = { groupVersion: apiVersion, resources };
    for (const { kind, name } of resources)
      all[`${path}/${name}`] = { apiVersion, kind: `${kind}List`, items: objects.filter((one) => one.kind === kind) };
  }
  return all;
}

async function template(objects: any[], repository = 'ghcr.io/appdeps'): Promise<any[]> {
  const known = answers(objects);
  const server = createServer(({ url }, response) => {
    const answer = known[url!.split('?')[0]!];
    response.writeHead(answer ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const dir = mkdtempSync(join(tmpdir(), 'appdeps-chart-'));
  onTestFinished(() => {
    server.close();
    rmSync(dir, { recursive: true });
  });
  const KUBECONFIG = join(dir, 'kubeconfig');
  const clusters = [{ name: 'a', cluster: { server: `http://127.0.0.1:${(server.address() as AddressInfo).port}` } }];
  const contexts = [{ name: 'a', context: { cluster: 'a' } }];
  writeFileSync(KUBECONFIG, JSON.stringify({ clusters, contexts, 'current-context': 'a' }), { mode: 0o600 });
  const args = [
    ...['template', 'appdeps', join(ROOT, 'package/install'), '-n', 'crossplane-system'],
    ...['--dry-run=server', '--disable-openapi-validation'],
    ...[`--set=repository=${repository}`, `--set-json=settings=${JSON.stringify(settings)}`],
  ];
  const env = { PATH: process.env.PATH, HOME: dir, KUBECONFIG };
  return parseManifests((await promisify(execFile)(tool('helm'), args, { env })).stdout);
}

const crossplaneIn = (namespace: string) => ({
  apiVersion: 'v1',
  kind: 'ServiceAccount',
  metadata: { namespace, name: 'crossplane' },
});
const configuration = (name: string, image: string) => ({
  apiVersion: 'pkg.crossplane.io/v1',
  kind: 'Configuration',
  metadata: { name },
  spec: { package: image },
});

describe.skipIf(lacks('the guards of the chart', { programs: ['helm'] }))('the chart', () => {
  const installed = [
    crossplaneIn('crossplane-system'),
    configuration('appdeps-configuration-app-dependencies', 'ghcr.io/appdeps/configuration-app-dependencies:v0.0.1'),
    configuration('acme-network', 'ghcr.io/acme/network:v1.0.0'),
  ];

  it('upgrades its Configuration, also from another host', async () => {
    const objects = await template(installed, 'registry.example.com/appdeps');
    expect(objects.filter(({ kind }) => kind === 'Configuration')).toMatchObject([
      {
        metadata: { name: 'appdeps-configuration-app-dependencies' },
        spec: { package: `registry.example.com/appdeps/configuration-app-dependencies:${VERSION}` },
      },
    ]);
  });

  it('refuses to put a second Configuration beside the one that owns the apps', async () => {
    await expect(template(installed, 'ghcr.io/acme')).rejects.toThrow(
      'repository: the cluster has the Configuration appdeps-configuration-app-dependencies',
    );
  });

  it('refuses a namespace in which its policies would lock Crossplane out', async () => {
    await expect(template([crossplaneIn('upbound-system')])).rejects.toThrow('-n upbound-system');
  });

  it('keeps Argo CD from pruning the provider of a service that is no longer offered', async () => {
    const providers = (await template([])).filter(({ kind }) => kind === 'Provider');
    const options = providers.map(({ metadata }) => metadata.annotations['argocd.argoproj.io/sync-options']);
    expect(new Set(options)).toEqual(new Set(['Prune=false,Delete=false']));
  });
});
