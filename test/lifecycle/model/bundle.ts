// The player and the core in one file, which runs in a worker thread.

import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import { build } from 'esbuild';

const HERE = fileURLToPath(new URL('.', import.meta.url));
const SOURCE = join(HERE, '../../../function');
const MAIN = `import { parentPort, workerData } from 'node:worker_threads';
import { search } from './player.ts';
parentPort.postMessage(search(workerData.seeds, workerData.rule));`;

export const seedsFrom = (first, count) => Array.from({ length: count }, (_, index) => first + index);

/** The edited files by path. An edit that no longer matches exactly once is an error. */
export function edited(edits) {
  const files = new Map();
  for (const [file, text, replacement] of edits) {
    const path = join(SOURCE, file);
    const pieces = (files.get(path) ?? readFileSync(path, 'utf8')).split(text);
    if (pieces.length !== 2) throw new Error(`${file} has "${text}" ${pieces.length - 1} times. Update guards.ts.`);
    files.set(path, pieces.join(replacement));
  }
  return files;
}

/** Plays each list of seeds in a thread of its own, on a copy of the source with the given edits. */
export async function searchCopy(seedLists, { edits = [], rule = undefined } = {}) {
  const files = edited(edits);
  const directory = mkdtempSync(join(tmpdir(), 'appdeps-histories-'));
  const outfile = join(directory, 'player.cjs');
  const load = ({ path }) => (files.has(path) ? { contents: files.get(path), loader: 'ts' } : undefined);
  try {
    await build({
      stdin: { contents: MAIN, resolveDir: HERE },
      bundle: true,
      platform: 'node',
      outfile,
      logLevel: 'error',
      plugins: [{ name: 'edits', setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, load) }],
    });
    const run = async (seeds) => (await once(new Worker(outfile, { workerData: { seeds, rule } }), 'message'))[0];
    return await Promise.all(seedLists.map(run));
  } finally {
    rmSync(directory, { recursive: true });
  }
}
