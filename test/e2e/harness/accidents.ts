// What the stories of accidents share: an owner with a paused consumer, kubectl itself, and a backup tool.

import { execFile } from 'node:child_process';
import { expect } from 'vitest';
import { Cloud } from '../../../function/simulator/cloud.ts';
import { appdepsChild } from '../../cli/child.ts';
import { appMay, roleOf } from '../../support/iam.ts';
import { connectMoto } from '../../support/moto.ts';
import { tool } from '../../support/tools.ts';
import { app, composed, composite, condition, deploy, ledgerEntry } from './apps.ts';
import type { Ref } from './kube.ts';
import { startRefusingServer } from './refusing-server.ts';
import type { Stack } from './stack.ts';
import { awsNow } from './story.ts';
import { until } from './until.ts';

/** The exit code or the signal that ended it, and all that it printed. */
export function kubectl({ kubeconfig }: Pick<Stack, 'kubeconfig'>, args: string, input?: object) {
  return new Promise<{ code: unknown; output: string }>((resolve) => {
    const all = ['--kubeconfig', kubeconfig, '--cache-dir', `${kubeconfig}-cache`, ...args.split(' ')];
    execFile(tool('kubectl'), all, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, output: stdout + stderr }),
    ).stdin!.end(input && JSON.stringify(input));
  });
}

/** The plugin in a process of its own, since stories run side by side. No command of theirs may need AWS. */
export async function plugin(kubeconfig: string, args: string) {
  const aws = await startRefusingServer();
  const { env } = connectMoto(aws.url);
  const result = await appdepsChild([...args.split(' '), '--kubeconfig', kubeconfig], { env }).finally(aws.stop);
  expect(aws.requests, `the calls of ${args} to AWS`).toEqual([]);
  return result;
}

/** The message of the refusal, or '' if the request is granted. */
export const refusalOf = (request: Promise<unknown>): Promise<string> =>
  request.then(
    () => '',
    ({ message }) => message,
  );

export const namespaceOf = ({ metadata }: Ref) => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name: metadata.namespace },
});

/** The owner shares a queue and a topic. `access` is whether the consumer may receive, and whether it is subscribed. */
export async function pausedConsumer(stack: Stack, prefix: string) {
  const id = { namespace: `${prefix}-consumer`, name: 'reports' };
  const ref = (resourceName) => ({ namespace: `${prefix}-owner`, name: 'billing', resourceName });
  const section = (name, sharedWith) => ({ resources: [{ name, sharedWith }] });
  const owner = (sharedWith: object[] = [id], more = {}) =>
    app(`${prefix}-owner`, 'billing', {
      sqs: section('jobs', sharedWith),
      sns: section('issued', sharedWith),
      ...more,
    });
  const consumer = app(id.namespace, id.name, {
    sqs: { resources: [{ name: 'feed', subscribesTo: [ref('issued')] }], consumes: [ref('jobs')] },
  });
  const [, live] = await deploy(stack, consumer, owner());
  const annotations = { 'crossplane.io/paused': 'true' };
  const xr = await stack.kube.patch(await composite(stack, consumer), { metadata: { annotations } });
  await until('the pause', async () => condition(await stack.kube.get(xr), 'Synced').reason === 'ReconcilePaused');

  const [queue, topic] = [ledgerEntry(live, 'sqs', 'jobs').arn, ledgerEntry(live, 'sns', 'issued').arn];
  const consumerId = `${id.namespace}/${id.name}`;
  const role = roleOf(await awsNow(stack), consumerId)!;
  async function access(): Promise<boolean[]> {
    const cloud = new Cloud('realistic', { resources: [role, (await stack.controls.awsResource(queue))!], ids: {} });
    const subscriptions = await stack.controls.awsResources('TopicSubscription');
    return [
      await appMay({ cloud }, consumerId, 'sqs:ReceiveMessage', queue),
      subscriptions.some(({ attributes }) => attributes.topicArn === topic),
    ];
  }
  expect(await access()).toEqual([true, true]);
  const revoked = () => until('the revocation', async () => !(await access()).includes(true));
  return { owner, access, revoked, queue };
}

/** Removes an app from the cluster and not from AWS, and puts it back as Velero does: new UIDs, no owners, no status. */
export async function loseAndRestore(stack: Stack, ref: Ref): Promise<void> {
  const { kube } = stack;
  const [claim, xr] = [await kube.get(ref), await composite(stack, ref)];
  const owners = stack.flavour === 'claim' ? [xr, claim] : [xr];
  const backup = [...(await composed(stack, ref)), ...owners];

  const paused = { metadata: { annotations: { 'crossplane.io/paused': 'true' } } };
  for (const object of owners.toReversed()) {
    await kube.patch(object, paused);
    await until('the pause', async () => condition(await kube.get(object), 'Synced').reason === 'ReconcilePaused');
  }
  for (const object of backup) {
    if (object.spec?.managementPolicies) await kube.patch(object, { spec: { managementPolicies: ['Observe'] } });
    if (owners.includes(object)) await kube.patch(object, { metadata: { finalizers: null } });
    await kube.delete(object);
    await until(`${object.kind} to go`, async () => !(await kube.get(object)));
  }

  for (const { status: _, metadata, ...object } of backup) {
    const { name, namespace, labels, annotations, managedFields } = metadata;
    const created = await kube.create({ ...object, metadata: { name, namespace, labels, annotations } });
    await kube.patch(created, { metadata: { managedFields } });
  }
}
