import { expect } from 'vitest';
import { composed, isManaged, ready, reconcile } from '../../e2e/harness/apps.ts';
import type { Ref } from '../../e2e/harness/kube.ts';
import { expectSteady } from '../../e2e/harness/steady.ts';
import { type ProviderStack, poll } from './story.ts';

const QUIET_POLLS = 3;

/** Expects that three polls in a row, each followed by a reconcile, write nothing and move no generation. */
export async function expectRest(stack: ProviderStack, app: Ref): Promise<void> {
  const { controls } = stack;
  const { namespace, name } = app.metadata as { namespace: string; name: string };

  async function look() {
    const objects = await composed(stack, app);
    const uids: string[] = objects.filter(isManaged).map(({ metadata }) => metadata.uid);
    // ConfigMaps and the like have no generation.
    const generations = objects.map(({ kind, metadata: { name, generation, resourceVersion } }) => [
      `${kind}/${name}`,
      generation ?? resourceVersion,
    ]);
    const calls = await controls.providerJournal(namespace);
    const writes = calls.filter(({ uid, operation }) => uids.includes(uid) && operation !== 'observe');
    return { generations: Object.fromEntries(generations), writes };
  }

  const journalLengths: number[] = [];
  async function nudge() {
    journalLengths.push(await controls.awsJournalLength());
    await poll(stack, app);
    // force-reconcile would have the function probe an observeOnly resource anew, which is no rest.
    await reconcile(stack, app, 'example.com/poll');
  }
  await expectSteady(`${namespace}/${name}`, { look, nudge, quietRounds: QUIET_POLLS });

  // The journal gives the tags of each resource that a call names, and one of them is the owner.
  const calls = await controls.awsJournal({ since: journalLengths.at(-QUIET_POLLS), match: `"${namespace}/${name}"` });
  expect(calls).not.toEqual([]);
  expect(calls.filter(({ write, caller }) => write && caller !== 'test')).toEqual([]);
  await ready(stack, app);
}
