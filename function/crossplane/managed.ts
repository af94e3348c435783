// Managed resources (MRs), read from and written as the objects of either flavour.

import type { AppId } from '../api/report.ts';
import type { Settings } from '../api/settings.ts';
import { sha256 } from '../aws/names.ts';
import { type Identity, MANAGED_LABELS } from './app.ts';
import { conditionOf, type Fields, fieldsOf, jsonOf, merge, ordered, textOf, textsOf, withoutEmpty } from './fields.ts';
import { apiVersionOf, groupOf, type MRKind } from './kinds.ts';
import type { KubeObject, Selector } from './protocol.ts';
import { readUnconfirmed, UNCONFIRMED, writeUnconfirmed } from './unconfirmed.ts';

export type Policy = 'Observe' | 'Create' | 'Update' | 'Delete' | 'LateInitialize';

/**
 * What the provider last said of the resource. `absent` is always about the spec that the MR has now. So is
 * `present`, unless the MR is `unstamped`.
 */
export type Observation = 'pending' | 'absent' | 'present' | 'failed';

export interface Managed {
  readonly kind: MRKind;
  readonly name: string;
  readonly resourceVersion: string | undefined;
  readonly createdAt: string | undefined;
  readonly terminating: boolean;
  /** False for an MR that had to be fetched by name, since the composite does not refer to it. */
  readonly tracked: boolean;
  readonly annotations: Fields;
  readonly externalName: string | undefined;
  readonly policies: readonly string[];
  readonly spec: Fields;
  readonly forProvider: Fields;
  readonly atProvider: Fields;
  readonly seen: Observation;
  /** Whether the provider is known to have looked since the spec last changed. */
  readonly answered: boolean;
  /** Whether that cannot be told, because Synced has lost its observedGeneration. See unconfirmed.ts. */
  readonly unstamped: boolean;
  /** The edited fields that neither Synced nor `atProvider` shows the provider to have acted on. */
  readonly unconfirmed: readonly string[];
  readonly error: string | undefined;
  /** The provider has started a create, and has reported neither a failure nor the resource. */
  readonly creating: boolean;
  /** A change to one of its annotations is needed to make the provider read the resource again. */
  readonly mustReobserve: boolean;
}

/** An MR as the lifecycle wants it, before it has a name or a flavour. */
export interface DesiredManaged {
  readonly kind: MRKind;
  readonly policies: readonly Policy[];
  readonly forProvider: Fields;
  readonly externalName?: string | undefined;
  /** The external name of a child resource whose id is otherwise the provider's to write. */
  readonly foundId?: string | undefined;
  readonly annotations?: Readonly<Record<string, string>> | undefined;
  /** Set to keep the provider config that the MR has, whatever the settings say now. */
  readonly providerConfigRef?: Fields | undefined;
  /** Set to make the apply fail if the MR has changed since it was observed. */
  readonly ifVersion?: string | undefined;
}

const EXTERNAL_NAME = 'crossplane.io/external-name';
export const CREATE_PENDING = 'crossplane.io/external-create-pending';
export const CREATE_SUCCEEDED = 'crossplane.io/external-create-succeeded';
const CREATE_FAILED = 'crossplane.io/external-create-failed';
const CREATE_INTERRUPTED = 'cloudctl.io/create-interrupted';
const CREATE_STALLED = 'cloudctl.io/create-stalled';
export const FOUND_ID = 'cloudctl.io/found-id';
/** On an MR that acts from another account than the app's: the name of that account's ClusterProviderConfig. */
export const PROVIDER_CONFIG = 'cloudctl.io/provider-config';
const REOBSERVE = 'cloudctl.io/reobserve';
const LAST_SEEN = 'cloudctl.io/last-seen';
/** Worked out anew whenever an MR is rendered. */
const DERIVED = [CREATE_INTERRUPTED, CREATE_STALLED, FOUND_ID, UNCONFIRMED];
// The annotations of an object may hold 256 KiB in all, and the outputs of a stack nearly as much.
const MAX_LAST_SEEN = 16_384;
// Less than the TTL of an app that is converging, so that its next reconcile notices.
const STALLED_AFTER_MS = 10_000;

// Every other failure shares the reason and the prefix, and says nothing about existence.
const DOES_NOT_EXIST = 'observe failed: external resource does not exist';
const CREATE_INCOMPLETE = 'cannot determine creation result';

/** The condition of a paused MR may have no message. */
const errorOf = ({ reason, message }: Fields): string =>
  reason === 'ReconcilePaused'
    ? 'it is paused. Remove its annotation crossplane.io/paused.'
    : (textOf(message) ?? 'no message');

/** No UID goes in, so an app that is applied again meets the MRs of its predecessor. A permanent API. */
export function managedName(app: AppId, key: string): string {
  const prefix = `appdeps-${app.name}-${key}`.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  const digest = sha256(`${app.namespace}\0${app.name}\0${key}`).slice(0, 16);
  return `${prefix.slice(0, 46).replace(/-$/, '')}-${digest}`;
}

export function managedSelector(app: Identity, key: string, kind: MRKind): Selector {
  const selector = { apiVersion: apiVersionOf(kind, app.flavour), kind: kind.name, matchName: managedName(app, key) };
  return app.flavour === 'namespaced' ? { namespace: app.namespace, ...selector } : selector;
}

/** Whether the object has the group, kind and name of the MR that the app composes under this key. */
export function isNamedFor(object: Fields, app: Identity, key: string, kind: MRKind): boolean {
  const metadata = fieldsOf(object.metadata);
  return (
    object.kind === kind.name &&
    (textOf(object.apiVersion) ?? '').startsWith(`${groupOf(kind, app.flavour)}/`) &&
    metadata.name === managedName(app, key) &&
    (app.flavour === 'claim' || (metadata.namespace ?? app.namespace) === app.namespace)
  );
}

export function readManaged(object: Fields, kind: MRKind, tracked: boolean): Managed {
  const metadata = fieldsOf(object.metadata);
  const annotations = fieldsOf(metadata.annotations);
  const spec = fieldsOf(object.spec);
  const status = fieldsOf(object.status);
  const policies = Array.isArray(spec.managementPolicies) ? textsOf(spec.managementPolicies) : ['Delete'];
  const shown = fieldsOf(status.atProvider);
  const atProvider =
    shown.id === undefined && kind.remember ? { ...fieldsOf(jsonOf(annotations[LAST_SEEN])), ...shown } : shown;
  const synced = conditionOf(status, 'Synced');
  const ready = conditionOf(status, 'Ready');
  const operation = conditionOf(status, 'LastAsyncOperation');
  // A condition cannot be older than the first generation.
  const answered = synced.status !== undefined && (synced.observedGeneration ?? 1) === metadata.generation;
  const unstamped = !answered && synced.status !== undefined && synced.observedGeneration === undefined;
  const observer = policies.length === 1 && policies[0] === 'Observe';

  // Writes run in the background, so Synced can be True beside one that failed.
  const failure =
    answered && synced.status === 'False' ? synced : !observer && operation.status === 'False' && operation;
  let seen: Observation = 'pending';
  if (failure) seen = observer && failure.message === DOES_NOT_EXIST ? 'absent' : 'failed';
  else if ((answered || unstamped) && synced.status === 'True' && ready.status === 'True' && (shown.id || shown.arn))
    seen = 'present';

  return {
    kind,
    name: textOf(metadata.name) ?? '',
    resourceVersion: textOf(metadata.resourceVersion),
    createdAt: textOf(metadata.creationTimestamp),
    terminating: metadata.deletionTimestamp !== undefined,
    tracked,
    annotations,
    externalName: textOf(annotations[EXTERNAL_NAME]),
    policies,
    spec,
    forProvider: fieldsOf(spec.forProvider),
    atProvider,
    seen,
    answered,
    unstamped,
    unconfirmed: answered ? [] : readUnconfirmed(annotations, atProvider),
    error: seen === 'failed' && failure ? errorOf(failure) : undefined,
    creating: seen === 'pending' && ready.reason === 'Creating',
    // The provider loses the status of its first successful read, and would not read again until its next poll.
    mustReobserve: annotations[REOBSERVE] !== undefined || (synced.status === 'True' && ready.status === undefined),
  };
}

export const hasDelete = (managed: Managed): boolean =>
  managed.policies.includes('Delete') || managed.policies.includes('*');

export const mayWrite = (managed: Managed): boolean => managed.policies.includes('Update');

/** The MR as it stands, under other policies. */
export function unchanged(managed: Managed, policies: readonly Policy[]): DesiredManaged {
  const annotations: Record<string, string> = {};
  for (const name in managed.annotations) {
    const value = managed.annotations[name];
    if (name.startsWith('cloudctl.io/') && !DERIVED.includes(name) && typeof value === 'string')
      annotations[name] = value;
  }
  const { assigned, deleted } = managed.kind;
  return {
    kind: managed.kind,
    policies,
    forProvider: managed.forProvider,
    // A rule or a subscription gets a new id whenever it is made again, so its id stays the provider's to write.
    externalName: assigned && deleted ? undefined : managed.externalName,
    annotations,
  };
}

function lastSeenOf({ kind, atProvider }: Managed): string | undefined {
  const names = kind.remember;
  if (names === undefined || atProvider.id === undefined) return undefined;
  const text = JSON.stringify(Object.fromEntries(names.map((name) => [name, ordered(atProvider[name])])));
  return text.length <= MAX_LAST_SEEN ? text : undefined;
}

/** The annotations that get the provider going again after it has failed, stalled or was killed. */
function recoveryAnnotations(
  wanted: DesiredManaged,
  forProvider: Fields,
  observed: Managed,
  now: Date,
): Record<string, string> {
  const annotations: Record<string, string> = {};

  // The Synced condition of a failing MR loses its observedGeneration when it recovers, which may be before this edit reaches it.
  const unprovable = observed.unstamped || observed.seen === 'failed' || observed.unconfirmed.length > 0;
  const unconfirmed = unprovable && wanted.policies.includes('Update') && writeUnconfirmed(forProvider, observed);
  if (unconfirmed) annotations[UNCONFIRMED] = unconfirmed;

  // The provider was killed just as it began to create, and waits for a person to say that it may try again. It may:
  // it finds what it made by name, or AWS refuses the duplicate, or at worst an unused key is left. It ignores changes
  // to its own annotation, so ours wakes it.
  const pending = textOf(observed.annotations[CREATE_PENDING]);
  const interrupted = observed.error?.startsWith(CREATE_INCOMPLETE);
  if (pending !== undefined && (interrupted || observed.annotations[CREATE_INTERRUPTED] === pending))
    annotations[CREATE_FAILED] = annotations[CREATE_INTERRUPTED] = pending;

  // The status that follows a quick create can be lost. The provider then looks again after a back-off, which the probe's
  // failed reads have grown to as much as a minute. A new annotation has it look at once.
  const created = textOf(observed.annotations[CREATE_SUCCEEDED]) ?? '';
  const stalled =
    observed.creating && wanted.kind.createdQuickly && now.getTime() - Date.parse(created) >= STALLED_AFTER_MS;
  if (stalled || observed.annotations[CREATE_STALLED] === created) annotations[CREATE_STALLED] = created;

  // Crossplane removes an annotation that it no longer applies, so this id is repeated until the provider writes another.
  const kept = observed.annotations[FOUND_ID] === observed.externalName ? observed.externalName : undefined;
  const foundId = wanted.foundId ?? kept;
  if (foundId !== undefined) annotations[EXTERNAL_NAME] = annotations[FOUND_ID] = foundId;
  return annotations;
}

export function renderManaged(
  app: Identity,
  settings: Settings,
  key: string,
  wanted: DesiredManaged,
  observed: Managed | undefined,
  now: Date,
): KubeObject {
  // The provider drops an empty list or map whenever it saves the MR, and Crossplane would apply it again without end.
  const forProvider = withoutEmpty(wanted.forProvider);
  const annotations = merge<Record<string, string>>(
    wanted.annotations,
    observed && recoveryAnnotations(wanted, forProvider, observed, now),
  );
  if (wanted.externalName !== undefined) annotations[EXTERNAL_NAME] = wanted.externalName;
  if (observed?.mustReobserve) annotations[REOBSERVE] = 'true';
  const lastSeen = observed && !key.includes(':') ? lastSeenOf(observed) : undefined;
  if (lastSeen !== undefined) annotations[LAST_SEEN] = lastSeen;

  const metadata: Record<string, unknown> = { name: observed?.name ?? managedName(app, key), labels: MANAGED_LABELS };
  if (Object.keys(annotations).length > 0) metadata.annotations = annotations;
  if (wanted.ifVersion !== undefined) metadata.resourceVersion = wanted.ifVersion;

  const spec: Record<string, unknown> = { managementPolicies: wanted.policies, forProvider };
  const other = annotations[PROVIDER_CONFIG];
  const name = other ?? settings.providerConfigName;
  if (app.flavour === 'namespaced') {
    metadata.namespace = app.namespace;
    spec.providerConfigRef = { kind: other ? 'ClusterProviderConfig' : settings.providerConfigKind, name };
  } else {
    spec.providerConfigRef = { name };
    spec.deletionPolicy = wanted.policies.includes('Delete') ? 'Delete' : 'Orphan';
  }
  if (wanted.providerConfigRef !== undefined) spec.providerConfigRef = wanted.providerConfigRef;
  return { apiVersion: apiVersionOf(wanted.kind, app.flavour), kind: wanted.kind.name, metadata, spec };
}
