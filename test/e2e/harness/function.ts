// Our function as a process, run from its source.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { freePort } from '../../support/ports.ts';
import { flags, type Plane } from './api-server.ts';
import { ROOT } from './manifests.ts';
import type { Program } from './processes.ts';

export type FunctionProcess = Awaited<ReturnType<typeof functionProcess>>;

/** It keeps its port from one start to the next, so Crossplane finds it again. */
export async function functionProcess(plane: Plane, env: Record<string, string>) {
  const [port, healthPort] = [await freePort(), await freePort()];
  const tsx = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href;
  const addresses = flags({ address: `localhost:${port}`, 'health-address': `127.0.0.1:${healthPort}` });
  let program: Program | undefined;
  return {
    port,
    kill: async () => program?.kill(),
    /** How often it has composed the app, by its own log. */
    answers(namespace: string, name: string): number {
      const app = JSON.stringify({ namespace, name });
      const lines = readFileSync(program!.logFile, 'utf8').split('\n');
      return lines.filter((line) => line.includes(app) && line.includes('"outcome":"composed"')).length;
    },
    async start(checkout = ROOT) {
      const command = [
        process.execPath,
        '--import',
        tsx,
        join(checkout, 'function/server/main.ts'),
        'serve',
        '--debug',
      ];
      program = plane.launch('function', [...command, ...addresses], env);
      await program.until('the function', async () => (await fetch(`http://127.0.0.1:${healthPort}/readyz`)).ok);
    },
  };
}
