// The hand-written manifests agree with the code that they describe.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { groupOf } from '../../function/crossplane/kinds.ts';
import { MR_KINDS } from '../../function/services/index.ts';
import { configurationManifests } from '../../scripts/package/configuration.ts';
import { readManifests } from '../../scripts/package/documents.ts';
import { ENTRYPOINT, HOME, USER } from '../../scripts/package/function.ts';
import {
  configurationImage,
  DEFAULTS,
  FLAVOURS,
  functionImage,
  objectName,
  ROOT,
  VERSION,
} from '../../scripts/package/release.ts';
import { OPTIONAL_PROVIDERS } from '../support/fleet.ts';
import { lacks } from '../support/tools.ts';

const kinds = MR_KINDS;
const groups = (flavour) => [...new Set(kinds.map((kind) => groupOf(kind, flavour)))].sort();
const install = (path: string): any[] => readManifests(`package/install/${path}`);

describe.each(FLAVOURS)('the %s Configuration', (flavour) => {
  const [meta, ...objects]: any[] = configurationManifests(
    { ...DEFAULTS, repository: 'example.com/a.b/c', out: '' },
    flavour,
  );
  const all = (kind: string) => objects.filter((object) => object.kind === kind);

  it('holds the API of its flavour alone, with Compositions that call the function of its repository', () => {
    expect(
      all('CompositeResourceDefinition')
        .map(({ spec }) => spec.names.kind)
        .sort(),
    ).toEqual(
      flavour === 'claim' ? ['RDSSubnetGroupGrant', 'XAppDependencies'] : ['AppDependencies', 'RDSSubnetGroupGrant'],
    );
    const called = all('Composition').map(({ spec }) => spec.pipeline[0].functionRef.name);
    expect(called).toEqual(['a-b-c-function-app-dependencies', 'a-b-c-function-app-dependencies']);
  });

  it('depends on this version of the function, and on a provider for each group that is not optional', () => {
    const [fn, ...providers] = meta.spec.dependsOn;
    expect(fn).toMatchObject({
      kind: 'Function',
      package: 'example.com/a.b/c/function-app-dependencies',
      version: VERSION,
    });
    expect(providers.map((each) => each.package.split('provider-aws-')[1])).toEqual(
      groups(flavour)
        .map((group) => group.split('.')[0])
        .filter((group) => !OPTIONAL_PROVIDERS.includes(group)),
    );
  });

  it.skipIf(lacks('the activation policy', { folders: ['APPDEPS_CRDS_DIR'] }))(
    "activates exactly our kinds, by their CRDs' names",
    () => {
      const folder = join(
        process.env.APPDEPS_CRDS_DIR!,
        'provider-aws-v2.6.0',
        flavour === 'claim' ? 'cluster' : flavour,
      );
      const crds = readdirSync(folder).map((file) => readFileSync(join(folder, file), 'utf8'));
      const nameOf = (kind) =>
        crds
          .find(
            (crd) =>
              crd.includes(`\n    kind: ${kind.name}\n`) && crd.includes(`\n  group: ${groupOf(kind, flavour)}\n`),
          )
          ?.match(/^ {2}name: (.+)$/m)?.[1];
      expect(all('ManagedResourceActivationPolicy')[0].spec.activate).toEqual(kinds.map(nameOf).sort());
    },
  );
});

it('the install folder names this version of each package', () => {
  const expected = [
    ['base/function.yaml', functionImage(DEFAULTS)],
    ...FLAVOURS.map((flavour) => [`${flavour}/configuration.yaml`, configurationImage(DEFAULTS, flavour)]),
  ];
  for (const [path, image] of expected) {
    expect(install(path!)[0]).toMatchObject({ metadata: { name: objectName(image!) }, spec: { package: image } });
  }
});

it('the admission policy guards the groups of both flavours, and tenants read only the namespaced ones', () => {
  const policy = install('base/admission.yaml').find(({ metadata }) => metadata.name === 'appdeps-managed-resources');
  const guarded = policy.spec.matchConstraints.resourceRules[0].apiGroups;
  const readable = install('namespaced/read-managed-resources.yaml')[0][0].value.apiGroups;
  expect(guarded.toSorted()).toEqual(FLAVOURS.flatMap(groups).sort());
  expect(readable).toEqual(groups('namespaced'));
});

it('the Dockerfile describes the image that the script builds', () => {
  const lines = readFileSync(join(ROOT, 'Dockerfile'), 'utf8').split('\n');
  const entrypoint = `ENTRYPOINT ${JSON.stringify(ENTRYPOINT).replaceAll(',', ', ')}`;
  expect(lines).toEqual(
    expect.arrayContaining([`ARG BASE_IMAGE=${DEFAULTS.baseImage}`, `USER ${USER}`, `ENV HOME=${HOME}`, entrypoint]),
  );
});
