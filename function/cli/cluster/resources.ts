// `resources`: an app's ledger.

import { nearest } from '../../api/spelling.ts';
import { LEDGER_STATES, ledgerEntrySchema } from '../../api/status.ts';
import { appId, type Entry, getApp } from './apps.ts';
import { connect } from './client.ts';
import { ClusterError } from './errors.ts';
import type { ConnectionFlags, OutputFlags } from './flags.ts';
import { age, listing, show } from './output.ts';

export interface ResourcesFlags extends ConnectionFlags, OutputFlags {
  readonly type?: string;
  readonly state?: string;
  readonly onDelete?: string;
}

const TYPES = [
  'sqs',
  'sns',
  's3',
  'dynamodb',
  'rds',
  'kms',
  'cloudformation',
  'iam',
  'sqssubscription',
  'ec2-securitygroup',
];

const COLUMNS: Readonly<Record<string, (entry: Entry) => string>> = {
  TYPE: ({ type }) => type,
  NAME: ({ name }) => name,
  STATE: ({ state }) => state,
  'ON-DELETE': ({ onDelete }) => onDelete,
  POLICY: ({ deletionPolicy }) => deletionPolicy,
  FORCE: ({ force }) => String(force === true),
  AGE: ({ createdAt }) => age(createdAt),
  VERIFIED: ({ state }) => (['Verified', 'Retained', 'PendingDeletion', 'Deleting'].includes(state) ? 'yes' : 'no'),
  'HELD-BY': ({ heldBy = [] }) => heldBy.join(','),
};

const WIDE_COLUMNS: typeof COLUMNS = {
  ARN: ({ arn }) => arn,
  'PENDING-SINCE': ({ pendingDeletionSince = '' }) => pendingDeletionSince,
  OBSERVED: ({ observedStatus = '' }) => observedStatus,
};

/** A misspelt value is refused: an empty list would read as "nothing is at risk". */
function filterBy(flag: string, given: string | undefined, known: readonly string[]): (value: string) => boolean {
  if (given === undefined) return () => true;
  const wanted = given.split(',').map((word) => {
    const match = known.find((value) => value.toLowerCase() === word.trim().toLowerCase());
    if (match) return match;
    const suggestion = nearest(word, known);
    const remedy = suggestion ? `did you mean ${suggestion}?` : `use one of ${known.join(', ')}`;
    throw new ClusterError(`${flag} ${JSON.stringify(word)} is unknown: ${remedy}`, 2);
  });
  return (value) => wanted.includes(value);
}

export async function resources(name: string, flags: ResourcesFlags): Promise<number> {
  const hasType = filterBy('--type', flags.type, TYPES);
  const hasState = filterBy('--state', flags.state, Object.keys(LEDGER_STATES));
  const hasFate = filterBy('--on-delete', flags.onDelete, ledgerEntrySchema.shape.onDelete.options);

  const app = await getApp(connect(flags), name);
  const ledger = app.status.managedResources;
  const entries = ledger.filter(({ type, state, onDelete }) => hasType(type) && hasState(state) && hasFate(onDelete));
  const columns = flags.output === 'wide' ? { ...COLUMNS, ...WIDE_COLUMNS } : COLUMNS;
  show(flags, 'Resources', { namespace: app.metadata.namespace, name, resources: entries }, () =>
    listing(
      flags,
      Object.keys(columns),
      entries.map((entry) => Object.values(columns).map((cell) => cell(entry))),
      ledger.length > 0 ? `No resource of ${appId(app)} matches.` : `${appId(app)} has no resources in its ledger.`,
    ),
  );
  return 0;
}
