// Previews one app with `crossplane render`, against this checkout's function as a process. It needs no Docker.

import { spawn } from 'node:child_process';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { Command } from 'commander';
import { PackagingError, run, TOOLS } from './package/programs.ts';
import { ROOT } from './package/release.ts';

const [file = '', ...flags] = new Command('npm run --silent crossplane-render --')
  .argument('<file>', 'the app. Its folder supplies other apps, grants and settings')
  .argument('[flag...]', 'more for crossplane render')
  .passThroughOptions()
  .parse().args;
const app = resolve(process.env.INIT_CWD ?? '', file);

/** The function has the system pick its port, and logs the address. */
async function addressIn(log: Readable): Promise<string> {
  const lines: string[] = [];
  for await (const line of createInterface({ input: log })) {
    if (line.includes('"msg":"listening"')) return JSON.parse(line).address;
    lines.push(line);
  }
  throw new PackagingError(`the function did not start:\n${lines.join('\n')}`);
}

const serve = ['--import', 'tsx', 'function/main.ts', 'serve', '--insecure', '--address', '127.0.0.1:0'];
const server = spawn(process.execPath, serve, { cwd: ROOT, stdio: ['ignore', 'ignore', 'pipe'] });
try {
  const address = await addressIn(server.stderr);
  const inProject = (path: string): string => join(ROOT, path);
  const output = run('crossplane', [
    ...['render', app, inProject('compositions/namespaced.yaml'), inProject('package/install/base/function.yaml')],
    ...[
      '-e',
      inProject('examples/settings.yaml'),
      '-e',
      dirname(app),
      '--xrd',
      inProject('apis/namespaced.yaml'),
      '-x',
    ],
    ...['--context-values', 'deps.cloudctl.io/preview=true', '--crossplane-binary', join(TOOLS, 'crossplane-core')],
    ...['-a', 'render.crossplane.io/runtime=Development'],
    ...['-a', `render.crossplane.io/runtime-development-target=${address}`, ...flags],
  ]);
  process.stdout.write(output);
} catch (error) {
  if (!(error instanceof PackagingError)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
} finally {
  server.kill();
}
