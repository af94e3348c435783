// The YAML that goes into packages.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments, stringify } from 'yaml';
import type { Flavour } from '../../function/crossplane/kinds.ts';
import { inScratchFolder, run } from './programs.ts';
import { FLAVOURS, ROOT } from './release.ts';

export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { name: string };
  spec?: Record<string, unknown>;
}

export function parseManifests(text: string): Manifest[] {
  return parseAllDocuments(text)
    .map((document) => document.toJS())
    .filter(Boolean);
}

export function readManifests(path: string): Manifest[] {
  return parseManifests(readFileSync(join(ROOT, path), 'utf8'));
}

/** In YAML 1.1, which is what Kubernetes reads: a bare `on` or `no` would become a boolean there. */
export function toYaml(manifests: readonly Manifest[]): string {
  const options = { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 } as const;
  return manifests.map((manifest) => stringify(manifest, options)).join('---\n');
}

/** The definitions and Compositions of a flavour. A file whose path names no flavour belongs to both. */
export function apiManifests(flavour: Flavour): Manifest[] {
  const other = FLAVOURS.filter((name) => name !== flavour);
  return ['apis', 'compositions']
    .flatMap((folder) =>
      readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' }).map((file) => join(folder, file)),
    )
    .filter((path) => path.endsWith('.yaml') && !other.some((name) => path.includes(name)))
    .sort()
    .flatMap(readManifests);
}

/** The first manifest is the package's own metadata. */
export function buildXpkg(file: string, manifests: readonly Manifest[], flags: readonly string[] = []): string {
  return inScratchFolder((folder) => {
    const [root, examples] = [join(folder, 'root'), join(folder, 'examples')];
    for (const path of [root, examples]) mkdirSync(path);
    writeFileSync(join(root, 'crossplane.yaml'), toYaml(manifests));
    run('crossplane', ['xpkg', 'build', '-f', root, '-e', examples, '-o', file, ...flags]);
    return file;
  });
}
