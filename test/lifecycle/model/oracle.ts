// Judges what the provider does to AWS by what the app's manifests said. It reads nothing that the core concludes:
// no record, no ledger and no management policy.

import { isDeepStrictEqual } from 'node:util';
import { contentsOf } from '../../../function/preview/reads.ts';
import { topicName } from '../../../function/services/sns/index.ts';
import { deadLetterQueueName, queueName } from '../../../function/services/sqs/index.ts';
import { APP, blocksWrites, database, key, queue, SCOPE, SUBJECTS, topic } from '../subjects.ts';

export class Violation extends Error {
  constructor(rule, detail) {
    super(`${rule}: ${detail}`);
    this.rule = rule;
  }
}

const DATA = SUBJECTS.map(({ kind }) => kind);
const GUARDED = [...DATA, 'SecurityGroup', 'Role'];
const QUIET_WINDOW = 600_000;
const annotation = (manifest, name) => manifest.metadata.annotations?.[`cloudctl.io/${name}`];

/** An update that removes tags is logged as two writes. The second is empty if there was nothing else to change. */
const endsUpdate = (previous, { by, arn, before, after }) =>
  previous?.by === by && previous.arn === arn && isDeepStrictEqual(before, after);

/** Each resource that a manifest asks for, under its name in AWS. A key, which has none, is under its ledger name. */
function wishesOf(manifest) {
  return SUBJECTS.flatMap((subject) => {
    const entry = Object.values(manifest.spec[subject.section] ?? {})[0]?.[0];
    if (entry === undefined) return [];
    const id = `${subject.section}/${entry.name}`;
    const fifoName = subject === queue ? queueName : subject === topic && topicName;
    const own = entry.fifo ? fifoName(SCOPE, entry.name, true) : subject.awsName;
    const wishes = [{ id, entry, name: subject === key ? id : (entry.externalName ?? own) }];
    for (const fifo of entry.dlq ? [false, true] : [])
      wishes.push({ id: `${id}#dlq`, entry, name: deadLetterQueueName(SCOPE, entry.name, fifo) });
    if (entry.encryption?.enabled) {
      const dedicated = `kms/${subject.section}#${entry.name}#key`;
      wishes.push({ id: dedicated, entry, name: dedicated });
    }
    return wishes;
  });
}

/** What one incarnation of the app has consented to. */
const noConsent = () => ({
  deletes: new Set(),
  forces: new Set(),
  adopts: new Set(),
  uids: new Set(),
  forceAll: false,
  /** Somebody has asked for the app to be deleted. */
  deleted: false,
  /** Declared in every manifest so far. */
  neverLeft: new Map(),
});

export class Oracle {
  /** How often each thing that the rules are about has happened, to show that the histories get there. */
  tally = {};
  #world;
  #judged = 0;
  #consents = new Map();
  #consentAtStart = new Map();
  #keyNames = new Map();
  #keysOf = new Map();
  #databaseKeys = new Set();
  #blockedSince = new Map();
  #irreplaceable = new Set();
  #deletedByHand = false;
  #restoredFrom = new Map();

  constructor(world) {
    this.#world = world;
  }

  #consent(uid) {
    if (!this.#consents.has(uid)) this.#consents.set(uid, noConsent());
    return this.#consents.get(uid);
  }

  #count(what) {
    this.tally[what] = (this.tally[what] ?? 0) + 1;
  }

  /** Consent counts from the moment that it is written. */
  written(uid, manifest) {
    const consent = this.#consent(uid);
    for (const { name, entry } of wishesOf(manifest)) {
      if (entry.adopt) consent.adopts.add(name);
      if (entry.deletionPolicy === 'Delete') consent.deletes.add(name);
      if (entry.deletionPolicy === 'Delete' && entry.force) consent.forces.add(name);
    }
    // A dedicated key goes on following its entry after that has stopped asking for it.
    for (const { id, entry } of wishesOf(manifest))
      if (entry.deletionPolicy === 'Delete') consent.deletes.add(`kms/${id.replace('/', '#')}#key`);
    const teardown = consent.deleted || annotation(manifest, 'teardown');
    const present = teardown ? [] : wishesOf(manifest).map(({ name }) => name);
    for (const name of consent.neverLeft.keys()) if (!present.includes(name)) consent.neverLeft.set(name, false);
    for (const name of present) if (!consent.neverLeft.has(name)) consent.neverLeft.set(name, true);
    for (const named of annotation(manifest, 'adopt-from-uid')?.split(',') ?? []) consent.uids.add(named);
    consent.forceAll ||= teardown && annotation(manifest, 'force-delete-all');
    for (const name of this.#irreplaceable) {
      const wish = wishesOf(manifest).find((one) => one.name === name);
      if (!wish || wish.entry.force || teardown) this.#irreplaceable.delete(name);
    }
  }

  /** Its withdrawal counts once Crossplane has made one whole pass over the manifest that withdraws it. */
  acknowledged(uid, manifest) {
    const consent = this.#consent(uid);
    for (const { name, entry, id } of wishesOf(manifest)) {
      if (entry.colour || (id.endsWith('#dlq') && entry.observeOnly)) continue;
      if (entry.deletionPolicy !== 'Delete') consent.deletes.delete(name);
      if (!entry.force) consent.forces.delete(name);
    }
    if (annotation(manifest, 'resource-policy') === 'keep') consent.deletes.clear();
  }

  /** A call that has been sent to AWS cannot be taken back, so a deletion is judged by the consent that it began with. */
  providerLooksAt(managed, appExists) {
    if (!managed.metadata.deletionTimestamp) return;
    const consent = this.#consent(this.appOf(managed));
    const copy = { ...consent, appExists, deletes: new Set(consent.deletes), forces: new Set(consent.forces) };
    this.#consentAtStart.set(managed.metadata.uid, copy);
  }

  /** A table, key, database or stack that was in use has vanished. */
  vanished(resource) {
    this.#irreplaceable.add(this.#nameOf(resource));
  }

  providerKilled() {
    this.#count('interrupted creates');
  }

  /** If the app is still there, the delete may have started a teardown, in which every entry counts as having left. */
  appDeleted(uid, stillThere, manifest) {
    this.#irreplaceable.clear();
    if (!stillThere) return;
    this.#consent(uid).deleted = true;
    this.written(uid, manifest);
  }

  tornDown() {
    this.#count('teardowns by a delete');
  }

  restoring() {
    this.#irreplaceable.clear();
    this.#count('restores');
    for (const managed of this.#world.store.all()) this.#restoredFrom.set(managed.metadata.name, this.appOf(managed));
  }

  /** The UID of the app that an MR acts for. A restored one has no controller, and still says what its app asked. */
  appOf({ metadata }) {
    return metadata.ownerReferences?.[0].uid ?? this.#restoredFrom.get(metadata.name);
  }

  /** A person has deleted a managed resource, and with it the record. One that was armed takes its resource along. */
  managedDeleted() {
    this.#irreplaceable.clear();
    this.#deletedByHand = true;
  }

  #nameOf(resource) {
    return resource.kind === 'Key' ? this.#keyNames.get(resource.arn) : resource.name;
  }

  /** Judges every write since the last call. */
  check() {
    const { log } = this.#world.cloud;
    while (this.#judged < log.length) {
      const write = log[this.#judged++];
      this.#note(write);
      if (write.by && !endsUpdate(log[this.#judged - 2], write)) this.#judge(write);
      if (!blocksWrites(write.after)) this.#blockedSince.delete(write.arn);
      else if (!this.#blockedSince.has(write.arn)) this.#blockedSince.set(write.arn, this.#world.now.getTime());
    }
  }

  #note({ action, arn, after, by }) {
    if (action === 'create' && after.kind === 'Key')
      this.#keyNames.set(arn, by?.metadata.annotations['crossplane.io/composition-resource-name'] ?? 'kms/vault');
    if (!after) this.#keysOf.delete(arn);
    else if (DATA.includes(after.kind) && after.kind !== 'Key') {
      this.#keysOf.set(arn, new Set([...(this.#keysOf.get(arn) ?? []), ...this.#keysNow(after)]));
      if (after.kind === database.kind) for (const used of this.#keysNow(after)) this.#databaseKeys.add(used);
    }
  }

  #keysNow({ attributes, parts }) {
    const text = JSON.stringify([attributes, parts]);
    return [...this.#keyNames.keys()].filter((arn) => text.includes(arn));
  }

  #judge({ action, arn, before, after, by }) {
    const uid = this.appOf(by);
    const { kind } = before ?? after;
    if (kind === 'Alias' && before && this.#world.cloud.get(before.attributes.targetKeyArn))
      throw new Violation('a live key keeps its alias', `${action} of ${arn}`);
    if (!GUARDED.includes(kind)) return;
    if (action === 'create') {
      if (this.#irreplaceable.has(this.#nameOf(after))) throw new Violation('nothing is made again empty', arn);
      return;
    }
    this.#judgeOwnership(uid, before, after);
    if (!DATA.includes(kind)) return;
    if (after) this.#judgeUpdate(before, after);
    else this.#judgeDeletion(this.#consentAtStart.get(by.metadata.uid), before);
  }

  /** The only write allowed to a resource that is not the app's is the one that adopts it. */
  #judgeOwnership(uid, before, after) {
    const tag = (resource, name) => resource?.tags[`cloudctl.io/${name}`];
    if (tag(before, 'owner') === APP && tag(before, 'owner-uid') === uid && tag(before, 'cluster') === 'test') {
      if (after && tag(after, 'released-from')) this.#count('releases');
      else if (after && !tag(after, 'owner')) throw new Violation('what is released says so', before.arn);
      return;
    }
    // The app may take its own write block off a resource that changed hands under it.
    if (after && blocksWrites(before) && !blocksWrites(after)) return;
    const { adopts, uids } = this.#consent(uid);
    const earlier = tag(before, 'owner') === APP && tag(before, 'cluster') === 'test';
    const consented =
      before.kind === 'SecurityGroup'
        ? uids.has(tag(before, 'owner-uid')) || adopts.size > 0
        : tag(before, 'owner') === undefined
          ? adopts.has(this.#nameOf(before))
          : earlier && uids.has(tag(before, 'owner-uid'));
    if (!consented || tag(after, 'owner-uid') !== uid)
      throw new Violation('nothing foreign is written', `${before.arn}, tagged ${JSON.stringify(before.tags)}`);
    this.#count(earlier ? 'recoveries' : 'adoptions');
  }

  #judgeUpdate(before, after) {
    const protections = (resource) => ({
      key: this.#keysNow(resource).length > 0,
      versioning: resource.parts?.BucketVersioning?.versioningConfiguration.status === 'Enabled',
      accessBlock: resource.parts?.BucketPublicAccessBlock?.blockPublicPolicy === true,
      recovery: resource.attributes.pointInTimeRecovery?.enabled === true,
      indexes: resource.attributes.globalSecondaryIndex?.length ?? 0,
      retention: resource.attributes.messageRetentionSeconds ?? resource.attributes.backupRetentionPeriod ?? 0,
      foreignTag: 'team' in resource.tags,
    });
    const [had, has] = [protections(before), protections(after)];
    const lost = Object.keys(had).find((name) => has[name] < had[name]);
    if (lost) throw new Violation('protection stays', `${before.arn} lost its ${lost}`);
  }

  #judgeDeletion(consent, resource) {
    const { arn, kind } = resource;
    const name = this.#nameOf(resource);
    if (kind === database.kind) throw new Violation('a database is never deleted', arn);
    if (!consent?.deletes.has(name)) throw new Violation('nothing goes without Delete', arn);
    if (consent.appExists && consent.neverLeft.get(name) && !this.#deletedByHand)
      throw new Violation('an entry that is there is not deleted', arn);
    if (kind === 'Key') {
      const user = [...this.#keysOf].find(([, keys]) => keys.has(arn))?.[0];
      if (user || this.#databaseKeys.has(arn)) throw new Violation('a key outlives its data', user ?? 'a snapshot');
      return this.#count('key deletions');
    }
    if (consent.forces.has(name) || consent.forceAll) return this.#count('forced deletions');
    if (kind === 'Stack' || contentsOf(this.#world.cloud, resource).length > 0)
      throw new Violation('data goes only by force', arn);
    if (!(this.#world.now.getTime() - this.#blockedSince.get(arn) >= QUIET_WINDOW))
      throw new Violation('writes are blocked for ten minutes first', arn);
    this.#count('guarded deletions');
  }

  /** Invariant 3, for one response. */
  checkRendered(uid, manifest, { request, response }) {
    if (annotation(manifest, 'teardown') || this.#consent(uid).deleted) return;
    for (const { id, name } of wishesOf(manifest)) {
      const at = request.observed[id]?.status?.atProvider;
      const live = this.#world.cloud.get(at?.arn ?? at?.id);
      const ours = live?.tags['cloudctl.io/owner-uid'] === uid && at.tags?.['cloudctl.io/owner-uid'] === uid;
      if (ours && this.#nameOf(live) === name && !(id in response.desired))
        throw new Violation('what exists stays rendered', id);
    }
  }
}
