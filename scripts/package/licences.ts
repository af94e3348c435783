// Which libraries a bundle holds, and whether we may ship them under Apache-2.0.

import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { PackagingError } from './programs.ts';
import { ROOT } from './release.ts';

export interface Library {
  readonly name: string;
  readonly version: string;
  readonly licence: string;
  /** Its own licence and notice files. */
  readonly text: string;
}

const PERMISSIVE = new Set(['0BSD', 'Apache-2.0', 'BSD-2-Clause', 'BSD-3-Clause', 'BlueOak-1.0.0', 'ISC', 'MIT']);

/** An SPDX expression passes only if every licence in it does. A library that offers a choice needs a person's look. */
export function isPermissive(expression: string): boolean {
  const names = expression.split(/[()\s]+/).filter((word) => word && word !== 'AND' && word !== 'OR');
  return names.length > 0 && names.every((name) => PERMISSIVE.has(name));
}

/** The libraries that the given source files belong to. It throws if one may not be shipped. */
export function librariesIn(files: readonly string[]): Library[] {
  const folders = files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  return [...new Set(folders)].sort().map((relative) => {
    const folder = resolve(ROOT, relative);
    const { name, version, license = '' } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    if (!isPermissive(String(license))) {
      throw new PackagingError(`${name} (${license || 'no licence'}) may not be shipped: remove the import of it.`);
    }
    const text = readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice)(\.|-|$)/i.test(file))
      .sort()
      .map((file) => readFileSync(join(folder, file), 'utf8').trim())
      .join('\n\n');
    return { name, version, licence: license, text };
  });
}

export function notices(libraries: readonly Library[]): string {
  return libraries
    .map(({ name, version, licence, text }) => `==== ${name} ${version} (${licence})\n\n${text}\n`)
    .join('\n');
}
