// `retained`: what stays in AWS, and so goes on costing money, after its entry or its app has gone.

import { type Entry, listApps } from './apps.ts';
import { connect } from './client.ts';
import type { ConnectionFlags, OutputFlags } from './flags.ts';
import { listing, show } from './output.ts';

export interface RetainedFlags extends ConnectionFlags, OutputFlags {
  readonly allNamespaces?: boolean;
}

interface Retention {
  readonly why: 'LetGo' | 'KeyHeld' | 'KeptOnDelete';
  readonly detail: string;
}

/** In these states the resource is not there, or is not the app's. */
export const NOT_OURS = ['NeedsVerification', 'Observed', 'Missing', 'WouldCreate', 'WouldAdopt'];

export function retentionOf({
  type,
  name,
  state,
  onDelete,
  deletionPolicy,
  heldBy = [],
}: Entry): Retention | undefined {
  if (NOT_OURS.includes(state) || state === 'Deleting') return undefined;
  const leftSpec = ['Retained', 'PendingDeletion'].includes(state);
  if (heldBy.length > 0 && (leftSpec || deletionPolicy === 'Delete')) {
    return { why: 'KeyHeld', detail: `used by ${heldBy.join(', ')}` };
  }
  if (state === 'Retained') {
    return { why: 'LetGo', detail: `left the spec; declare it again, or annotate cloudctl.io/release=${type}/${name}` };
  }
  if (state === 'Relinquished') return { why: 'LetGo', detail: 'being released' };
  if (onDelete === 'ManualDeletion') return { why: 'KeptOnDelete', detail: 'only a person deletes it' };
  if (onDelete !== 'Retain') return undefined;
  const detail =
    deletionPolicy === 'Delete' ? 'deleted by `kubectl appdeps delete` only' : 'stays if the app is deleted';
  return { why: 'KeptOnDelete', detail };
}

export async function retained(flags: RetainedFlags): Promise<number> {
  const cluster = connect(flags);
  const apps = await listApps(cluster, flags.allNamespaces ? undefined : cluster.namespace);
  const resources = apps.flatMap(({ metadata, status }) =>
    status.managedResources.flatMap((entry) => {
      const { type, name, arn, state, onDelete } = entry;
      const retention = retentionOf(entry);
      return retention
        ? [{ namespace: metadata.namespace, cr: metadata.name, type, name, arn, state, onDelete, ...retention }]
        : [];
    }),
  );
  show(flags, 'Retained', { resources }, () =>
    listing(
      flags,
      ['NAMESPACE', 'CR', 'TYPE', 'NAME', 'STATE', 'ON-DELETE', 'WHY', 'DETAIL'],
      resources.map((row) => [row.namespace, row.cr, row.type, row.name, row.state, row.onDelete, row.why, row.detail]),
      `Nothing is retained in ${flags.allNamespaces ? 'any namespace' : `namespace ${cluster.namespace}`}.`,
    ),
  );
  return 0;
}
