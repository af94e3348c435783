import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { allowedBy, statementsOfRole } from '../../function/cli/access/permits.ts';
import { runFunction } from '../../function/reconcile/run.ts';
import { configMap } from '../core/passes.ts';
import { World } from '../preview/world.ts';
import { entry, FLAVOURS } from '../support/fleet.ts';

const folder = new URL('fleets/', import.meta.url);
const recordings = readdirSync(folder).sort();

const restore = (file: string) =>
  new World({ run: runFunction, reader: true }, JSON.parse(readFileSync(new URL(file, folder), 'utf8')));

/** All that an upgrade must leave as it is. A later version may add to any of it. */
function identities(world: World) {
  const apps = world.appIds().map((id) => {
    const composed = Object.entries<any>(world.composed(id)).map(([key, { kind, metadata, spec }]) => {
      const externalName = metadata.annotations?.['crossplane.io/external-name'];
      return [
        key,
        {
          kind,
          name: metadata.name,
          uid: metadata.uid,
          externalName,
          deletes: spec?.managementPolicies?.includes('Delete'),
        },
      ];
    });
    const { phase, managedResources } = (world.app(id) as any).status;
    const ledger = managedResources.map(({ type, name, arn, state, onDelete, createdAt }) => [
      `${type}/${name}`,
      { arn, state, onDelete, createdAt },
    ]);
    return [
      id,
      {
        phase,
        composed: Object.fromEntries(composed),
        ledger: Object.fromEntries(ledger),
        connection: configMap(world, id),
      },
    ];
  });
  const resources = world.cloud.all().map(({ arn, tags }) => [arn, tags]);
  return { apps: Object.fromEntries(apps), resources: Object.fromEntries(resources) };
}

it('has a recorded fleet in each flavour', () => {
  for (const flavour of FLAVOURS) expect(recordings.some((file) => file.endsWith(`-${flavour}.json`))).toBe(true);
});

describe.each(recordings)('the fleet of %s', (file) => {
  it('is taken over with nothing renamed, replaced or dropped', () => {
    const world = restore(file);
    const [before, mark] = [identities(world), world.cloud.log.length];
    expect(new Set(Object.values<any>(before.apps).map(({ phase }) => phase))).toEqual(new Set(['Ready']));
    for (const id of world.appIds()) {
      const { desired } = world.reconcileApp(id).response;
      expect(Object.keys(desired)).toEqual(expect.arrayContaining(Object.keys(before.apps[id].composed)));
    }
    expect(identities(world.converge().elapse(3600, 1800))).toMatchObject(before);
    expect(world.cloud.log.slice(mark).filter(({ action }) => action === 'destroy')).toEqual([]);
    const databases = world.cloud.all('Instance').map(({ arn }) => arn);
    expect([databases.length > 0, world.cloud.log.slice(mark).filter(({ arn }) => databases.includes(arn))]).toEqual([
      true,
      [],
    ]);
  });

  it('loses no action of any role, and no key of a Secret', () => {
    const world = restore(file);
    const given = () => [
      ...world.cloud
        .all('Role')
        .flatMap((role) =>
          allowedBy(statementsOfRole(world.cloud, role)).map((permit) => `${role.arn} ${JSON.stringify(permit)}`),
        ),
      ...world.store
        .all()
        .flatMap(({ kind, data }) => (kind === 'Secret' ? Object.entries(data ?? {}).map(String) : [])),
    ];
    const before = given();
    expect(before.length).toBeGreaterThan(50);
    expect(before).toContainEqual(expect.stringMatching(/^RDS_MAIN_PASSWORD,/));
    world.converge();
    expect(given()).toEqual(expect.arrayContaining(before));
  });

  it('goes on from where it was: an adopted queue keeps its settings, and a pending deletion ends', () => {
    const world = restore(file).converge();
    const { arn } = entry(world, 'shop/cart', 'sqs/draining')!;
    world.cloud.change(arn, { contents: { visible: 0 } });
    world.elapse(900);
    expect(world.cloud.get(arn)).toBeUndefined();
    expect(world.cloud.get(entry(world, 'shop/cart', 'sqs/adopted')!.arn)).toMatchObject({
      attributes: { delaySeconds: 7 },
      tags: { origin: 'legacy' },
    });
  });
});
