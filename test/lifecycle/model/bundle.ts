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
const MAIN = `import { constants, setPriority } from 'node:os';
import { parentPort, workerData } from 'node:worker_threads';
import { search } from './player.ts';
if (workerData.lowPriority) setPriority(constants.priority.PRIORITY_LOW);
parentPort.postMessage(search(workerData.seeds, workerData.rule));`;

export const seedsFrom = (first, count) => Array.from({ length: count }, (_, index) => first + index);

/** The source of the file, with the function renamed and the mutant under its name. Its body is not looked at. */
function mutated({ file, name, mutant }) {
  const source = readFileSync(join(SOURCE, file), 'utf8');
  const declaration = new RegExp(`^(export )?(function|const) ${name}\\b`, 'm');
  const [found, exported = ''] = declaration.exec(source) ?? [];
  if (!found) throw new Error(`${file} has no top-level function ${name}. Update guards.ts.`);
  // A function declaration is hoisted, so the tables that the module builds as it loads get the mutant too.
  return `${source.replace(declaration, '$2 unmutated')}
${exported}function ${name}(...args) { return (${mutant})(unmutated, ...args); }`;
}

/** Plays each list of seeds in a thread of its own, on a copy of the source in which the given guard is broken. */
export async function searchCopy(seedLists, { broken = undefined, lowPriority = false } = {}) {
  const rule = broken?.rule;
  const contents = broken && mutated(broken);
  const directory = mkdtempSync(join(tmpdir(), 'appdeps-histories-'));
  const outfile = join(directory, 'player.cjs');
  const load = ({ path }) => (broken && path === join(SOURCE, broken.file) ? { contents, loader: 'ts' } : undefined);
  try {
    await build({
      stdin: { contents: MAIN, resolveDir: HERE },
      bundle: true,
      platform: 'node',
      outfile,
      logLevel: 'error',
      plugins: [{ name: 'mutation', setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, load) }],
    });
    const run = async (seeds) =>
      (await once(new Worker(outfile, { workerData: { seeds, rule, lowPriority } }), 'message'))[0];
    return await Promise.all(seedLists.map(run));
  } finally {
    rmSync(directory, { recursive: true });
  }
}
