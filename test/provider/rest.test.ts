// The other stories rely on these two helpers to see that an app is at rest.

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { app, composed, deploy } from '../e2e/harness/apps.ts';
import { lacks } from '../support/tools.ts';
import { expectRest } from './harness/rest.ts';
import { managed, PROVIDER_STACK, poll, story, unique } from './harness/story.ts';

async function scene(stack) {
  const [live] = await deploy(stack, app(unique('rest'), 'shop', { sns: { resources: [{ name: 'events' }] } }));
  return { live, topic: (await managed(stack, live)).find(({ kind }) => kind === 'Topic') };
}

describe.skipIf(lacks('the checks for rest', PROVIDER_STACK))('the harness', () => {
  story('has a resource read by each poll, though a write to its status ends the reconcile early', async (stack) => {
    const { live, topic } = await scene(stack);
    const reads = async () =>
      (await stack.controls.providerJournal(live.metadata.namespace)).filter(
        ({ uid, operation }) => uid === topic.metadata.uid && operation === 'observe',
      );
    for (let delayMs = 0; delayMs < 50; delayMs += 5) {
      const before = (await reads()).length;
      const status = { atProvider: { displayName: `after ${delayMs} ms` } };
      const write = sleep(delayMs).then(() => stack.kube.patch(topic, { status }, { subresource: 'status' }));
      await Promise.all([write, poll(stack, live)]);
      expect((await reads()).length).toBeGreaterThan(before);
    }
  });

  story('lets an app tidy up after a quiet poll, but finds no rest if it moves at every third', async (stack) => {
    const { live } = await scene(stack);
    const configMap = (await composed(stack, live)).find(({ kind }) => kind === 'ConfigMap');
    function movingAt(isDue: (poll: number) => boolean) {
      let polls = 0;
      async function pollProvider(uids) {
        const annotations = { 'example.com/moved': randomUUID() };
        if (isDue(++polls)) await stack.kube.patch(configMap, { metadata: { annotations } });
        return stack.controls.pollProvider(uids);
      }
      return { ...stack, controls: Object.create(stack.controls, { pollProvider: { value: pollProvider } }) };
    }
    const [late, restless] = [movingAt((poll) => poll === 3), movingAt((poll) => poll % 3 === 0)];
    await expectRest(late, live);
    await expect(expectRest(restless, live)).rejects.toThrow(`${live.metadata.namespace}/shop: expected`);
  });
});
