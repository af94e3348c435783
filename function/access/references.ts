// The consumer's side: what becomes of each reference in the spec. One resolved grant feeds the role,
// the ConfigMap and the conditions, so that they cannot disagree.

import { printable } from '../api/faults.ts';
import type { Fault } from '../api/problems.ts';
import type { ConditionType } from '../api/reasons.ts';
import type { Ref, Share, Subscription } from '../api/spec.ts';
import { appKey, isAppId, isUnreadable } from '../crossplane/app.ts';
import { sortedBy } from '../crossplane/fields.ts';
import type { Fields } from '../crossplane/protocol.ts';
import { readRecord, type UnitRecord } from '../lifecycle/record.ts';
import type { ReferenceLine } from '../report.ts';
import { type Entry, entriesOf, entryField, SHAREABLE, type Shareable } from '../services/entry.ts';
import { unitId } from '../services/service.ts';
import type { Directory } from './directory.ts';
import { commonGrant, type Grant, grantTo, reads, sameGrant } from './grants.ts';

export interface Reference {
  readonly use: ReferenceLine['use'];
  readonly field: string;
  /** The condition that waits for it. */
  readonly condition: ConditionType;
  readonly type: Shareable;
  readonly ref: Ref;
  /** For `subscribesTo`: the subscribing queue, and its options. */
  readonly queue?: { readonly name: string; readonly subscription: Subscription };
  /** The owner's entry, once it is known to share it with this app. */
  consented?: Entry | undefined;
  /** Set when both sides agree and the owner has put it into effect. */
  granted?: { readonly grant: Grant; readonly record: UnitRecord; readonly at: Fields } | undefined;
  /** With `granted` too when only part of it is in effect. */
  fault?: Fault | undefined;
}

export const grantOf = (share: Share): Grant => ({
  app: appKey(share),
  level: share.access,
  prefix: share.prefix,
  dbUser: share.dbUser,
});

export const refKey = (ref: Ref): string => `${ref.namespace}/${ref.name}/${ref.resourceName}`;

const ENTRY_NAME = /^[\w.-]+$/;

function listReferences({ self: { spec } }: Directory): Reference[] {
  const references: Reference[] = [];
  for (const type of SHAREABLE) {
    for (const ref of sortedBy(spec[type]?.consumes, refKey)) {
      const field = `spec.${type}.consumes[${refKey(ref)}]`;
      references.push({ use: 'consumes', field, condition: type === 'rds' ? 'RDSReady' : 'IAMReady', type, ref });
    }
  }
  for (const { name, subscribesTo } of sortedBy(spec.sqs?.resources, (entry) => entry.name)) {
    for (const ref of sortedBy(subscribesTo, refKey)) {
      const field = `${entryField('sqs', name)}.subscribesTo[${refKey(ref)}]`;
      references.push({
        use: 'subscribesTo',
        field,
        condition: 'SQSReady',
        type: 'sns',
        ref,
        queue: { name, subscription: ref },
      });
    }
  }
  const ref = spec.alarms?.enabled ? spec.alarms.snsTopicRef : undefined;
  if (ref)
    references.push({
      use: 'alarmTopic',
      field: 'spec.alarms.snsTopicRef',
      condition: 'AlarmsReady',
      type: 'sns',
      ref,
    });
  return references;
}

/** Says no more of the owner than which of the three things is missing. */
function unresolved(directory: Directory, { type, ref }: Reference, missing: 'app' | 'entry' | 'grant'): Fault {
  const { namespace, name } = directory.self;
  const [owner, resource] = [printable(appKey(ref)), printable(ref.resourceName)];
  const share = `sharedWith: [{namespace: ${namespace}, name: ${name}, access: ReadOnly}]`;
  const entry = `under spec.${type}.resources: {name: ${resource}, ${share}}`;
  switch (missing) {
    case 'app':
      return {
        reason: 'ProducerNotFoundYet',
        message: `there is no app ${owner}. Correct the reference, or have that app applied with, ${entry}`,
      };
    case 'entry':
      return {
        reason: 'ConsumedResourceNotDeclared',
        message: `${owner} does not declare ${resource}. Correct the reference, or have its owner add, ${entry}`,
      };
    case 'grant':
      return {
        reason: 'ConsumeNotAuthorized',
        message: `${owner} has not granted this. Its owner must add, to ${entryField(type, resource)}: ${share}`,
      };
  }
}

function resolve(directory: Directory, reference: Reference): void {
  const { self } = directory;
  const { ref, type } = reference;
  const own = appKey(ref) === appKey(self);
  const owner = directory.app(ref);
  const addressable = isAppId(ref) && ENTRY_NAME.test(ref.resourceName);
  const managed = addressable ? directory.managed(ref, unitId(type, ref.resourceName)) : undefined;
  const refuse = (fault: Fault): void => {
    reference.fault = fault;
  };
  if (owner === undefined) return refuse(unresolved(directory, reference, 'app'));

  const record = readRecord(managed);
  const admitted = grantTo(record?.admitted, appKey(self));
  const entry = entriesOf(owner.spec, type).find(({ name }) => name === ref.resourceName);
  const share = entry?.sharedWith?.find((one) => appKey(one) === appKey(self));
  // An entry that cannot be read revokes nothing: what was in effect stays.
  const standing = entry === undefined && isUnreadable(owner, type, ref.resourceName);
  if (entry === undefined && !(standing && (own || admitted))) return refuse(unresolved(directory, reference, 'entry'));

  // An app need not list itself.
  const offered: Grant | undefined = own
    ? { app: appKey(self), level: 'ReadWrite', dbUser: share?.dbUser }
    : share
      ? grantOf(share)
      : standing
        ? admitted
        : undefined;
  if (offered === undefined || (reference.use === 'subscribesTo' && !reads(offered.level))) {
    return refuse(unresolved(directory, reference, 'grant'));
  }
  const accountId = directory.settings(ref.namespace)?.accountId;
  if (accountId !== directory.settings(self.namespace)?.accountId) {
    return refuse({
      reason: 'CrossAccountGrant',
      message: `${appKey(ref)} lives in another AWS account, and grants do not cross accounts. Remove the reference.`,
    });
  }
  if (entry?.observeOnly && reference.use !== 'consumes') {
    return refuse({
      reason: 'NotSupported',
      message: `this needs a write to ${ref.resourceName}, which observeOnly rules out. Adopt it instead.`,
    });
  }

  reference.consented = entry ?? { name: ref.resourceName, deletionPolicy: 'Retain' };
  let grant = own ? offered : commonGrant(offered, admitted);
  if (grant && reference.use === 'subscribesTo' && !reads(grant.level)) grant = undefined;
  if (grant && managed && record?.usable) reference.granted = { grant, record, at: managed.at };
  if (reference.granted === undefined || !sameGrant(reference.granted.grant, offered)) {
    refuse({
      reason: 'ProducerNotReady',
      message: `waiting for ${appKey(ref)} to make ${ref.resourceName} ready and admit this app.`,
    });
  }
}

export function resolveReferences(directory: Directory): Reference[] {
  const references = listReferences(directory);
  for (const reference of references) resolve(directory, reference);
  return references;
}
