// A plan as data. This is what `-o json` prints, so it is a permanent interface.

import type { ResourceId } from '../reach/inventory.ts';
import type { Permit } from '../reach/permits.ts';
import type { Route } from '../reach/reach.ts';

export const CHECKS = ['widened', 'deleted', 'refused'] as const;
export type Check = (typeof CHECKS)[number];

export interface FieldChange {
  readonly field: string;
  readonly from?: unknown;
  readonly to?: unknown;
}

export interface ResourceChange {
  readonly action: 'created' | 'adopted' | 'changed' | 'retained' | 'deleted';
  readonly type: string;
  readonly name: string;
  readonly arn: string;
  /** False for what can be made again with nothing lost, such as a role or an alarm. */
  readonly holdsData: boolean;
  readonly fields?: readonly FieldChange[];
  /** For a new resource that looks like a rename: the one whose data does not move into it. */
  readonly insteadOf?: ResourceId;
  readonly note?: string;
}

export interface AccessChange {
  readonly change: 'gained' | 'lost';
  readonly resource: ResourceId;
  readonly arn: string;
  readonly via: Route;
  readonly ability: string;
  readonly actions: readonly string[];
  readonly permits: readonly Permit[];
  /** What the app can still do there by the same route, if it lost only a part. */
  readonly keeps?: string;
  /** Gained, on anything but a resource that the app itself creates in this plan. */
  readonly widens: boolean;
}

/** A change to the owner's `sharedWith`, whether or not the grantee uses it. */
export interface GrantChange {
  readonly resource: ResourceId;
  readonly grantee: string;
  readonly from?: string;
  readonly to?: string;
  readonly widens: boolean;
}

export interface PlanProblem {
  /** Who refuses the edit. Absent for a problem that only waits for something. */
  readonly refusedBy?: 'admission' | 'function' | 'aws';
  readonly reason: string;
  readonly field: string;
  readonly message: string;
  /** `file:line`. */
  readonly at?: string;
}

export interface BillableItem {
  readonly type: string;
  readonly name: string;
  readonly charge: 'standing' | 'usage';
  readonly basis: string;
}

export interface AppPlan {
  readonly app: string;
  /** `unchanged` is an app that is affected though its own manifest is the same. */
  readonly manifest: 'added' | 'removed' | 'changed' | 'unchanged';
  readonly resources: readonly ResourceChange[];
  readonly access: readonly AccessChange[];
  readonly grants: readonly GrantChange[];
  readonly configMap: Readonly<Record<'added' | 'changed' | 'removed', readonly string[]>>;
  readonly billable: readonly BillableItem[];
  /** Only those that the change brings. */
  readonly problems: readonly PlanProblem[];
}

export interface Plan {
  /** Only the apps for which something changes. */
  readonly apps: readonly AppPlan[];
  /** How many findings each check of `--fail-on` has. */
  readonly findings: Readonly<Record<Check, number>>;
}
