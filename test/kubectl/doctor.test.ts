// Each check of `doctor`, on a cluster that is broken in one way. test/e2e/chart.test.ts runs it on a real one.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parseSettings } from '../../function/api/settings.ts';
import { boundaryFor } from '../../function/cli/boundary.ts';
import { ADDED_RIGHTS, policyNames, TEAM_ROLES } from '../../function/cli/doctor/guards.ts';
import { apiVersionOf } from '../../function/crossplane/kinds.ts';
import { MR_KINDS } from '../../function/services/index.ts';
import { readManifests } from '../../scripts/package/documents.ts';
import { environmentFor } from '../cli/aws-environment.ts';
import { FLAVOURS } from '../support/fleet.ts';
import { API, fakeCluster } from './fake-cluster.ts';
import { plugin } from './plugin.ts';

const installed = (...files: string[]): any[] => files.flatMap((file) => readManifests(`package/install/${file}.yaml`));
const ADMISSION = '/apis/admissionregistration.k8s.io/v1';
const GROUPS = [...new Set(MR_KINDS.map(({ group }) => group))];
const pkg = (name, tag) => ({
  metadata: { name },
  spec: { package: `registry.example.com/${name}:${tag}` },
  status: { conditions: [{ type: 'Healthy', status: 'True' } as any] },
});

function healthy() {
  const guards = installed('base/admission', 'base/deletion', 'namespaced/admission');
  const [settings] = installed('example/settings');
  return {
    version: 'v1.33.1-eks-1',
    crossplane: { image: 'registry.example.com:5000/crossplane:v2.4.0', args: ['--circuit-breaker-burst=1000'] },
    namespace: 'crossplane-system',
    functions: [pkg('function-app-dependencies', 'v0.1.0')],
    configurations: [pkg('configuration-app-dependencies', 'v0.1.0')],
    providers: GROUPS.map((group) => pkg(`provider-aws-${group}`, 'v2.6.1')),
    kinds: [...MR_KINDS],
    settings,
    apps: [] as any[],
    policies: guards.filter(({ kind }) => kind === 'ValidatingAdmissionPolicy'),
    bindings: guards.filter(({ kind }) => kind !== 'ValidatingAdmissionPolicy'),
    denied: '',
    boundary: boundaryFor((parseSettings(settings.data) as any).settings, '111122223333') as any,
    account: '111122223333',
    routes: {} as Record<string, any>,
  };
}
type State = ReturnType<typeof healthy>;

function routesOf(state: State) {
  const pod = { serviceAccountName: 'crossplane', containers: [state.crossplane] };
  const deployment = {
    metadata: { name: 'crossplane', namespace: state.namespace },
    spec: { template: { spec: pod } },
  };
  const discovery = MR_KINDS.map((kind) => apiVersionOf(kind, 'namespaced')).map((apiVersion) => {
    const kinds = state.kinds.filter((kind) => apiVersionOf(kind, 'namespaced') === apiVersion);
    return [`/apis/${apiVersion}`, { resources: kinds.map(({ name }) => ({ name, kind: name, namespaced: true })) }];
  });
  return {
    '/version': { gitVersion: state.version },
    '/apis/apps/v1/deployments': { items: [deployment] },
    ...Object.fromEntries(
      ['functions', 'configurations', 'providers'].map((it) => [
        `/apis/pkg.crossplane.io/v1/${it}`,
        { items: state[it] },
      ]),
    ),
    ...Object.fromEntries(discovery),
    ...Object.fromEntries(TEAM_ROLES.map((name) => [`/apis/rbac.authorization.k8s.io/v1/clusterroles/${name}`, {}])),
    '/apis/apiextensions.crossplane.io/v1beta1/environmentconfigs/app-dependencies': state.settings,
    '/apis/aws.m.upbound.io/v1beta1/clusterproviderconfigs/default': { metadata: { name: 'default' } },
    [`${API}/appdependencies`]: { items: state.apps },
    [`${ADMISSION}/validatingadmissionpolicies`]: { items: state.policies },
    [`${ADMISSION}/validatingadmissionpolicybindings`]: { items: state.bindings },
    '/apis/authorization.k8s.io/v1/subjectaccessreviews': ({ body }) => ({
      status: { allowed: body.spec.resourceAttributes.resource !== state.denied },
    }),
    ...state.routes,
  };
}

/** STS and IAM, as far as `doctor` asks them. */
async function fakeAws({ boundary, account }: State) {
  const server = createServer(async (request, response) => {
    const action = new URLSearchParams(await text(request)).get('Action')!;
    const result = {
      GetCallerIdentity: `<Account>${account}</Account>`,
      GetPolicy: boundary && '<Policy><DefaultVersionId>v2</DefaultVersionId></Policy>',
      GetPolicyVersion: `<PolicyVersion><Document>${encodeURIComponent(JSON.stringify(boundary))}</Document></PolicyVersion>`,
    }[action];
    if (result) response.end(`<${action}Response><${action}Result>${result}</${action}Result></${action}Response>`);
    else response.writeHead(404).end('<ErrorResponse><Error><Code>NoSuchEntity</Code></Error></ErrorResponse>');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return environmentFor({ endpoint: `http://127.0.0.1:${(server.address() as any).port}` });
}

async function doctor(change: (state: State) => unknown = () => {}, flags = ' -o json') {
  const state = healthy();
  change(state);
  const { kubeconfig, requests } = await fakeCluster(routesOf(state));
  const result = await plugin(kubeconfig, `doctor${flags}`, await fakeAws(state));
  const checks = flags ? JSON.parse(result.stdout).checks : [];
  return { ...result, requests, others: checks.filter((one) => one.result !== 'ok') };
}

const without = (state: State, group: string) => state.providers.splice(GROUPS.indexOf(group), 1);
const offering = (services: string) => ({
  [`${ADMISSION}/validatingadmissionpolicies/appdeps-services`]: {
    metadata: { name: 'appdeps-services', annotations: { 'cloudctl.io/services': services } },
  },
});
const using = (spec) => ({ metadata: { name: 'cart', namespace: 'shop' }, spec });

const FAULTS: [check: string, words: string, change: (state: State) => unknown][] = [
  ['kubernetes', 'Upgrade it to 1.30', (it) => Object.assign(it, { version: 'v1.29.9' })],
  ['crossplane', 'v2.1.3 is too old', (it) => Object.assign(it.crossplane, { image: 'crossplane:v2.1.3@sha256:ab' })],
  ['circuit-breaker', 'burst is 100,', (it) => it.crossplane.args.pop()],
  ['circuit-breaker', 'burst is 500,', (it) => it.crossplane.args.push('--circuit-breaker-burst', '500')],
  ['packages', 'The Function is not installed', (it) => it.functions.pop()],
  ['packages', 'versions v0.2.0 and v0.1.0', (it) => it.functions.fill(pkg('function-app-dependencies', 'v0.2.0'))],
  [
    'packages',
    'not Healthy: cannot pull',
    (it) => Object.assign(it.configurations[0].status.conditions[0], { status: 'False', message: 'cannot pull' }),
  ],
  ['settings', 'data.region', (it) => Object.assign(it.settings.data, { region: 7 })],
  ['settings', 'There are none', (it) => Object.assign(it, { settings: 404 })],
  ['providers', 'provider-aws-rds is not installed', (it) => without(it, 'rds')],
  [
    'providers',
    'provider-aws-opensearch is not',
    (it) => without(it, 'opensearch') && it.apps.push(using({ opensearch: {} })),
  ],
  [
    'providers',
    'provider-aws-eks is not',
    (it) => without(it, 'eks') && Object.assign(it.settings.data, { identity: 'both' }),
  ],
  ['providers', 'is at v2.7.0', (it) => it.providers.splice(0, 1, pkg(`provider-aws-${GROUPS[0]}`, 'v2.7.0'))],
  ['providers', 'installed 2 times', (it) => it.providers.push(it.providers[0])],
  ['providers', 'not Healthy', (it) => it.providers[0].status.conditions.pop()],
  [
    'providers',
    'does not serve queues.sqs.aws.m.upbound.io',
    (it) => Object.assign(it, { kinds: it.kinds.filter(({ name }) => name !== 'Queue') }),
  ],
  [
    'provider-configs',
    'ClusterProviderConfig other does not',
    (it) =>
      Object.assign(it.settings.data, { namespaceOverrides: [{ namespaces: ['a'], providerConfigName: 'other' }] }),
  ],
  [
    'provider-configs',
    'ProviderConfig shop/default does not',
    (it) => it.apps.push(using({})) && Object.assign(it.settings.data, { providerConfigKind: 'ProviderConfig' }),
  ],
  [
    'rbac',
    'may not watch validatingadmissionpolicies',
    (it) => Object.assign(it, { denied: 'validatingadmissionpolicies' }),
  ],
  ['rbac', 'RBAC manager', (it) => Object.assign(it, { denied: 'queues' })],
  [
    'rbac',
    'appdeps:tenant does not exist',
    (it) => Object.assign(it.routes, { '/apis/rbac.authorization.k8s.io/v1/clusterroles/appdeps:tenant': 404 }),
  ],
  ['admission-policies', 'appdeps-status does not exist', (it) => it.policies.shift()],
  ['admission-policies', 'no binding that denies', (it) => it.bindings[0].spec.validationActions.fill('Warn')],
  [
    'admission-policies',
    'Install the chart in upbound-system',
    (it) => Object.assign(it, { namespace: 'upbound-system' }),
  ],
  [
    'boundary',
    'lacks s3:GetBucketLocation.',
    (it) =>
      Object.assign(it, {
        boundary: JSON.parse(JSON.stringify(it.boundary).replace('s3:GetBucketLocation', 's3:Other')),
      }),
  ],
  [
    'boundary',
    'older than this release or the settings',
    (it) => Object.assign(it.settings.data, { shareWithAccounts: ['444455556666'] }),
  ],
  ['boundary', 'does not exist', (it) => Object.assign(it, { boundary: undefined })],
];

describe('appdeps doctor', () => {
  it('passes a sound cluster, and only reads', async () => {
    const { code, stdout, requests } = await doctor(undefined, '');
    expect([code, stdout]).toEqual([0, expect.stringContaining('10 checks passed, 0 failed')]);
    expect(new Set(requests.flatMap(({ method, url }) => (method === 'GET' ? [] : url.pathname)))).toEqual(
      new Set(['/apis/authorization.k8s.io/v1/subjectaccessreviews']),
    );
  });

  it.each(FAULTS)('fails %s alone, saying "%s"', async (name, words, change) => {
    const { code, others } = await doctor(change);
    const failed = others.filter(({ result }) => result === 'failed');
    expect([code, failed.map((one) => one.name)]).toEqual([1, [name]]);
    expect(failed[0].faults.map(({ message, remedy }) => `${message} ${remedy}`).join()).toContain(words);
  });

  it('misses no provider that nothing needs', async () => {
    const { others } = await doctor((it) => {
      it.routes = offering('s3');
      it.providers = it.providers.filter(({ metadata }) => /-(s3|iam|kms|cloudwatch)$/.test(metadata.name));
    });
    expect(others).toEqual([]);
  });

  it.each<[string, string[], (state: State) => unknown]>([
    [
      'may not list packages',
      ['providers'],
      (it) => Object.assign(it.routes, { '/apis/pkg.crossplane.io/v1/providers': 403 }),
    ],
    ['has credentials of another account', ['boundary'], (it) => Object.assign(it, { account: '444455556666' })],
    [
      'finds no Deployment of Crossplane',
      ['crossplane', 'circuit-breaker', 'rbac'],
      (it) => Object.assign(it.routes, { '/apis/apps/v1/deployments': { items: [] } }),
    ],
  ])('says what it cannot tell when it %s', async (_, names, change) => {
    const { others } = await doctor(change);
    expect(others.map(({ name, result }) => [name, result])).toEqual(names.map((name) => [name, 'unknown']));
  });

  it.each(FLAVOURS)('knows all that the %s flavour installs', (flavour) => {
    const guards = installed('base/admission', 'base/deletion', `${flavour}/admission`);
    expect(new Set(policyNames(flavour))).toEqual(new Set(guards.map(({ metadata }) => metadata.name)));
    expect(TEAM_ROLES).toEqual(installed('base/tenant-rbac').map(({ metadata }) => metadata.name));
    const [{ rules }] = installed('base/crossplane-rbac');
    expect(ADDED_RIGHTS.map(([, name]) => name)).toEqual(
      rules.flatMap(({ apiGroups, resources }) => resources.map((name) => `${name}.${apiGroups[0]}`)),
    );
  });
});
