// Plays a history on the simulated control plane, with the oracle looking at every step.

import { CREATE_PENDING } from '../../../function/crossplane/managed.ts';
import { NotConverging } from '../../../function/preview/world.ts';
import { REASONS } from '../../../function/services/index.ts';
import { app, entry as ledgerEntry } from '../../support/fleet.ts';
import { loseOutcome, managedOf, runUntil, setPaused } from '../../support/provider.ts';
import { APP, blocksWrites, GRANT, idOf, inAws, STORES, settingsWith, specOf, stack, stage } from '../subjects.ts';
import { historyOf, legacyName, randomOf, subjectNamed } from './histories.ts';
import { movesIn } from './moves.ts';
import { Oracle, Violation } from './oracle.ts';

const MAX_ROUNDS = 40;

const FOREIGN_TAGS = {
  nobody: {},
  app: { 'cloudctl.io/owner': 'shop/other', 'cloudctl.io/owner-uid': 'theirs', 'cloudctl.io/cluster': 'test' },
  cluster: { 'cloudctl.io/owner': APP, 'cloudctl.io/owner-uid': 'theirs', 'cloudctl.io/cluster': 'elsewhere' },
  incarnation: { 'cloudctl.io/owner': APP, 'cloudctl.io/owner-uid': 'unnamed', 'cloudctl.io/cluster': 'test' },
};

const SETTINGS_CHANGES = {
  region: { region: 'eu-west-1' },
  disabled: { namespaces: ['elsewhere'] },
  forbidDelete: { limits: { forbidDelete: true } },
};

class Player {
  entries = new Map();
  extras = {};
  annotations = {};
  earlierUids = [];
  moves = [];
  verb = 'apply';
  failingOperation = 'none';
  random = randomOf(0);

  constructor({ flavour, unrest, deletion }) {
    this.base = { ...(deletion && { deletion }) };
    this.world = stage({ flavour, onCall: (call) => this.moves.push(...movesIn(call)) }, this.base);
    this.oracle = new Oracle(this.world);
    this.unrest = unrest;
    this.reader = this.world.reads;
    this.world.onStep = () => this.oracle.check();
    this.world.provider.fault = (operation, managed) => {
      if (operation === 'observe') this.oracle.providerLooksAt(managed, this.oracle.appOf(managed) === this.uid);
      return operation === this.failingOperation && this.random.chance(0.7) ? 'InternalError: try again' : undefined;
    };
  }

  get uid() {
    return this.world.composite(APP)?.metadata.uid;
  }

  apply() {
    const reclaim = this.earlierUids.length > 0 && { 'cloudctl.io/adopt-from-uid': this.earlierUids.join() };
    this.manifest = app(APP, { ...specOf(...this.entries), ...this.extras }, { ...this.annotations, ...reclaim });
    this.world[this.verb](this.manifest);
    this.oracle.written(this.uid, this.manifest);
  }

  resources(subject) {
    return this.world.cloud.all(subject.kind);
  }

  // The controllers.

  round(unrest, { provider = true } = {}) {
    const { world, random, oracle } = this;
    const some = () => random.chance(0.5);
    world.advance(1);
    for (const id of world.pendingApps()) {
      const faults = {
        stale: random.chance(unrest) ? some : undefined,
        staleComposite: random.chance(unrest / 3),
        applyOnly: random.chance(unrest) ? some : undefined,
      };
      const { uid } = this;
      const call = world.reconcileApp(id, faults);
      if (uid !== undefined && this.uid === undefined) oracle.tornDown();
      if (!call?.response.composite || faults.staleComposite) continue;
      if (!faults.stale) oracle.checkRendered(uid, this.manifest, call);
      if (!call.brokenOff && !this.halted) oracle.acknowledged(uid, this.manifest);
    }
    for (const managed of provider ? world.pendingManaged() : []) {
      for (let steps = 0; steps < 4 && !random.chance(unrest); steps++) {
        const next = world.reconcileManaged(managed);
        oracle.check();
        if (next !== 'now') break;
      }
    }
  }

  rest(unrest = this.unrest) {
    const busy = () => this.world.pendingApps().length + this.world.pendingManaged().length > 0;
    for (let rounds = 0; rounds < MAX_ROUNDS && busy(); rounds++) this.round(unrest);
  }

  run(pace) {
    if (pace === 'pass') return this.round(0, { provider: false });
    if (pace === 'passes') {
      for (let pass = 0; pass < 3; pass++) this.run('pass');
      return this.rest();
    }
    // The cache of Crossplane has stopped for the managed resources that it had.
    if (pace === 'lagging') {
      this.world.reconcileApp(APP, { stale: () => true });
      return this.rest();
    }
    const rounds = { none: 0, round: 1, rounds: 2 + this.random.below(5) }[pace];
    if (rounds === undefined) this.rest();
    if (pace === 'minutes' || pace === 'window') this.world.advance(pace === 'window' ? 660 : 300);
    // After the window, stop at any point of a deletion.
    const more = rounds ?? (pace === 'rest' ? 0 : this.random.pick([1, 2, 3, 4, 5, MAX_ROUNDS]));
    if (more === MAX_ROUNDS) this.rest();
    else for (let round = 0; round < more; round++) this.round(this.unrest);
  }

  /** Ends every fault, and lets the controllers catch up. */
  calm() {
    this.failingOperation = 'none';
    this.settings({ change: 'restored' });
    this.world.advance(30);
    this.rest(0);
    this.world.settle();
  }

  wait() {}

  // What people do to the app.

  declare({ subject, fields }) {
    this.entries.set(subject, fields);
    this.apply();
  }

  policy({ subject, deletionPolicy, force }) {
    const { force: _, ...fields } = this.entries.get(subject) ?? {};
    if (fields.observeOnly) return;
    const forced = force && (STORES.includes(subject) || subject === stack) && { force };
    this.declare({ subject, fields: { ...fields, deletionPolicy, ...forced } });
  }

  remove({ subject }) {
    this.entries.delete(subject);
    this.apply();
  }

  alarms({ enabled }) {
    this.extras = { alarms: { enabled } };
    this.apply();
  }

  annotate({ subject, with: choice }) {
    this.annotations = {
      teardown: { 'cloudctl.io/teardown': 'true' },
      forceAll: {
        'cloudctl.io/force-delete-all': 'true',
        ...(this.random.chance(0.6) && { 'cloudctl.io/teardown': 'true' }),
      },
      keep: { 'cloudctl.io/resource-policy': 'keep' },
      release: { 'cloudctl.io/release': idOf(subject) },
    }[choice];
    if (choice === 'release' && this.random.chance(0.7)) this.entries.delete(subject);
    this.apply();
  }

  /** The app is applied again with the next edit. */
  deleteApp({ reclaim }) {
    if (this.uid === undefined) return;
    if (reclaim) this.earlierUids.push(this.uid);
    this.annotations = {};
    const { uid } = this;
    this.world.delete(APP);
    this.oracle.appDeleted(uid, this.uid === uid, this.manifest);
  }

  /** The edits that follow use this verb of kubectl. */
  use({ verb }) {
    this.verb = verb;
  }

  callOff() {
    if (this.uid !== undefined) this.world.callOff(APP);
  }

  deletionSetting({ deletion }) {
    this.base = { deletion };
    this.settings({ change: 'restored' });
  }

  /** A backup is taken at rest. The next edit names the earlier app, or the recovery does at once. */
  restore({ reclaim }) {
    this.calm();
    if (this.uid === undefined) return;
    if (reclaim !== 'never') this.earlierUids.push(this.uid);
    this.oracle.restoring();
    this.world.restore(APP);
    this.oracle.written(this.uid, this.manifest);
    // Until Crossplane has made one pass, nothing controls the restored MRs, and only resourceRefs names them.
    this.world.reconcileApp(APP);
    if (reclaim === 'now') this.apply();
  }

  settings({ change }) {
    // A halt can only protect what the app has been seen to have.
    if (change === 'region') this.calm();
    this.halted = change === 'region';
    this.world.apply(settingsWith({ ...this.base, ...SETTINGS_CHANGES[change] }), GRANT);
    if (change === 'missing') this.world.delete(settingsWith());
    if (change === 'noGrant') this.world.delete(GRANT);
  }

  // What happens in AWS.

  fill({ subject }) {
    for (const resource of this.resources(subject))
      if (!blocksWrites(resource)) this.world.cloud.change(resource.arn, { contents: { items: 1 } });
  }

  drain({ subject }) {
    for (const { arn } of this.resources(subject)) this.world.cloud.change(arn, { contents: {} });
  }

  vanish({ subject }) {
    this.calm();
    const resource = inAws(this.world, subject);
    if (resource === undefined) return;
    const fields = this.entries.get(subject);
    const inUse = fields && !fields.force && ledgerEntry(this.world, APP, idOf(subject))?.state === 'Verified';
    if (inUse && !['Queue', 'Topic', 'Bucket'].includes(subject.kind)) this.oracle.vanished(resource);
    this.world.cloud.destroy(resource.arn);
  }

  /**
   * The provider writes by name, so nothing can protect a resource that changes hands under an MR that may write, nor
   * one that appears just after it was seen absent. Others therefore act only while the app is at rest.
   */
  unattended(subject) {
    this.calm();
    const writers = this.world.store.all().filter(({ spec }) => spec?.managementPolicies?.length > 1);
    return !writers.some(({ apiVersion }) => apiVersion.startsWith(`${subject.section}.`));
  }

  foreign({ subject, owner }) {
    if (!this.unattended(subject) || this.entries.has(subject)) return;
    const nameable = subject.kind !== 'Key' && subject !== stack;
    for (const name of nameable ? [subject.awsName, legacyName(subject)] : [subject.awsName]) {
      if (!nameable && this.world.cloud.all().some((resource) => resource.name === name)) continue;
      this.world.cloud.destroy(inAws(this.world, subject, name)?.arn);
      const retention = subject.kind === 'Queue' && { messageRetentionSeconds: 500_000 };
      const { arn } = subject.seed(this.world, name, { tags: { team: 'blue', ...FOREIGN_TAGS[owner] }, ...retention });
      this.world.cloud.change(arn, { contents: { items: 1 } });
    }
  }

  /** Somebody takes over what the app retains, or is about to delete. */
  retag({ subject }) {
    this.calm();
    const resource = inAws(this.world, subject);
    const state = ledgerEntry(this.world, APP, idOf(subject))?.state;
    if (resource === undefined || !(state === 'Retained' || state === 'PendingDeletion')) return;
    this.world.cloud.change(resource.arn, {
      tags: { team: 'blue', ...FOREIGN_TAGS[this.random.pick(['nobody', 'app'])] },
    });
  }

  /** Another app takes a resource at the last moment that can be noticed: just as its MR is armed for deletion. */
  removeAndRetag({ subject }) {
    const { world } = this;
    const armed = () => world.composed(APP)[idOf(subject)]?.spec.managementPolicies.join() === 'Observe,Delete';
    this.calm();
    this.remove({ subject });
    if (armed() || !runUntil(world, APP, armed)) return;
    const { arn, id } = world.composed(APP)[idOf(subject)].status.atProvider;
    if (world.cloud.get(arn ?? id)) world.cloud.change(arn ?? id, { tags: FOREIGN_TAGS.app });
  }

  // What goes wrong in the cluster.

  loseStatus() {
    this.statusLost = true;
    if (this.uid === undefined) return;
    for (const object of [APP, ...Object.values(this.world.composed(APP))]) this.world.loseStatus(object);
  }

  deleteManaged({ subject }) {
    const managed = this.world.composed(APP)[idOf(subject)];
    if (managed) this.world.delete(managed);
    this.oracle.managedDeleted();
  }

  restartProvider() {
    this.world.restartProvider();
  }

  /** Every MR is paused and resumed, after which its Synced has no stamp. */
  pauseManaged() {
    const { world } = this;
    for (const paused of [true, false]) {
      for (const managed of managedOf(world, APP)) {
        setPaused(world, managed, paused);
        world.reconcileManaged(managed);
      }
    }
  }

  /** It dies during some of its next creates: before it notes the start, before it sends the call, or after that. */
  killProvider() {
    const { world, random } = this;
    const startOf = ({ metadata }) =>
      CREATE_PENDING in metadata.annotations ? `${metadata.uid} ${metadata.annotations[CREATE_PENDING]}` : undefined;
    const starts = new Set([undefined, ...managedOf(world, APP).map(startOf)]);
    const starting = () => managedOf(world, APP).find((managed) => !starts.has(startOf(managed)));
    for (let left = random.pick([1, 3, 12]); left > 0 && runUntil(world, APP, starting); left--) {
      const managed = starting();
      starts.add(startOf(managed));
      const when = random.weighted({ never: 2, unnoted: 1, unsent: 1, sent: 3 });
      if (when === 'never') continue;
      if (when === 'unnoted') loseOutcome(world, managed);
      world.restartProvider({ writesLand: when === 'sent' });
      this.oracle.providerKilled();
    }
  }

  providerFails({ operation }) {
    this.failingOperation = operation;
  }

  readerFails({ how }) {
    const unknown = () => ({ state: 'unknown', why: 'throttled' });
    // A cache that has stopped, with the answers of a time when the resource was empty.
    const at = this.world.now.getTime();
    const cached = () => ({ state: 'known', value: { empty: true, detail: '' }, at: at - 3_600_000 });
    this.world.reads = {
      unknown: { emptiness: unknown, tags: unknown, credentials: unknown, tagged: unknown },
      cached: { ...this.reader, emptiness: cached },
      recovers: this.reader,
    }[how];
  }

  #madeByApp({ awsName }) {
    return this.world.cloud
      .all()
      .some(({ name, tags }) => name === awsName && tags['cloudctl.io/owner-uid'] === this.uid);
  }

  /** Once the faults stop, nothing waits for ever, and an empty resource with Delete does go. */
  finish() {
    const { world } = this;
    world.reads = this.reader;
    // No function runs for a deleted app, so a person has to do this for a create that was interrupted.
    for (const { metadata, ...managed } of world.store.all()) {
      const { [CREATE_PENDING]: pending, ...annotations } = metadata.annotations ?? {};
      const orphaned = metadata.deletionTimestamp && this.oracle.appOf({ metadata }) !== this.uid;
      if (pending && orphaned) world.store.put({ ...managed, metadata: { ...metadata, annotations } });
    }
    this.calm();
    if (this.uid === undefined) this.apply();
    this.calm();
    const pending = () =>
      (world.report(APP)?.ledger ?? []).filter(({ state }) => /^(PendingDeletion|Deleting)$/.test(state));
    const standsAlone = ({ type, name }) => STORES.some(({ section }) => section === type) && !name.includes('#');
    // A queue, its dead-letter queue and its key each have a window of their own.
    for (let windows = 0; windows < 5 && (windows === 0 || pending().length > 0); windows++) {
      if (windows === 1) for (const subject of STORES) this.drain({ subject });
      world.advance(660).settle();
    }
    this.oracle.check();

    // A delete had started a teardown.
    if (this.uid === undefined) return;

    const { ledger, problems } = world.report(APP);
    const { phase, reason, message, deletion } = world.composite(APP).status;
    if (deletion === 'InProgress' && reason === 'TeardownComplete')
      throw new Violation('nothing waits for ever', 'the app is torn down, and has not gone');
    // What `kubectl replace` drops is found again by the status, unless that was lost or not written.
    const composed = new Set(Object.values(world.composed(APP)));
    const forgotten = world.store
      .all()
      .find((one) => one.metadata.ownerReferences?.[0].uid === this.uid && !composed.has(one));
    if (forgotten && this.unrest === 0 && !this.statusLost)
      throw new Violation('nothing is forgotten', forgotten.metadata.name);
    const needsPerson = problems.some((problem) => REASONS[problem.reason].class === 'Failing');
    const byHand = ledger.some(({ onDelete }) => onDelete === 'ManualDeletion');
    const left = pending().find((one) => standsAlone(one) || !(needsPerson || byHand));
    if (left) throw new Violation('what is empty does go', `${left.type}/${left.name}: ${left.message}`);
    const unsettled = ledger.find(({ state }) => state === 'Relinquished');
    if (unsettled) throw new Violation('nothing waits for ever', unsettled.message);
    if (phase === 'Waiting' && reason !== 'TeardownComplete') throw new Violation('nothing waits for ever', message);
    const lost = ledger.find((one) => one.reason === 'NameTaken' && this.#madeByApp(one));
    if (lost) throw new Violation('what was made is found again', `${lost.type}/${lost.name}`);
    const failed = problems.find((problem) => problem.reason === 'Error' && !/does not exist/.test(problem.message));
    if (failed) throw new Violation('AWS accepts what is asked of it', failed.message);
  }
}

/** Returns the violation, if there is one, and what the oracle saw happen. */
export function play(history, onStep?) {
  const player = new Player(history);
  try {
    for (const event of history.events) {
      player.random = randomOf(event.noise);
      player[event.type]({ ...event, subject: subjectNamed(event.noun) });
      player.oracle.check();
      player.run(event.pace);
      onStep?.(player.world, event);
    }
    player.finish();
    return { tally: player.oracle.tally, moves: player.moves };
  } catch (error) {
    if (error instanceof NotConverging) return { violation: new Violation('it comes to rest', error.message) };
    if (error instanceof Violation) return { violation: error };
    throw error;
  } finally {
    onStep?.(player.world);
  }
}

/** Leaves out every event that the violation does not need. */
function shrink(history, { rule }) {
  const without = history.events.map((_, index) => ({ ...history, events: history.events.toSpliced(index, 1) }));
  const simpler = [...(history.unrest > 0 ? [{ ...history, unrest: 0 }] : []), ...without];
  const failing = simpler.find((candidate) => play(candidate).violation?.rule === rule);
  return failing ? shrink(failing, { rule }) : history;
}

/** Plays the histories of the given seeds, up to the first violation: of any rule, or of the given one. */
export function search(seeds, rule?) {
  const tally = {};
  const moves = new Set();
  for (const seed of seeds) {
    const { violation, tally: seen = {}, moves: made = [] } = play(historyOf(seed));
    if (violation && violation.rule === (rule ?? violation.rule)) return { seed, tally, moves };
    for (const [what, count] of Object.entries(seen)) tally[what] = (tally[what] ?? 0) + count;
    for (const move of made) moves.add(move);
  }
  return { tally, moves };
}

/** The violation of a seed, with the shortest history that shows it. */
export function explain(seed) {
  const history = historyOf(seed);
  const { flavour, unrest, deletion, events } = shrink(history, play(history).violation);
  const { message } = play({ flavour, unrest, deletion, events }).violation;
  return [
    `seed ${seed} (${flavour}, unrest ${unrest}, deletion ${deletion ?? 'Retain'}): ${message}`,
    ...events.map((event) => JSON.stringify(event)),
  ].join('\n  ');
}
