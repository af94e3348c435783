// Manifests as they are in a commit, read without touching the work tree.

import { spawnSync } from 'node:child_process';
import { posix } from 'node:path';
import { isManifestPath } from '../../manifests/files.ts';
import type { Source } from '../../manifests/read.ts';
import { note } from '../cluster/output.ts';
import { CommandError } from '../exit.ts';

const MAX_BYTES = 256 * 1024 * 1024;
const SYMLINK = '120000';
const SUBMODULE = '160000';

function git(side: string, args: readonly string[], input?: string): Buffer {
  const { status, stdout, stderr, error } = spawnSync('git', ['--literal-pathspecs', ...args], {
    input,
    maxBuffer: MAX_BYTES,
  });
  if (error) throw new CommandError(`${side}: cannot run git: ${error.message}`);
  if (status === 0) return stdout;
  const why = stderr
    .toString()
    .trim()
    .replace(/^fatal: /, '')
    .split('\n')[0];
  throw new CommandError(`${side}: ${why || 'no such commit. In a shallow clone, fetch it first'}`);
}

/** The answers of `git cat-file --batch`. Each is a header that ends in a size, then that many bytes. */
function* objectsIn(output: Buffer): Generator<Buffer | undefined> {
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf('\n', at) + 1;
    const header = output.toString('utf8', at, start - 1);
    const size = header.endsWith(' missing') ? -1 : Number(header.split(' ').at(-1));
    at = start + size + 1;
    yield / blob \d+$/.test(header) ? output.subarray(start, start + size) : undefined;
  }
}

/** Reads `git:REF:PATH`, with PATH relative to the working directory. Undefined if the commit has no such path. */
export function gitSources(side: string): Source[] | undefined {
  const [, ref, given] = /^git:([^:-][^:]*):(.*)$/s.exec(side) ?? [];
  if (ref === undefined) throw new CommandError(`${side}: write git:REF:PATH, such as git:origin/main:apps`);
  const path = given || '.';
  const commit = git(side, ['rev-parse', '--verify', '--quiet', `${ref}^{commit}`])
    .toString()
    .trim();
  const listing = git(side, ['ls-tree', '-r', '-z', commit, '--', path]).toString().split('\0').filter(Boolean);
  if (listing.length === 0) return undefined;

  const entries = listing
    .map((row) => ({ mode: row.slice(0, 6), file: row.slice(row.indexOf('\t') + 1) }))
    .map((entry) => ({ ...entry, within: posix.relative(path, entry.file) }))
    .map((entry) => ({ ...entry, wanted: entry.within === '' || isManifestPath(entry.within) }))
    .filter(({ mode, file, wanted }) => (wanted || mode === SYMLINK || mode === SUBMODULE) && !file.includes('\n'));
  const requests = entries.map(({ file }) => `${commit}:./${file}\n`).join('');
  const contents = [...objectsIn(git(side, ['cat-file', '--batch', '--follow-symlinks'], requests))];
  return entries.flatMap(({ file, wanted }, index) => {
    const text = contents[index];
    if (!text)
      note(`warning: ${ref}:${file} is not read: it is a submodule, or a link to a folder or out of the repository`);
    return text && wanted ? { name: `${ref}:${file}`, text } : [];
  });
}
