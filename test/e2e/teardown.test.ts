// The setting `deletion: Teardown`, through Crossplane's own Usage controller and webhook.

import { describe, expect } from 'vitest';
import { DELETION_ATTEMPT } from '../../function/crossplane/app.ts';
import { lacks } from '../support/tools.ts';
import { kubectl, namespaceOf, pausedConsumer, plugin, refusalOf } from './harness/accidents.ts';
import { app, composed, deploy, ledgerEntry, ready, reconcile, untilApp } from './harness/apps.ts';
import { CONTROL_PLANE } from './harness/shared.ts';
import { story } from './harness/story.ts';
import { until } from './harness/until.ts';

const gone = (stack, ref) => until(`${ref.kind}/${ref.metadata.name} to go`, async () => !(await stack.kube.get(ref)));

describe.skipIf(lacks('teardowns on a control plane', CONTROL_PLANE))('with deletion: Teardown,', () => {
  story('a dry run changes nothing, and a delete revokes a paused consumer', async (stack) => {
    const { owner, access, queue } = await pausedConsumer(stack, 'teardown-shared');
    const deletion = 'delete appdeps billing -n teardown-shared-owner';
    expect(await kubectl(stack, `${deletion} --dry-run=server`)).toEqual({
      code: 1,
      output: expect.stringContaining('kubectl appdeps delete billing -n teardown-shared-owner --dry-run'),
    });
    await reconcile(stack, owner());
    const { metadata, status } = await ready(stack, owner());
    expect([DELETION_ATTEMPT in metadata.annotations, status.deletion]).toEqual([false, 'Teardown']);
    expect(await access()).toEqual([true, true]);

    expect((await kubectl(stack, deletion)).output).toContain('A delete starts the teardown of this app');
    await gone(stack, owner());
    await until('the subscription to go', async () => !(await access())[1]);
    expect([await access(), (await stack.controls.awsResource(queue))?.arn]).toEqual([[false, false], queue]);
  });

  story('a teardown holds its namespace, and can be called off', async (stack) => {
    const jobs = app('teardown-off', 'jobs', { sqs: { resources: [{ name: 'jobs', deletionPolicy: 'Delete' }] } });
    const [live] = await deploy(stack, jobs);
    const refusal = () => refusalOf(stack.kube.delete(namespaceOf(jobs), { dryRun: true }));
    expect(await until('the policy', refusal)).toContain('kubectl delete appdeps --all -n teardown-off');
    expect(await refusal()).toMatch(/Delete its apps/);
    // Only a claim has no second policy that may answer instead.
    if (stack.flavour === 'claim') expect(await refusal()).toContain('still has the app jobs');

    const { output } = await kubectl(stack, 'delete appdeps jobs -n teardown-off');
    const draining = (object) => ledgerEntry(object, 'sqs', 'jobs').pendingDeletionSince;
    expect((await untilApp(stack, jobs, 'to drain', draining)).status.deletion).toBe('InProgress');
    const policy = async () => (await stack.controls.awsResource(ledgerEntry(live, 'sqs', 'jobs').arn))!.policy;
    expect(await policy()).toContain('pending-deletion');
    expect(await refusal()).toContain('kubectl delete appdeps --all -n teardown-off');

    expect((await kubectl(stack, /kubectl (annotate [^"]*)/.exec(output)![1]!)).code).toBe(0);
    expect((await ready(stack, jobs)).status.deletion).toBe('Teardown');
    expect(await policy()).not.toContain('pending');
  });

  story("the plugin's delete, and the command that the namespace's refusal gives, still end the app", async (stack) => {
    const spec = { sns: { resources: [{ name: 'events', deletionPolicy: 'Delete', force: true }] } };
    const [one, other] = ['one', 'other'].map((name) => app('teardown-plugin', name, spec));
    const lives = await deploy(stack, one!, other!);
    const objects = await composed(stack, other!);
    expect(await plugin(stack.kubeconfig, 'delete one -n teardown-plugin --yes')).toMatchObject({ code: 0 });
    await kubectl(stack, 'delete appdeps --all -n teardown-plugin --cascade=foreground');
    for (const object of [other, ...objects]) await gone(stack, object);
    const topics = lives.map((live) => stack.controls.awsResource(ledgerEntry(live, 'sns', 'events').arn));
    expect((await Promise.all(topics)).filter(Boolean)).toEqual([]);
    await until('the namespace to be let go', () => stack.kube.delete(namespaceOf(one!)).then(() => true));
    await gone(stack, namespaceOf(one!));
  });
});
