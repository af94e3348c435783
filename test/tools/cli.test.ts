// The program as users get it, and its output in the programs that read it.

import { execFile, spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, describe, expect, it } from 'vitest';
import { HOSTILE, hostileFleet } from '../cli/hostile.ts';
import { commitAll } from '../cli/repository.ts';
import { appdeps, example, folder, ROOT } from '../cli/run.ts';
import { lacks, tool } from '../support/tools.ts';

const run = async (cwd, program, ...args) => (await promisify(execFile)(program, args, { cwd })).stdout;

// The installs run side by side, and `folder` cannot tell which of several running tests it belongs to.
const scratchFolders: string[] = [];
afterAll(() => {
  for (const path of scratchFolders) rmSync(path, { recursive: true, force: true });
});

function scratch(): string {
  const path = mkdtempSync(join(tmpdir(), 'appdeps-install-'));
  scratchFolders.push(path);
  return path;
}

/** What a fresh clone has, with the changes that are not committed yet. */
async function cleanCopy(): Promise<string> {
  const copy = scratch();
  const files = (await run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')).split('\0');
  for (const file of files) if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(copy, file));
  return copy;
}

async function gitUrl(): Promise<string> {
  const copy = await cleanCopy();
  commitAll(copy);
  return `git+file://${copy}`;
}

const INSTALL = ['install', '--prefer-offline', '--no-audit', '--no-fund'];

async function installLocally(source: string) {
  const home = scratch();
  writeFileSync(join(home, 'package.json'), '{}');
  await run(home, 'npm', ...INSTALL, source);
  return { bins: join(home, 'node_modules/.bin'), modules: join(home, 'node_modules') };
}

async function expectWorkingInstall({ bins, modules }): Promise<void> {
  const home = join(modules, 'function-app-dependencies');
  const bin = (name) => join(bins, name);
  const checkout = 'examples/checkout';
  expect(await run(home, bin('appdeps'), 'render', checkout)).toMatch(/1 of 1 app Ready/);
  const input = readFileSync(join(home, checkout, 'app.yaml'));
  expect(spawnSync(bin('appdeps'), ['render', '-'], { input }).status).toBe(0);
  expect(await run(home, bin('kubectl-appdeps'), '--help')).toMatch(/^Usage: kubectl appdeps/);
  // These two load the largest libraries before they find that they cannot go on.
  const fails = (...args) => spawnSync(bin('appdeps'), args, { encoding: 'utf8', env: { PATH: process.env.PATH } });
  expect(fails('serve')).toMatchObject({ status: 2, stderr: expect.stringMatching(/--insecure/) });
  expect(fails('orphans', '--kubeconfig', join(home, 'none'))).toMatchObject({
    status: 3,
    stderr: expect.stringMatching(/^error: /),
  });
  expect(readdirSync(modules).filter((name) => !name.startsWith('.'))).toEqual(['function-app-dependencies']);
  expect(existsSync(join(home, 'node_modules'))).toBe(false);
}

describe.skipIf(lacks('installing the package', { programs: ['git', 'npm'] }))('installed outside the checkout', () => {
  it.concurrent('runs from the tarball of npm pack', async () => {
    const copy = await cleanCopy();
    symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
    const packed = scratch();
    await run(copy, 'npm', 'pack', '--pack-destination', packed);
    await expectWorkingInstall(await installLocally(join(packed, readdirSync(packed)[0])));
  });

  it.concurrent('runs from a git URL', async () => {
    await expectWorkingInstall(await installLocally(await gitUrl()));
  });

  it.concurrent('runs after npm install -g from a git URL, also over an earlier install', async () => {
    const [prefix, url] = [scratch(), await gitUrl()];
    for (const _ of ['install', 'upgrade']) {
      await run(scratch(), 'npm', ...INSTALL, '--global', '--prefix', prefix, url);
      await expectWorkingInstall({ bins: join(prefix, 'bin'), modules: join(prefix, 'lib/node_modules') });
    }
  });
});

describe.skipIf(lacks('the example workflow', { programs: ['actionlint'] }))('the example workflow', () => {
  it('passes actionlint', () => {
    expect(spawnSync(tool('actionlint'), [example('pull-request/plan.yaml')], { encoding: 'utf8' })).toMatchObject({
      status: 0,
      stdout: '',
    });
  });
});

describe.skipIf(lacks('the DOT output', { programs: ['dot'] }))('Graphviz', () => {
  it('finds the nodes and edges of the graph and no others, whatever the tenants wrote', async () => {
    const path = folder({
      'apps.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: hostileFleet(HOSTILE) }),
    });
    const { nodes, edges } = JSON.parse((await appdeps('graph', path, '-o', 'json')).stdout);
    const input = (await appdeps('graph', path, '-o', 'dot')).stdout;
    const { stdout: svg, status } = spawnSync(tool('dot'), ['-Tsvg'], { input, encoding: 'utf8' });
    expect(status).toBe(0);
    expect([svg.match(/class="node"/g)?.length, svg.match(/class="edge"/g)?.length]).toEqual([
      nodes.length,
      edges.length,
    ]);
    expect(svg).not.toContain('<img');
  });
});
