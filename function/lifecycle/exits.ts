// The ways in which a resource leaves the ledger, and the one write that it may need on its way out.

import { stated } from '../crossplane/fields.ts';
import { KINDS } from '../crossplane/kinds.ts';
import { type Draft, type Managed, unchanged } from '../crossplane/managed.ts';
import type { Fields } from '../crossplane/protocol.ts';
import { unitId } from '../services/service.ts';
import { foreignTags } from './ownership.ts';
import { enter, managing, observer, removePart, type Work } from './work.ts';

/** The resource is not ours, or no longer. Every MR stops writing and goes, and nothing in AWS is deleted. */
export function abandon(work: Work): void {
  work.primary = undefined;
  work.parts.clear();
  work.deleted.clear();
  work.record.verified = false;
  work.state = 'NeedsVerification';
  enter(work, 'probe');
}

/** The resource does not exist. Its record stays until its keys have taken note, and then its MRs go. */
export function forget(work: Work): void {
  const { record, type, unit, pass } = work;
  const deletedByUs = record.attempt !== undefined && record.phase !== 'releasing';
  record.attempt = deletedByUs ? record.attempt : undefined;
  work.primary = undefined;
  work.parts.clear();
  work.state = 'Deleting';
  enter(work, 'gone');

  for (const [key, part] of unit.parts) {
    // The alias of a key that somebody else scheduled for deletion stays, since that can still be cancelled.
    if (KINDS[part.kind].part === 'goes' || (deletedByUs && part.kind === type.anchor)) removePart(work, key, part);
  }
  const awaited = record.keys?.some(({ name }) =>
    pass.units.get(unitId('kms', name ?? ''))?.record?.users?.includes(unit.id),
  );
  if (unit.primary && (work.parts.size > 0 || (awaited && type.kind !== 'Instance')))
    work.primary = observer(unit.primary);
}

/** An update that changes the given fields alone: all else is stated as it was just seen. */
export function updateInPlace(work: Work, primary: Managed, at: Fields, changes: Fields): Draft {
  const { type, pass } = work;
  const { policy: _, ...current } = primary.forProvider;
  const tags = { ...foreignTags(at), ...pass.ownershipTags };
  return {
    ...unchanged(primary, managing(type.kind, { create: false, delete: false })),
    forProvider: stated({ ...current, ...type.copy(at), tags, ...changes }),
  };
}
