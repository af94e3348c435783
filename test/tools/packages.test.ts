// `npm run package`, against a registry on loopback and a stand-in for the base image.

import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parseSettings } from '../../function/api/settings.ts';
import { parseManifests } from '../../scripts/package/documents.ts';
import { ENTRYPOINT, HOME, USER } from '../../scripts/package/function.ts';
import { FLAVOURS, ROOT, suffix, VERSION } from '../../scripts/package/release.ts';
import { kustomize } from '../package/kustomize.ts';
import { type Registry, startRegistry } from '../package/registry.ts';
import { lacks, tool } from '../support/tools.ts';

describe.skipIf(lacks('the packages', { programs: ['crane', 'crossplane', 'kubectl'] }))('the packages', () => {
  let registry: Registry;
  let image: string;
  beforeAll(async () => {
    registry = await startRegistry();
    image = `${registry.host}/acme/platform/function-app-dependencies:${VERSION}`;
    await registry.pushBase();
    await registry.package('--push');
  });
  afterAll(() => registry?.stop());

  it.each(['amd64', 'arm64'])('hold the same bundle for %s, run by a user other than root', async (architecture) => {
    const platform = `--platform=linux/${architecture}`;
    expect(JSON.parse(await registry.run('crane', ['config', platform, image]))).toMatchObject({
      architecture,
      config: { Entrypoint: ENTRYPOINT, User: USER, Env: [`HOME=${HOME}`] },
    });
    const files = join(registry.dir, `${architecture}.tar`);
    await registry.run('crane', ['export', platform, image, files]);
    const extract = (path: string) => execFileSync('tar', ['-xOf', files, path], { maxBuffer: 2 ** 28 });
    expect(extract(ENTRYPOINT.at(-1)!.slice(1)).equals(readFileSync(join(registry.out, 'bundle/server.mjs')))).toBe(
      true,
    );
    const shipped = execFileSync('tar', ['-tf', files], { encoding: 'utf8' }).match(/(?<=^function\/).+/gm)!;
    expect(shipped.sort()).toEqual(readdirSync(join(registry.out, 'bundle')).sort());
    expect(parseManifests(extract('package.yaml').toString()).map(({ kind }) => kind)).toEqual(['Function']);
  });

  it('come out the same a second time', async () => {
    const out = join(registry.dir, 'again');
    await registry.package(`--out=${out}`, '--only', 'function');
    const name = 'function-app-dependencies-arm64.xpkg';
    expect(readFileSync(join(out, name)).equals(readFileSync(join(registry.out, name)))).toBe(true);
  });

  it.each(FLAVOURS)('are what the %s install manifest names, and it holds no settings', async (flavour) => {
    const objects: any[] = parseManifests(readFileSync(join(registry.out, `install${suffix(flavour)}.yaml`), 'utf8'));
    const packages = objects.filter(({ spec }) => spec?.package);
    expect(packages.map(({ metadata }) => metadata.name)).toEqual([
      'acme-platform-function-app-dependencies',
      `acme-platform-configuration-app-dependencies${suffix(flavour)}`,
    ]);
    for (const { spec } of packages) expect(await registry.run('crane', ['digest', spec.package])).toMatch(/^sha256:/);
    expect(JSON.stringify(objects)).not.toMatch(/EnvironmentConfig|111122223333/);
  });

  it('refuse a base image that lacks an architecture', async () => {
    const built = registry.package(`--base-image=${registry.host}/base:amd64`, '--only', 'function');
    await expect(built).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^error: .* no linux\/arm64 image/),
    });
  });

  it('refuse a repository that Crossplane would', async () => {
    const built = registry.package('--repository=acme', '--only', 'install');
    await expect(built).rejects.toMatchObject({
      code: 2,
      stderr: expect.stringContaining('registry.example.com/team'),
    });
  });
});

it.skipIf(lacks('the example overlay', { programs: ['kubectl'] }))(
  'the example overlay has valid settings and the reader',
  () => {
    const objects = kustomize('example');
    const find = (kind: string, name: string) =>
      objects.find((each) => each.kind === kind && each.metadata.name === name);
    expect(parseSettings(find('EnvironmentConfig', 'app-dependencies').data)).toHaveProperty('settings');
    const { spec } = find('DeploymentRuntimeConfig', 'function-app-dependencies');
    expect(spec.deploymentTemplate.spec.template.spec.containers[0].env).toContainEqual({
      name: 'APPDEPS_AWS_READS',
      value: 'true',
    });
    // The overlay's patch goes by position, and restates the defaults.
    const policies = (all: any[]) => all.filter(({ kind }) => kind === 'ValidatingAdmissionPolicy');
    expect(policies(objects)).toEqual(policies(kustomize('namespaced')));
  },
);

// Crossplane creates what a Configuration lacks. If kubectl is creating the same object, it fails with AlreadyExists.
it.skipIf(lacks('the order of the install', { programs: ['kubectl'] })).each([...FLAVOURS, 'example'])(
  'the folder %s applies each package after what it needs',
  (folder) => {
    const kinds = kustomize(folder).map(({ kind }) => kind);
    const fromTheFunctionOn = kinds.slice(kinds.indexOf('Function'));
    expect(fromTheFunctionOn.filter((kind) => !kind.startsWith('ValidatingAdmissionPolicy'))).toEqual([
      'Function',
      'Configuration',
    ]);
  },
);

it.skipIf(lacks('the workflows', { programs: ['actionlint'] }))('actionlint passes the workflows', () => {
  const files = ['ci', 'release'].map((name) => join(ROOT, `.github/workflows/${name}.yaml`));
  expect(execFileSync(tool('actionlint'), files, { encoding: 'utf8' })).toBe('');
});
