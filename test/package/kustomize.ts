import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { parseManifests } from '../../scripts/package/documents.ts';
import { ROOT } from '../../scripts/package/release.ts';
import { tool } from '../support/tools.ts';

/** The objects of one folder of package/install. */
export function kustomize(folder: string): any[] {
  const args = ['kustomize', join(ROOT, 'package/install', folder)];
  return parseManifests(execFileSync(tool('kubectl'), args, { encoding: 'utf8' }));
}
