// Everyday accidents, on real Crossplane.

import { describe, expect } from 'vitest';
import { TEMPLATE } from '../conformance/fixtures/cloudformation.ts';
import { subnetGroupGrant } from '../support/fleet.ts';
import { lacks } from '../support/tools.ts';
import { kubectl, loseAndRestore, namespaceOf, pausedConsumer, plugin, refusalOf } from './harness/accidents.ts';
import {
  app,
  apply,
  composed,
  composite,
  connection,
  deploy,
  ledgerEntry,
  ready,
  reconcile,
  remove,
  reports,
  untilApp,
} from './harness/apps.ts';
import { HOME } from './harness/settings.ts';
import { CONTROL_PLANE } from './harness/shared.ts';
import { expectSteady } from './harness/steady.ts';
import { story } from './harness/story.ts';
import { until } from './harness/until.ts';

const TOPIC = { sns: { resources: [{ name: 'events' }] } };

/** A stack, a database and a queue under a key: all the ways in which a resource is found. */
async function everything(stack, namespace: string) {
  await stack.controls.seedAws('rds/SubnetGroup', { ...HOME, externalName: namespace });
  await stack.kube.apply(subnetGroupGrant(namespace, [namespace]));
  const database = { engine: 'postgres', engineVersion: '17.2', instanceClass: 'db.t4g.micro', allocatedStorage: 20 };
  return app(namespace, 'shop', {
    sqs: { resources: [{ name: 'orders', encryption: { enabled: true } }] },
    rds: { resources: [{ name: 'main', dbSubnetGroupName: namespace, ...database }] },
    cloudformation: { stacks: [{ name: 'clicks', template: TEMPLATE }] },
  });
}

describe.skipIf(lacks('accidents on a control plane', CONTROL_PLANE))('an accident:', () => {
  story('kubectl replace forgets nothing', async (stack) => {
    const { owner, revoked } = await pausedConsumer(stack, 'replace');
    const { sqs: _, ...spec } = owner([]).spec as any;
    const edited = { ...owner(), spec };
    const replaced = await until('a replace that no reconcile conflicts with', async () => {
      const result = await kubectl(stack, 'replace -f - --as someone --as-group system:masters', edited);
      return !result.output.includes('has been modified') && result;
    });
    if (stack.flavour === 'claim') {
      expect(replaced).toEqual({ code: 1, output: expect.stringContaining('kubectl apply -f') });
      await apply(stack, edited);
    } else expect(replaced.code).toBe(0);
    await revoked();
    await untilApp(stack, edited, 'to retain', (object) => ledgerEntry(object, 'sqs', 'jobs')?.state === 'Retained');
  });

  story('a refused object does not hold up a revocation, and kubectl shows it', async (stack) => {
    const { kube, flavour } = stack;
    const { owner, revoked } = await pausedConsumer(stack, 'quota');
    // No quota counts the managed resources of a claim, so an admission policy refuses them there.
    const refusing = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name: 'quota' } };
    const rule = { apiGroups: ['*'], apiVersions: ['*'], operations: ['CREATE'], resources: ['tables'] };
    if (flavour === 'claim') {
      const validations = [{ expression: "!object.metadata.name.contains('refused')", reason: 'Forbidden' }];
      const spec = { matchConstraints: { resourceRules: [rule] }, validations };
      await kube.apply({ ...refusing, kind: 'ValidatingAdmissionPolicy', spec });
      const bound = { policyName: 'quota', validationActions: ['Deny'] };
      await kube.apply({ ...refusing, kind: 'ValidatingAdmissionPolicyBinding', spec: bound });
      const table = { apiVersion: 'dynamodb.aws.upbound.io/v1beta2', kind: 'Table', metadata: { name: 'refused' } };
      const probe = { ...table, spec: { managementPolicies: ['Observe'], forProvider: { region: HOME.region } } };
      await until('the policy', async () => /denied/.test(await refusalOf(kube.create(probe, { dryRun: true }))));
    } else {
      const hard = { 'count/tables.dynamodb.aws.m.upbound.io': '0' };
      const metadata = { namespace: 'quota-owner', name: 'none' };
      const quota = await kube.apply({ apiVersion: 'v1', kind: 'ResourceQuota', metadata, spec: { hard } });
      await kube.patch(quota, { status: { hard, used: hard } }, { subresource: 'status' });
    }
    const resources = Array.from({ length: 5 }, (_, index) => ({ name: `refused${index}`, partitionKey: 'id' }));
    await apply(stack, owner(undefined, { dynamodb: { resources } }));
    const failing = async () =>
      /ReconcileError|FatalError/.test((await kubectl(stack, 'get appdeps -n quota-owner')).output);
    await until('kubectl get to show the error', failing);
    const { code, stdout } = await plugin(stack.kubeconfig, 'status billing -n quota-owner');
    expect([code, stdout]).toEqual([1, expect.stringMatching(/Remedy: .*(ResourceQuota|admission policy)/)]);

    // Retries might get to the policies by luck. Only a reconcile that applied everything writes the ledger.
    const listed = async () => ledgerEntry(await composite(stack, owner()), 'dynamodb', 'refused0');
    expect(await listed()).toBeUndefined();
    await apply(stack, owner([], { dynamodb: { resources } }));
    await until('a reconcile that nothing refuses', listed);
    await revoked();
    await apply(stack, owner([]));
    await ready(stack, owner());
  });

  story('an orphan delete, and deleting the namespace or the XRD, are refused with a command', async (stack) => {
    const { kube, flavour } = stack;
    const guarded = app('guarded', 'events', TOPIC);
    await deploy(stack, guarded);
    const orphan = await kubectl(stack, 'delete appdeps events -n guarded --cascade=orphan');
    expect(orphan.code).toBe(1);
    expect((await kubectl(stack, /kubectl (annotate .*)/.exec(orphan.output)![1]!)).code).toBe(0);
    expect(await refusalOf(kube.delete(await composite(stack, guarded), { propagationPolicy: 'Orphan' }))).toMatch(
      /orphan/,
    );
    // By default a dry run is as before.
    expect((await kubectl(stack, 'delete appdeps events -n guarded --dry-run=server')).code).toBe(0);

    const name = `${flavour === 'claim' ? 'x' : ''}appdependencies.deps.cloudctl.io`;
    for (const kind of ['xrd', 'crd']) {
      const deletion = `delete ${kind} ${name} --dry-run=server`;
      const { code, output } = await kubectl(stack, deletion);
      expect([code, (await kubectl(stack, /kubectl (annotate .*)/.exec(output)![1]!)).code]).toEqual([1, 0]);
      expect((await kubectl(stack, deletion)).code).toBe(0);
      await kubectl(stack, `annotate ${kind} ${name} cloudctl.io/no-apps-left-`);
    }

    // A claim's namespace does not hang, and by default there is no teardown to bypass.
    if (flavour === 'namespaced') {
      const refusal = () => refusalOf(kube.delete(namespaceOf(guarded), { dryRun: true }));
      expect(await until('the policy', refusal)).toContain('Delete its apps');
      await remove(stack, guarded);
    }
    await until('the namespace to be let go', () => kube.delete(namespaceOf(guarded)).then(() => true));
    await until('the namespace to go', async () => !(await kube.get(namespaceOf(guarded))));
    expect(await kube.get(guarded)).toBeUndefined();
  });

  story('a mistyped reference stops giving events, and does not hold the ConfigMap back', async (stack) => {
    const consumes = [{ namespace: 'typo', name: 'nobody', resourceName: 'jobs' }];
    const typo = app('typo', 'events', { ...TOPIC, sqs: { consumes } });
    await apply(stack, typo);
    expect(Object.keys(await until('the ConfigMap', () => connection(stack, typo)))).toEqual([
      'SNS_EVENTS_ARN',
      'SNS_EVENTS_NAME',
    ]);
    const { metadata } = await reports(stack, typo, 'ProducerNotFoundYet');
    const count = async () =>
      (await stack.kube.list({ apiVersion: 'v1', kind: 'Event' }, { namespace: 'typo' }))
        .filter(({ involvedObject, reason }) => involvedObject.uid === metadata.uid && reason === 'ProducerNotFoundYet')
        .reduce((sum, event) => sum + event.count, 0);
    await until('the event', count);
    // A reconcile from a cache that lacks the first status repeats it, and events are written in the background.
    const nudge = () => reconcile(stack, typo);
    expect(await expectSteady('the events', { look: count, nudge, quietRounds: 3 })).toBeLessThanOrEqual(2);
  });

  story('the ConfigMap first appears whole, and recover undoes a restore in one command', async (stack, context) => {
    const shop = await everything(stack, 'restored-shop');
    const versions = new Set<string>();
    const watching = new AbortController();
    context.onTestFinished(() => watching.abort());
    const watch = stack.kube.watch(
      { apiVersion: 'v1', kind: 'ConfigMap' },
      watching.signal,
      (_, { metadata, data }) => {
        if (metadata.namespace === 'restored-shop') versions.add(JSON.stringify(data));
      },
    );
    const [before] = await deploy(stack, shop);
    const data = await connection(stack, shop);
    const { uid } = (await composite(stack, shop)).metadata;

    await loseAndRestore(stack, shop);
    await reports(stack, shop, 'PreviousIncarnation');
    const shown = await plugin(stack.kubeconfig, 'recover -n restored-shop --dry-run');
    for (const type of ['cloudformation', 'rds', 'sqs', 'iam', 'ConfigMap', 'ServiceAccount'])
      expect(shown.stdout).toMatch(new RegExp(`^ +${type} .* ${uid}$`, 'm'));
    expect((await stack.kube.get(shop)).metadata.annotations ?? {}).not.toHaveProperty(['cloudctl.io/adopt-from-uid']);

    const { code, stdout } = await plugin(stack.kubeconfig, 'recover shop -n restored-shop --yes');
    expect([code, stdout]).toEqual([0, expect.stringContaining('restored-shop/shop is Ready')]);
    const arns = ({ status }) => status.managedResources.map(({ arn }) => arn);
    expect(arns(await ready(stack, shop))).toEqual(arns(before));
    const owned = (await composed(stack, shop)).filter(({ metadata }) => metadata.ownerReferences);
    expect(owned.map(({ kind }) => kind)).toEqual(
      expect.arrayContaining(['ConfigMap', 'ServiceAccount', 'SecurityGroupPolicy']),
    );
    watching.abort();
    await watch;
    expect([...versions]).toEqual([JSON.stringify(data)]);
  });
});
