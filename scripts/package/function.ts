// The Function package: the bundle as one layer on the base image, for each platform.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';
import { buildXpkg, readManifests } from './documents.ts';
import { inScratchFolder, PackagingError, run } from './programs.ts';
import { functionImage, type Release } from './release.ts';

const ARCHITECTURES = ['amd64', 'arm64'];

/** V8 reads these only as it starts. */
export const NODE_FLAGS = [
  // The server keeps the young generation at this size. At V8's default, a typical call takes a quarter more CPU.
  '--min-semi-space-size=4',
  // What V8's compilers free on other threads, glibc keeps. On the main thread it is used again.
  '--no-concurrent-recompilation',
];

/** The Dockerfile repeats these. The script is in the entrypoint, so that a pod's `args` are the server's flags. */
export const ENTRYPOINT = ['/nodejs/bin/node', ...NODE_FLAGS, '/function/server.mjs'];
export const USER = '2000:2000';
/** That user is in no passwd file, so without this the AWS SDK fails as it looks for its configuration. */
export const HOME = '/function';

/** Owned by root, read-only and dated at the epoch, so that the same bundle gives the same digest. */
function layerOf(bundle: string): Promise<Buffer> {
  const tar = pack();
  const mtime = new Date(0);
  tar.entry({ name: 'function', type: 'directory', mode: 0o555, mtime });
  for (const name of readdirSync(bundle).sort()) {
    tar.entry({ name: `function/${name}`, mode: 0o444, mtime }, readFileSync(join(bundle, name)));
  }
  tar.finalize();
  return buffer(tar);
}

export async function buildFunction(release: Release, bundle: string): Promise<string[]> {
  const layer = await layerOf(bundle);
  const manifests = readManifests('package/function/crossplane.yaml');

  return ARCHITECTURES.map((architecture) =>
    inScratchFolder((folder) => {
      const platform = `--platform=linux/${architecture}`;
      // crane ignores --platform for a single-platform image, which would ship one architecture's Node as the other's.
      if (JSON.parse(run('crane', ['config', release.baseImage, platform])).architecture !== architecture) {
        throw new PackagingError(`${release.baseImage} has no linux/${architecture} image. Give another --base-image.`);
      }
      const [layerFile, image] = [join(folder, 'layer.tar'), join(folder, 'image.tar')];
      writeFileSync(layerFile, layer);
      run('crane', [
        'mutate',
        release.baseImage,
        platform,
        `--append=${layerFile}`,
        `--entrypoint=${ENTRYPOINT.join(',')}`,
        `--user=${USER}`,
        `--env=HOME=${HOME}`,
        `--workdir=${HOME}`,
        '--exposed-ports=9443/tcp',
        `--tag=${functionImage(release)}`,
        `--output=${image}`,
      ]);
      const file = join(release.out, `function-app-dependencies-${architecture}.xpkg`);
      return buildXpkg(file, manifests, [`--embed-runtime-image-tarball=${image}`]);
    }),
  );
}
