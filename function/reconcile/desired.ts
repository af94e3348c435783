// The composed resources of a response.

import { sortedBy } from '../crossplane/fields.ts';
import { type DesiredManaged, type Managed, renderManaged, unchanged } from '../crossplane/managed.ts';
import type { DesiredComposed } from '../crossplane/protocol.ts';
import { OBSERVE } from '../lifecycle/management-policies.ts';
import { RECORD_ANNOTATION } from '../model/record.ts';
import { revokes } from '../sharing/revocations.ts';
import { objectsIn } from '../workload/observe.ts';
import type { Plan } from './compose.ts';
import type { Snapshot } from './observe.ts';

export function desiredOf(snapshot: Snapshot, plan: Plan, usage?: DesiredComposed): Record<string, DesiredComposed> {
  const { app, settings, mismatchedRefs, unownedMRs, unknownMRs } = snapshot;
  const desired: Record<string, DesiredComposed> = {};
  // Crossplane applies in random order, and stops at the first object that a quota or a webhook refuses. So a reconcile
  // that revokes makes nothing new.
  const revoking = new Set([...plan.results.values()].filter(revokes));

  const add = (key: string, managed: DesiredManaged, observed: Managed | undefined, ofRevoker = false): void => {
    // Crossplane would write this to the object that resourceRefs wrongly names. Leaving the key out once drops that.
    if (mismatchedRefs.includes(key)) return;
    // The record is what shows the next reconcile that the revocation has been applied.
    const needed = ofRevoker && managed.annotations?.[RECORD_ANNOTATION] !== undefined;
    if (revoking.size > 0 && observed === undefined && !unownedMRs.has(key) && !needed) return;
    const ready = observed?.seen === 'present' || observed?.seen === 'absent';
    desired[key] = { resource: renderManaged(app, settings, key, managed, observed, plan.now), ready };
  };
  for (const [id, result] of sortedBy([...plan.results], ([id]) => id)) {
    const { primary, children, resource } = result;
    if (primary) add(id, primary, resource.primary, revoking.has(result));
    for (const [key, managed] of sortedBy([...children], ([key]) => key))
      add(`${id}:${key}`, managed, resource.children.get(key), revoking.has(result));
  }
  // The provider would go on acting on an MR that nothing controls. So it is taken over as an observer, and dropped later.
  for (const [key, unowned] of unownedMRs) {
    if (!(key in desired))
      add(key, { ...unchanged(unowned, OBSERVE), annotations: { [RECORD_ANNOTATION]: '' } }, unowned);
  }
  for (const [key, resource] of unknownMRs) desired[key] = { resource, ready: true };

  Object.assign(desired, plan.objects.desired, usage && { usage });
  if (revoking.size > 0) {
    for (const found of [...snapshot.workloads.flatMap(objectsIn), snapshot.deletion.usage])
      if (found?.is === 'absent') delete desired[found.key];
  }
  return desired;
}
