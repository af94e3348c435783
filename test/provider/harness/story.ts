import { randomBytes } from 'node:crypto';
import { expect, it, type TestContext } from 'vitest';
import type { Flavour } from '../../../function/crossplane/kinds.ts';
import { APP, composed, isManaged } from '../../e2e/harness/apps.ts';
import type { Ref } from '../../e2e/harness/kube.ts';
import { sharedStack } from '../../e2e/harness/shared.ts';
import type { Stack } from '../../e2e/harness/stack.ts';
import { until } from '../../e2e/harness/until.ts';
import { type Aws, awsAt } from './aws.ts';
import { SUBNET_GROUP } from './settings.ts';
import type { Controls } from './stack.ts';

export { FLAVOURS } from '../../e2e/harness/shared.ts';
export { PROVIDER_STACK } from './stack.ts';

export interface ProviderStack extends Stack<Controls> {
  readonly aws: Aws;
}

/** The stack that all test files share. Keep to namespaces of your own in it. */
export async function providerStack(flavour: Flavour): Promise<ProviderStack> {
  const stack = await sharedStack<Controls>(flavour);
  return { ...stack, aws: awsAt(await stack.controls.awsEndpoint()) };
}

/** One test for each flavour named. Stories run side by side, since each mostly waits for Terraform's fixed pauses. */
export function story(
  title: string,
  body: (stack: ProviderStack, context: TestContext) => Promise<void>,
  flavours: readonly Flavour[] = ['namespaced'],
): void {
  for (const flavour of flavours) {
    it.concurrent(`${title} (${flavour})`, async (context) => {
      const stack = await providerStack(flavour);
      await body(stack, context);
      expect(await stack.controls.providerFailures()).toEqual([]);
    });
  }
}

/** A name that no earlier run has used, for a namespace or a resource in a stack that is kept up. */
export const unique = (prefix: string) => `${prefix}-${randomBytes(3).toString('hex')}`;

export async function allowDatabases({ kube }: ProviderStack, namespace: string): Promise<void> {
  const spec = { dbSubnetGroupName: SUBNET_GROUP, allowedNamespaces: [namespace] };
  await kube.apply({ apiVersion: APP.apiVersion, kind: 'RDSSubnetGroupGrant', metadata: { name: namespace }, spec });
}

export async function managed(stack: ProviderStack, ...apps: Ref[]): Promise<any[]> {
  return (await Promise.all(apps.map((app) => composed(stack, app)))).flat().filter(isManaged);
}

/**
 * Has the provider read every managed resource of the app, and waits for that. One reconcile may not do: it reads nothing
 * while a write runs in the background, or if upjet's update of the tags conflicts with another write to the object.
 */
export async function poll(stack: ProviderStack, app: Ref): Promise<void> {
  const journal = () => stack.controls.providerJournal(app.metadata.namespace!);
  const uids = async (): Promise<string[]> => (await managed(stack, app)).map(({ metadata }) => metadata.uid);
  let calls = await journal();
  let unread = await uids();
  const since = calls.length;
  const isWriting = (uid: string) => calls.findLast((call) => call.uid === uid)?.outcome === 'started';
  const wasRead = (uid: string) => calls.slice(since).some((call) => call.uid === uid && call.operation === 'observe');

  async function readRest(): Promise<boolean> {
    await stack.controls.pollProvider(unread.filter((uid) => !isWriting(uid)));
    calls = await journal();
    unread = unread.filter((uid) => !wasRead(uid));
    // One that has gone meanwhile will not be read.
    const remaining = unread.length > 0 ? await uids() : [];
    unread = unread.filter((uid) => remaining.includes(uid));
    return unread.length === 0;
  }
  await until('the provider to read each managed resource', readRest, { explain: () => `Not read: ${unread}` });
}
