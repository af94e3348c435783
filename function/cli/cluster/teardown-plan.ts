// What a teardown of an app will do, told from its ledger and its annotations.

import * as z from 'zod';
import type { App, Entry } from './apps.ts';
import { NOT_OURS } from './retained.ts';

export interface Fate {
  readonly type: string;
  readonly name: string;
  readonly awsName: string;
  readonly how: string;
}

export interface TeardownPlan {
  readonly goes: readonly Fate[];
  readonly stays: readonly Fate[];
  /** The apps that are listed in a `sharedWith`, as NAMESPACE/NAME. */
  readonly loseAccess: readonly string[];
}

const DATA_TYPES = ['sqs', 'sns', 's3', 'dynamodb'];

const sectionSchema = z.object({
  resources: z.array(
    z.object({ sharedWith: z.array(z.object({ namespace: z.string(), name: z.string() })).default([]) }),
  ),
});

function granteesOf({ metadata, spec }: App): string[] {
  const grants = Object.values(spec)
    .flatMap((section) => sectionSchema.safeParse(section).data?.resources ?? [])
    .flatMap(({ sharedWith }) => sharedWith.map(({ namespace, name }) => `${namespace}/${name}`));
  return [...new Set(grants)].filter((id) => id !== `${metadata.namespace}/${metadata.name}`).sort();
}

const declaredSchema = z.object({
  resources: z.array(
    z.object({ name: z.string(), deletionPolicy: z.string().optional(), force: z.boolean().optional() }),
  ),
});

/** A claim's ledger can lag its spec with nothing to show it, so whichever of the two deletes more is believed. */
function atItsWorst({ spec }: App, entry: Entry): Entry {
  // A dedicated key is TYPE#NAME#key, and a dead-letter queue NAME#dlq. Both follow their entry.
  const parts = entry.name.split('#');
  const [type = '', name] = parts.length === 3 ? parts : [entry.type, parts[0]];
  const declared = declaredSchema.safeParse(spec[type]).data?.resources.find((each) => each.name === name);
  if (declared?.deletionPolicy !== 'Delete') return entry;
  return { ...entry, deletionPolicy: 'Delete', force: entry.force || declared.force };
}

export function planTeardown(app: App, forceFlag: boolean): TeardownPlan {
  const { annotations } = app.metadata;
  const keep = annotations['cloudctl.io/resource-policy'] === 'keep';
  const forceAll = forceFlag || annotations['cloudctl.io/force-delete-all'] === 'true';
  const ledger = app.status.managedResources.map((entry) => atItsWorst(app, entry));

  const fateOf = (entry: Entry): { goes: boolean; how: string } => {
    const { type, state, deletionPolicy, onDelete } = entry;
    const goes = (how: string) => ({ goes: true, how });
    const stays = (how: string) => ({ goes: false, how });
    if (state === 'Deleting') return goes('already being deleted');
    if (state === 'Missing' || state === 'WouldCreate') return stays('does not exist');
    // It may yet turn out to be ours before the teardown begins, so it is never promised to stay.
    if (state === 'NeedsVerification' && deletionPolicy === 'Delete' && type !== 'rds' && !keep) {
      return goes("only if it turns out to be this app's");
    }
    if (NOT_OURS.includes(state)) return stays("not this app's");
    if (type === 'rds') return stays('only a person deletes a database');
    if (![...DATA_TYPES, 'kms', 'cloudformation'].includes(type)) {
      return type === 'iam' || onDelete === 'Delete' ? goes('holds no data') : stays('kept with its database');
    }
    if (deletionPolicy !== 'Delete' || state === 'Relinquished') return stays('deletionPolicy: Retain');
    if (keep) return stays('cloudctl.io/resource-policy: keep');
    if (type === 'kms') {
      const users = ledger.filter((user) => user.type !== 'kms' && entry.arn && user.kmsKeyARN === entry.arn);
      const holders = users.filter((user) => !fateOf(user).goes).map((user) => `${user.type}/${user.name}`);
      return holders.length > 0
        ? stays(`encrypts ${holders.join(', ')}`)
        : goes('last, unless it was adopted; KMS keeps it for 30 more days');
    }
    if (forceAll || entry.force) return goes('at once, WITH ALL THAT IT HOLDS');
    if (type === 'cloudformation') return stays('a stack is deleted only with force');
    return goes('after ten quiet minutes, and only if empty');
  };

  const fates = ledger.map((entry) => ({ entry, ...fateOf(entry) }));
  const listed = (going: boolean) =>
    fates
      .filter(({ goes }) => goes === going)
      .map(({ entry: { type, name, awsName = '' }, how }) => ({ type, name, awsName, how }));
  return { goes: listed(true), stays: listed(false), loseAccess: granteesOf(app) };
}
