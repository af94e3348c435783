// Starts one stack for each flavour when a test first asks for it, and shares it between all test files. They run in
// other processes, so they reach its controls through a loopback server.

import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { TestProject } from 'vitest/node';
import type { Flavour } from '../../../function/crossplane/kinds.ts';
import { type OwnedStack, startStack } from './stack.ts';

// A new app spends the default burst of 100 on its way to Ready, and then waits for a TTL at every step. With few
// workers, the events of an app pile up into one reconcile. bench/cluster.ts runs with the defaults.
const crossplaneArgs = ['--circuit-breaker-burst=1000', '--max-concurrent-reconciles=3'];

export default async function setup(project: TestProject) {
  const stacks = new Map<Flavour, Promise<OwnedStack>>();

  async function answer({ flavour, control, args }: any): Promise<unknown> {
    if (!stacks.has(flavour)) stacks.set(flavour, startStack(flavour, { crossplaneArgs }));
    const stack = await stacks.get(flavour)!;
    if (control) return (stack.controls as any)[control](...args);
    return { connection: stack.kube.connection, kubeconfig: stack.kubeconfig };
  }

  const server = createServer(async (request, response) => {
    const outcome = await json(request)
      .then(answer)
      .then(
        (value) => ({ value }),
        (error) => ({ error: String(error?.stack ?? error) }),
      );
    response.end(JSON.stringify(outcome));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  project.provide('stacksUrl', `http://127.0.0.1:${(server.address() as AddressInfo).port}`);

  return async () => {
    server.close().closeAllConnections();
    await Promise.allSettled([...stacks.values()].map(async (stack) => (await stack).stop()));
  };
}

declare module 'vitest' {
  interface ProvidedContext {
    stacksUrl: string;
  }
}
