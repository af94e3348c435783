// All that a pass knows of other apps, from both sides of every grant. Gathering it makes the requirements.

import { printable } from '../api/faults.ts';
import type { Problem } from '../api/problems.ts';
import { type App, appKey, isAppId } from '../crossplane/app.ts';
import { sortedBy } from '../crossplane/fields.ts';
import { type Entry, entriesOf, entryField, SHAREABLE, type Shareable } from '../services/entry.ts';
import { unitId } from '../services/service.ts';
import {
  type AddSource,
  alarmsIn,
  followAlarmTopic,
  followNotifications,
  followSubscription,
  subscribersIn,
} from './deliveries.ts';
import type { Directory } from './directory.ts';
import { type Grant, reads } from './grants.ts';
import { type Client, clientIn, type Database, databasesOf } from './network.ts';
import { grantOf, type Reference, resolveReferences } from './references.ts';
import { type Subscriber, subscriptionKey } from './subscriptions.ts';

/** The maps go by the id of a resource of this app. */
export interface Neighbours {
  readonly references: readonly Reference[];
  readonly databases: readonly Database[];
  readonly grants: Map<string, Grant[]>;
  /** The ARNs that AWS is to deliver from. */
  readonly sources: Map<string, string[]>;
  readonly subscribers: Map<string, Subscriber[]>;
  readonly clients: Map<string, Client[]>;
  readonly problems: Problem[];
}

// Other apps decide how many of these an owner composes. They must not be able to make its response too large,
// since that would stop its revocations too.
export const MAX_SUBSCRIPTIONS = 150;
export const MAX_ALARM_SOURCES = 1000;

export function survey(directory: Directory): Neighbours {
  const references = resolveReferences(directory);
  const neighbours: Neighbours = {
    references,
    databases: databasesOf(directory, references),
    grants: new Map(),
    sources: new Map(),
    subscribers: new Map(),
    clients: new Map(),
    problems: [],
  };
  const addSource: AddSource = (id, arn) => {
    const sources = neighbours.sources.get(id);
    if (sources) sources.push(arn);
    else neighbours.sources.set(id, [arn]);
  };

  for (const reference of references) {
    if (reference.use === 'subscribesTo') followSubscription(directory, reference, addSource);
    if (reference.use === 'alarmTopic') followAlarmTopic(directory, reference);
  }
  followNotifications(directory, addSource);

  const alarms: Wish[] = [];
  const subscriptions: (Wish & { readonly subscriber: Subscriber })[] = [];
  for (const type of SHAREABLE) {
    for (const entry of sortedBy(entriesOf(directory.self.spec, type), ({ name }) => name)) {
      const id = unitId(type, entry.name);
      const unit = directory.units.get(id);
      const grantees = share(directory, neighbours, type, entry);
      if (entry.observeOnly) continue;
      if (type === 'rds')
        neighbours.clients.set(
          id,
          grantees.flatMap(({ app }) => clientIn(directory, app, entry.name)),
        );
      if (type !== 'sns') continue;
      const admitted = new Set(unit?.record?.admitted?.sources);
      const topic = { name: entry.name, fifo: unit?.record?.awsName.endsWith('.fifo') ?? false };
      for (const { app, mayRead } of grantees) {
        for (const arn of alarmsIn(directory, app, topic)) alarms.push({ id, what: arn, existing: admitted.has(arn) });
        for (const subscriber of mayRead ? subscribersIn(directory, app, entry.name) : []) {
          subscriptions.push({
            id,
            what: subscriber.id,
            subscriber,
            existing: unit?.parts.has(subscriptionKey(subscriber.id)) === true,
          });
        }
      }
    }
  }

  for (const { id, what } of within(MAX_ALARM_SOURCES, alarms, 'alarms', neighbours)) addSource(id, what);
  for (const { id, subscriber } of within(MAX_SUBSCRIPTIONS, subscriptions, 'subscriptions', neighbours)) {
    neighbours.subscribers.set(id, [...(neighbours.subscribers.get(id) ?? []), subscriber]);
  }
  for (const [id, sources] of neighbours.sources) neighbours.sources.set(id, [...new Set(sources)].sort());
  return neighbours;
}

interface Wish {
  readonly id: string;
  readonly what: string;
  readonly existing: boolean;
}

function within<One extends Wish>(limit: number, wishes: One[], noun: string, { problems }: Neighbours): One[] {
  if (wishes.length <= limit) return wishes;
  const ranked = [...wishes.filter(({ existing }) => existing), ...wishes.filter(({ existing }) => !existing)];
  const message = `the topics of one app take at most ${limit} ${noun}, so ${wishes.length - limit} are refused, ${ranked[limit]?.what} first. Move some topics to another app.`;
  problems.push({ condition: 'SharedWithReferencesValid', reason: 'AppTooLarge', field: 'spec.sns', message });
  return ranked.slice(0, limit);
}

/** Notes the grants of an entry, and returns the apps that exist among its grantees, the owner first. */
function share(
  directory: Directory,
  neighbours: Neighbours,
  type: Shareable,
  entry: Entry,
): { app: App; mayRead: boolean }[] {
  const { self } = directory;
  const grantees = [{ app: self, mayRead: true }];
  const grants: Grant[] = [];
  for (const one of sortedBy(entry.sharedWith, appKey)) {
    if (appKey(one) === appKey(self)) continue;
    const report = (reason: Problem['reason'], message: string): void => {
      const field = `${entryField(type, entry.name)}.sharedWith[${printable(appKey(one))}]`;
      neighbours.problems.push({ condition: 'SharedWithReferencesValid', reason, field, message });
    };
    const app = directory.app(one);
    if (directory.settings(one.namespace)?.accountId !== directory.settings(self.namespace)?.accountId) {
      report(
        'CrossAccountGrant',
        'that namespace lives in another AWS account, and grants do not cross accounts. Remove the grant.',
      );
      continue;
    }
    // The grant stands for an app that is yet to come, so that the order of applying does not matter.
    if (isAppId(one)) grants.push(grantOf(one));
    if (app) grantees.push({ app, mayRead: reads(one.access) });
    else
      report(
        'StaleReferencesFound',
        'there is no such app, and one made under this name would get the access. Remove the grant, or apply that app.',
      );
  }
  neighbours.grants.set(unitId(type, entry.name), grants);
  return grantees;
}
