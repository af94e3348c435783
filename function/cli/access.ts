// `access`: who can reach a resource, or what an app can reach, and the lines of the manifests that make it so.

import { nearest } from '../api/spelling.ts';
import type { AppManifest } from '../manifests/read.ts';
import { show } from './cluster/output.ts';
import { CommandError } from './exit.ts';
import { convergeFleet, type Fleet, type FleetFlags, idOf } from './fleet.ts';
import { entryField, type Grant, grantsOf, termsOf } from './reach/grants.ts';
import { inventoryOf, pathOf, type ResourceId } from './reach/inventory.ts';
import { abilityOf, actionsOf, type Reach, type Route, reachesOf } from './reach/reach.ts';
import { actionList, phraseOf } from './reach/words.ts';
import { folded, type Line, line, printLines } from './terminal.ts';

export interface AccessFlags extends FleetFlags {
  readonly output: 'summary' | 'json';
  readonly resource?: string;
  readonly app?: string;
}

interface Cause {
  readonly file: string;
  readonly line: number;
  readonly field: string;
}

const USES: Record<Route, string> = {
  iam: 'consumes',
  network: 'consumes',
  subscription: 'subscribesTo',
  alarm: 'alarmTopic',
};

const causeAt = ({ origin }: AppManifest, field: string): Cause => ({
  file: origin.file,
  line: origin.lineOf(field),
  field,
});

/** The entry that declares a resource. A dead-letter queue is `NAME#dlq`, and a dedicated key `TYPE#NAME#key`. */
function declaringEntry({ app, type, name }: ResourceId): ResourceId {
  const [first = '', second = '', third] = name.split('#');
  return third === 'key' ? { app, type: first, name: second } : { app, type, name: first };
}

function causesOf(
  { app, target, via, queue }: Reach,
  { world }: Fleet,
  apps: ReadonlyMap<string, AppManifest>,
): Cause[] {
  const [user, owner] = [apps.get(app), apps.get(target.app)];
  if (!user || !owner) return [];
  // A key comes with the resources that it encrypts.
  const encrypted = world.report(target.app)?.ledger.filter(({ kmsKeyARN }) => kmsKeyARN === target.resource.arn) ?? [];
  const references = (world.report(app)?.references ?? []).filter(
    (reference) =>
      reference.outcome === 'Granted' &&
      reference.use === USES[via] &&
      reference.queue === queue &&
      idOf(reference.owner) === target.app &&
      [target, ...encrypted].some(({ type, name }) => type === reference.type && name === reference.name),
  );
  const asked = references.map(({ field }) => causeAt(user, field));
  if (app === target.app) return [causeAt(owner, entryField(declaringEntry(target))), ...(via === 'iam' ? [] : asked)];
  return [...references.map((reference) => causeAt(owner, `${entryField(reference)}.sharedWith[${app}]`)), ...asked];
}

function known(flag: string, value: string, shape: string, names: readonly string[]): string {
  if (names.includes(value)) return value;
  const near = nearest(value, names);
  const listed = [...names].sort().slice(0, 10).join(', ');
  throw new CommandError(
    `${flag} ${value} is not among the inputs: ${near ? `did you mean ${near}?` : `give ${shape}, such as ${listed}`}`,
  );
}

const causeLine = (cause: Cause): Line => line(`    ${cause.file}:${cause.line}  ${cause.field}`);

export async function access(paths: readonly string[], flags: AccessFlags): Promise<void> {
  if (flags.app === undefined && flags.resource === undefined)
    throw new CommandError('give --resource NS/APP/TYPE/NAME or --app NS/APP');
  const fleet = await convergeFleet(paths, flags);
  const apps = new Map(fleet.manifests.apps.map((app) => [idOf(app), app]));
  const inventory = inventoryOf(fleet.world);
  const resources = [...apps.keys()].flatMap(
    (app) => fleet.world.report(app)?.ledger.map((entry) => pathOf({ app, ...entry })) ?? [],
  );
  const byApp = flags.resource === undefined;
  const subject = byApp
    ? known('--app', flags.app ?? '', 'NS/APP', [...apps.keys()])
    : known('--resource', flags.resource, 'NS/APP/TYPE/NAME', resources);
  const concerns = (app: string, resource: ResourceId) => (byApp ? app : pathOf(resource)) === subject;

  const reaches = reachesOf(fleet.world, inventory).filter(({ app, target }) => concerns(app, target));
  const entries = reaches.map((reach) => ({
    app: reach.app,
    resource: { app: reach.target.app, type: reach.target.type, name: reach.target.name },
    arn: reach.target.resource.arn,
    via: reach.via,
    ability: abilityOf(reach),
    actions: actionsOf(reach.permits),
    because: causesOf(reach, fleet, apps),
  }));
  const isUsed = ({ grantee, resource }: Grant) =>
    reaches.some(({ app, target }) => app === grantee && pathOf(target) === pathOf(resource));
  const unusedGrants = fleet.manifests.apps.flatMap((owner) =>
    grantsOf(owner)
      .filter((grant) => concerns(grant.grantee, grant.resource) && !isUsed(grant))
      .map(({ field, ...grant }) => ({ ...grant, because: [causeAt(owner, field)] })),
  );
  if (flags.output === 'json')
    return show({ output: 'json' }, 'Access', { subject, access: entries, unusedGrants }, () => []);

  const party = (app: string, resource: ResourceId) => (byApp ? phraseOf(resource, app) : app);
  printLines([
    line(byApp ? `${subject} can reach` : `${subject} can be reached by`, 'heading'),
    ...(entries.length === 0 ? [line(byApp ? '  nothing' : '  no app')] : []),
    ...entries.flatMap(({ app, resource, ability, actions, because }) => [
      line(`  ${party(app, resource)}: ${ability}`, 'good'),
      ...(actions.length > 0 ? folded(4, actionList(actions), 'faint') : []),
      ...because.map(causeLine),
    ]),
    ...(unusedGrants.length > 0 ? [line('Granted, and not in use', 'heading')] : []),
    ...unusedGrants.flatMap((grant) => [
      line(`  ${party(grant.grantee, grant.resource)}: ${termsOf(grant)}`, 'warning'),
      ...grant.because.map(causeLine),
    ]),
  ]);
}
