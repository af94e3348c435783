// The install folder as one file a flavour.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Flavour } from '../../function/crossplane/kinds.ts';
import { parseManifests, toYaml } from './documents.ts';
import { run } from './programs.ts';
import { configurationImage, functionImage, objectName, type Release, ROOT, suffix } from './release.ts';

export function buildInstallManifest(release: Release, flavour: Flavour): string {
  const images: Record<string, string> = {
    Function: functionImage(release),
    Configuration: configurationImage(release, flavour),
  };
  const manifests = parseManifests(run('kubectl', ['kustomize', join(ROOT, 'package/install', flavour)]));
  for (const manifest of manifests) {
    const image = images[manifest.kind];
    if (!image) continue;
    manifest.metadata.name = objectName(image);
    manifest.spec = { ...manifest.spec, package: image };
  }
  const file = join(release.out, `install${suffix(flavour)}.yaml`);
  writeFileSync(file, toYaml(manifests));
  return file;
}
