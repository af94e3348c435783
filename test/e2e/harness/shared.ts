import { type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { inject } from 'vitest';
import type { Flavour } from '../../../function/crossplane/kinds.ts';
import { Kube } from './kube.ts';
import type { Controls, Stack } from './stack.ts';

export { CONTROL_PLANE } from './api-server.ts';

export const FLAVOURS: readonly Flavour[] = ['namespaced', 'claim'];

// Not fetch, which gives up after five minutes: a stack can take longer to start on a busy machine.
async function call(message: object): Promise<any> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(inject('stacksUrl'), { method: 'POST', agent: false }, resolve)
      .on('error', reject)
      .end(JSON.stringify(message));
  });
  const { value, error } = (await json(response)) as any;
  if (error) throw new Error(error);
  return value;
}

/** The stack that all test files share. Keep to namespaces of your own in it. */
export async function sharedStack(flavour: Flavour): Promise<Stack> {
  const { connection, kubeconfig } = await call({ flavour });
  const controls = new Proxy({} as Controls, {
    get:
      (_, control) =>
      (...args: unknown[]) =>
        call({ flavour, control, args }),
  });
  return { flavour, kube: new Kube(connection), kubeconfig, controls };
}
