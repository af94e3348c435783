// The install folder's admission policies and roles, judged by the real API server.

import { beforeAll, describe, expect, it } from 'vitest';
import { kustomize } from '../package/kustomize.ts';
import { lacks } from '../support/tools.ts';
import { namespaceOf, refusalOf } from './harness/accidents.ts';
import { app } from './harness/apps.ts';
import { CONTROL_PLANE, FLAVOURS, sharedStack } from './harness/shared.ts';
import { until } from './harness/until.ts';

const account = (name: string, namespace = 'crossplane-system') => `system:serviceaccount:${namespace}:${name}`;
const PAUSED = { 'crossplane.io/paused': 'true' };
const RBAC = 'rbac.authorization.k8s.io';

const outcome = (request: Promise<unknown>) =>
  request.then(
    () => 'allowed',
    ({ status, message }) => {
      if (message.includes('ValidatingAdmissionPolicy') && message.includes('denied request') && status === 403)
        return 'denied';
      return status === 403 ? 'no right' : message;
    },
  );

describe.skipIf(lacks('the admission policies', CONTROL_PLANE)).each(FLAVOURS)('%s', (flavour) => {
  const namespace = 'admission';
  let kube;
  /** With every right, so that only admission can say no. */
  const as = (user: string, ...groups: string[]) => kube.as(user, ['system:masters', ...groups]);
  const queue = (name: string, { annotations = {}, ...metadata }: any = {}) => ({
    apiVersion: `sqs.aws.${flavour === 'namespaced' ? 'm.' : ''}upbound.io/v1beta1`,
    kind: 'Queue',
    metadata: {
      name,
      ...(flavour === 'namespaced' && { namespace }),
      annotations: { ...PAUSED, ...annotations },
      ...metadata,
    },
    spec: { managementPolicies: ['Observe'], forProvider: { region: 'eu-west-1' } },
  });
  const labels = { 'cloudctl.io/managed': 'true' };
  const ours = queue('admission-ours', { labels });
  const idle = app(namespace, 'idle', {}, PAUSED);
  const dryRun = true;
  const forged = { status: { atProvider: { arn: 'forged' } } };

  beforeAll(async () => {
    ({ kube } = await sharedStack(flavour));
    await kube.namespace(namespace);
    await kube.apply(ours);
    await kube.apply(idle);
    await until('the policy', async () => (await outcome(as('alice').patch(ours, {}, { dryRun }))) === 'denied');
  });

  it.each([
    // user, groups, then: create, update, write status, delete
    ['alice', [], 'denied denied denied denied'],
    ['alice', ['appdeps:admins'], 'allowed allowed allowed allowed'],
    [account('crossplane'), [], 'allowed allowed allowed allowed'],
    [account('provider-aws'), [], 'denied allowed allowed denied'],
    [account('crossplane-contrib-provider-aws-sqs-0123456789ab'), [], 'denied allowed allowed denied'],
    [account('provider-kubernetes-0123456789ab'), [], 'denied denied denied denied'],
    [account('crossplane', 'team'), [], 'denied denied denied denied'],
    [account('provider-aws', 'team'), [], 'denied denied denied denied'],
    [account('generic-garbage-collector', 'kube-system'), [], 'denied allowed allowed allowed'],
    [account('namespace-controller', 'kube-system'), [], 'denied allowed allowed allowed'],
  ])('on a managed resource, %s %j: %s', async (user, groups, expected) => {
    const who = as(user, ...groups);
    const path = `/apis/${ours.apiVersion}${flavour === 'namespaced' ? `/namespaces/${namespace}` : ''}/queues/admission-ours`;
    const attempts = [
      who.create(queue('admission-new', { labels }), { dryRun }),
      who.patch(ours, { spec: { managementPolicies: ['*'] } }, { dryRun }),
      who.patch(ours, forged, { dryRun, subresource: 'status' }),
      who.request('DELETE', `${path}?dryRun=All`),
    ];
    expect((await Promise.all(attempts.map(outcome))).join(' ')).toBe(expected);
  });

  it('refuses a look-alike by any one mark, and the loss or gain of the label', async () => {
    const owner = { apiVersion: idle.apiVersion, kind: idle.kind, name: 'idle', uid: 'any', controller: true };
    const theirs = await as('alice').create(queue('admission-theirs'));
    const attempts = [
      as('alice').create(queue('appdeps-jobs-0123456789ab'), { dryRun }),
      as('alice').create(queue('', { generateName: 'appdeps-' }), { dryRun }),
      as('alice').create(queue('a', { annotations: { 'cloudctl.io/force': 'true' } }), { dryRun }),
      as('alice').create(queue('a', { ownerReferences: [owner] }), { dryRun }),
      as('alice').patch(ours, { metadata: { labels: null } }, { dryRun }),
      as('alice').patch(theirs, { metadata: { labels } }, { dryRun }),
    ];
    expect(await Promise.all(attempts.map(outcome))).toEqual(attempts.map(() => 'denied'));
    // What is not ours is none of the policy's business.
    expect(await outcome(as('alice').patch(theirs, forged, { subresource: 'status' }))).toBe('allowed');
    expect(await outcome(as('alice').delete(theirs))).toBe('allowed');
  });

  it("lets only Crossplane and the admins write an app's status", async () => {
    const write = (who) =>
      outcome(who.patch(idle, { status: { iamRoleARN: 'forged' } }, { dryRun, subresource: 'status' }));
    const writers = [as('alice'), as(account('provider-aws')), as(account('crossplane')), as('bob', 'appdeps:admins')];
    expect(await Promise.all(writers.map(write))).toEqual(['denied', 'denied', 'allowed', 'allowed']);
  });

  it.runIf(flavour === 'claim')('lets nobody else make or repoint a composite', async () => {
    const claimRef = { apiVersion: idle.apiVersion, kind: idle.kind, namespace, name: 'victim' };
    const composite = {
      ...idle,
      kind: 'XAppDependencies',
      metadata: { name: 'admission', annotations: PAUSED },
      spec: {},
    };
    expect(await outcome(as('alice').create({ ...composite, spec: { claimRef } }, { dryRun }))).toBe('denied');
    await kube.apply(composite);
    expect(await outcome(as('alice').patch(composite, { spec: { claimRef } }, { dryRun }))).toBe('denied');
    expect(
      await outcome(as('alice').patch(composite, { status: { phase: 'Ready' } }, { dryRun, subresource: 'status' })),
    ).toBe('denied');
    expect(await outcome(as('alice').patch(composite, { metadata: { labels: { team: 'a' } } }, { dryRun }))).toBe(
      'allowed',
    );
    await kube.delete(composite);
  });

  it.runIf(flavour === 'namespaced')('does not hold up the deletion of a namespace', async () => {
    await kube.namespace('admission-doomed');
    const doomed = await kube.create(queue('appdeps-doomed', { namespace: 'admission-doomed', labels }));
    await kube.delete({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'admission-doomed' } });
    await until('the queue to go', async () => !(await kube.get(doomed)));
    expect(await kube.get(doomed)).toBeUndefined();
  });

  // Where both refuse, the API server reports one of them at random. So each is tried alone.
  it.runIf(flavour === 'namespaced')("gives the command in both refusals of a namespace's deletion", async () => {
    const role = {
      ...queue('appdeps-role', { namespace: 'admission-role', labels }),
      apiVersion: 'iam.aws.m.upbound.io/v1beta1',
      kind: 'Role',
      spec: { managementPolicies: ['Observe'], forProvider: {} },
    };
    const cases = [
      ['appdeps-namespace', app('admission-app', 'idle', {}, PAUSED), 'still has the app idle'],
      ['appdeps-namespace-roles', role, 'still has the role of an app'],
    ] as const;
    for (const [policy, holder, cause] of cases) {
      const name = await kube.namespace(holder.metadata.namespace);
      await kube.create(holder);
      const refusal = await until(policy, () => refusalOf(kube.delete(namespaceOf(holder), { dryRun })));
      expect(refusal).toContain(`Policy '${policy}'`);
      expect(refusal).toContain(cause);
      expect(refusal).toContain(`kubectl delete appdeps --all -n ${name} --cascade=foreground`);
    }
  });

  it("gives a tenant its own namespace's apps, and no right to write status or managed resources", async () => {
    await kube.apply(kustomize(flavour).find(({ metadata }) => metadata.name === 'appdeps:tenant'));
    await kube.apply({
      apiVersion: `${RBAC}/v1`,
      kind: 'RoleBinding',
      metadata: { namespace, name: 'tenant' },
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'appdeps:tenant' },
      subjects: [{ apiGroup: RBAC, kind: 'Group', name: 'team' }],
    });
    const tenant = kube.as('carol', ['team']);
    await until('the binding', () => tenant.get(idle));
    expect({
      create: await outcome(tenant.create(app(namespace, 'new', {}), { dryRun })),
      elsewhere: await outcome(tenant.create(app('default', 'new', {}), { dryRun })),
      status: await outcome(tenant.patch(idle, { status: {} }, { dryRun, subresource: 'status' })),
      anyQueue: await outcome(tenant.create(queue('mine'), { dryRun })),
      readQueue: await outcome(tenant.get(ours)),
    }).toEqual({
      create: 'allowed',
      elsewhere: 'no right',
      status: 'no right',
      anyQueue: 'no right',
      readQueue: flavour === 'namespaced' ? 'allowed' : 'no right',
    });
  });
});
