// A registry on loopback, with stand-ins for the images that a test cannot pull: the base image and the providers.

import { execFile, spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../../scripts/package/release.ts';
import { until } from '../e2e/harness/until.ts';
import { freePort } from '../support/ports.ts';
import { tool } from '../support/tools.ts';

export type Registry = Awaited<ReturnType<typeof startRegistry>>;

export async function startRegistry() {
  const dir = mkdtempSync(join(tmpdir(), 'appdeps-registry-'));
  const host = `127.0.0.1:${await freePort()}`;
  // None of the user's registry credentials or proxies.
  const env = { PATH: process.env.PATH, HOME: dir, APPDEPS_TOOLS_DIR: process.env.APPDEPS_TOOLS_DIR };
  const server = spawn(tool('crane'), ['registry', 'serve', '--address', host], { env, stdio: 'ignore' });
  await until('the registry', async () => (await fetch(`http://${host}/v2/`)).ok);

  const exec = (file: string, args: string[], more = {}) =>
    promisify(execFile)(file, args, { cwd: ROOT, env: { ...env, ...more }, maxBuffer: 2 ** 28 });
  const run = async (program: string, args: string[], more = {}) => (await exec(tool(program), args, more)).stdout;
  const out = join(dir, 'out');

  return {
    host,
    dir,
    out,
    run,

    /** An image of one empty layer for each architecture, as `base:all` and `base:ARCHITECTURE`. */
    async pushBase() {
      const layer = join(dir, 'empty.tar');
      writeFileSync(layer, Buffer.alloc(1024));
      await run('crane', ['append', '--oci-empty-base', '-f', layer, '-t', `${host}/base:bare`]);
      const images = ['amd64', 'arm64'].map((architecture) => [
        `linux/${architecture}`,
        `${host}/base:${architecture}`,
      ]);
      for (const [platform, image] of images) {
        await run('crane', ['mutate', `${host}/base:bare`, `--set-platform=${platform}`, `--tag=${image}`]);
      }
      await run('crane', [
        'index',
        'append',
        '-t',
        `${host}/base:all`,
        ...images.flatMap(([, image]) => ['-m', image!]),
      ]);
    },

    /** `npm run package`, with every image on this registry. A later flag wins. */
    package: (...flags: string[]) =>
      exec(process.execPath, [
        ...['--import', 'tsx', 'scripts/package.ts', `--out=${out}`, `--base-image=${host}/base:all`],
        ...[`--repository=${host}/acme/platform`, `--provider-repository=${host}/providers`, ...flags],
      ]),

    stop() {
      server.kill('SIGKILL');
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
