import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { loadSources } from '../../function/manifests/files.ts';
import { readManifests } from '../../function/manifests/read.ts';
import { CRDS, crdErrors } from '../support/crds.ts';
import { converge, FLAVOURS } from '../support/fleet.ts';
import { lacks } from '../support/tools.ts';

const EXAMPLES = fileURLToPath(new URL('../../examples', import.meta.url));
const folders = readdirSync(EXAMPLES, { withFileTypes: true })
  .filter((entry) => entry.isDirectory() && entry.name !== 'pull-request')
  .map(({ name }) => name);
const hasSettings = (folder) => existsSync(join(EXAMPLES, folder, 'settings.yaml'));
const noCrds = lacks("Validating the examples against the provider's CRDs", CRDS);

async function converged(names, options) {
  const paths = names.some(hasSettings) ? names : [...names, 'settings.yaml'];
  const { settings, grants, objects, apps, warnings } = readManifests(
    await loadSources(paths.map((path) => join(EXAMPLES, path))),
  );
  expect(warnings).toEqual([]);
  expect(apps.length).toBeGreaterThan(0);
  const manifests = [settings!, ...grants, ...objects, ...apps].map(({ object }) => object);
  return converge(manifests, { reader: true, presume: ['subnetGroups', 'externalNames'], ...options });
}

function expectAllReady(world) {
  for (const id of world.appIds()) {
    const { status } = world.app(id);
    expect(
      status.conditions.filter((each) => each.status !== 'True' && !/Stalled|Reconciling|Blocked/.test(each.type)),
    ).toEqual([]);
    expect(status.phase, id).toBe('Ready');
  }
}

describe.each(FLAVOURS)('in the %s flavour', (flavour) => {
  it.each(folders)('examples/%s converges to Ready', async (folder) => {
    expectAllReady(await converged([folder], { flavour }));
  });

  it.skipIf(noCrds).each(folders)("examples/%s validates against the provider's CRDs", async (folder) => {
    const world = await converged([folder], { flavour });
    const managed = world.store.all().filter(({ apiVersion }) => apiVersion.includes('.upbound.io/'));
    expect(managed.length).toBeGreaterThan(0);
    expect(managed.flatMap((object) => crdErrors(object))).toEqual([]);
  });
});

it('converges the examples with no settings of their own together', async () => {
  expectAllReady(
    await converged(
      folders.filter((folder) => !hasSettings(folder)),
      {},
    ),
  );
});

it('lists every example in the README', () => {
  const readme = readFileSync(join(EXAMPLES, 'README.md'), 'utf8');
  expect(folders.filter((folder) => !readme.includes(`[${folder}](${folder})`))).toEqual([]);
});
