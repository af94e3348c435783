// Each resource type of the registry that has entries, with its fixture. Nothing here names a service.

import { existsSync } from 'node:fs';
import { propertiesOf, schemaAt } from '../../function/api/schema-tree.ts';
import type { ResourceType } from '../../function/model/resource-type.ts';
import { parseSpec, REGISTRY, specSchema } from '../../function/services/index.ts';
import type { World } from '../preview/world.ts';
import { app, entry, newWorld, ref, settings, share } from '../support/fleet.ts';
import type { Fixture } from './fixture.ts';

export const OWNER = 'shop/cart';
export const CONSUMER = 'analytics/reporter';
export const TEARDOWN = { 'cloudctl.io/teardown': 'true' };
export const FORCED_TEARDOWN = { ...TEARDOWN, 'cloudctl.io/force-delete-all': 'true' };
export const DELETE = { deletionPolicy: 'Delete' };
export const ENCRYPTED = { encryption: { enabled: true } };

export type Subject = ReturnType<typeof subjectOf>;

function subjectOf(traits: ResourceType, fixture: Fixture) {
  const { type, noun } = traits;
  const { list } = traits.entries as { list: string };
  const fields = propertiesOf(schemaAt(specSchema, [type, list, 0]));
  const has = (field: string) => fields.includes(field);
  /** A spec with one entry for each argument: that of the fixture, with these further fields. */
  const spec = (...entries: object[]) => ({
    [type]: { [list]: entries.map((more) => ({ ...fixture.entry, ...more })) },
  });
  const sharedAt = (level: string) => ({
    ...fixture.shared?.entry,
    sharedWith: [share(CONSUMER, level, fixture.shared?.grant)],
  });
  return {
    ...fixture,
    traits,
    type,
    noun,
    id: `${type}/${fixture.entry.name}`,
    has,
    spec,
    sharedAt,
    /** The levels that its `sharedWith` accepts. */
    levels: ['ReadWrite', 'ReadOnly', 'WriteOnly'].filter((at) => parseSpec(spec(sharedAt(at))).issues.length === 0),
    /** The fields that ask for deletion most strongly. */
    forced: { ...DELETE, ...(has('force') && { force: true }) },
    /** Asks for a dedicated key, if its entry can. */
    encrypted: has('encryption') ? ENCRYPTED : {},
    owner: (more: object = {}, annotations?: Record<string, string>) => app(OWNER, spec(more), annotations),
    consumer: () => app(CONSUMER, { [type]: { consumes: [ref(`${OWNER}/${fixture.entry.name}`)] } }),
  };
}

const fileOf = ({ type }: ResourceType) => new URL(`fixtures/${type}.ts`, import.meta.url);

export const hasFixture = (type: ResourceType) => existsSync(fileOf(type));

async function subjectsOf(type: ResourceType): Promise<Subject[]> {
  const { fixture, variant } = await import(fileOf(type).href);
  const usual = subjectOf(type, fixture);
  if (!type.variant) return [usual];
  return [{ ...subjectOf(type.variant.type, variant), noun: type.variant.type.kinds.primary.name }, usual];
}

export const SUBJECTS: Subject[] = (await Promise.all(REGISTRY.entryTypes.filter(hasFixture).map(subjectsOf))).flat();

/** Vitest takes an empty table for no tests, so a renamed field would drop its tests unseen. */
function subjectsWith(what: string, matches: (subject: Subject) => boolean): Subject[] {
  if (!SUBJECTS.some(matches)) throw new Error(`No type has ${what}`);
  return SUBJECTS.filter(matches);
}

export const having = (field: string) => subjectsWith(`the field ${field}`, ({ has }) => has(field));

export const deletedWhen = (when: string) =>
  subjectsWith(`the deletion ${when}`, ({ traits }) => traits.deletion.when === when);

export const emptyOwner = (annotations?: Record<string, string>) => app(OWNER, {}, annotations);

/** A world in which every fixture's entry may be declared. The reader is on. */
export function stage(options = {}): World {
  const data = Object.assign(
    { externalNames: SUBJECTS.map(({ type }) => `${type}:legacy-*`) },
    ...SUBJECTS.map((subject) => subject.settings),
  );
  const world = newWorld({ reader: true, prefetch: true, ...options }, settings(data));
  for (const { prepare } of SUBJECTS) prepare?.(world);
  return world;
}

/** A world in which the owner is Ready with the entry, and the ARN of its resource. */
export function declared(subject: Subject, more: object = {}, options = {}) {
  const world = stage(options).apply(subject.owner(more)).settle();
  if (!world.isReady(OWNER)) throw new Error(`The app is not Ready: ${JSON.stringify(world.report(OWNER)?.problems)}`);
  return { world, arn: entry(world, OWNER, subject.id)!.arn };
}

export const fill = (world: World, arn: string, items = 1) => world.cloud.change(arn, { contents: { items } });

/** Long enough for a resource, and then what it used, to pass a quiet window each. */
export const waitOut = (world: World) => world.elapse(2800, 700);
