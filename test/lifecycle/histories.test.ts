// A few hundred random histories. test/tools/lifecycle.test.ts plays many more, and breaks each guard.

import { beforeAll, expect, test } from 'vitest';
import { TRANSITIONS, type Transition } from '../../function/lifecycle/transitions.ts';
import { PHASES, type Phase } from '../../function/model/record.ts';
import { searchCopy } from './model/bundle.ts';
import { historyOf } from './model/histories.ts';
import { explain } from './model/player.ts';
import { QUICK_SEEDS } from './model/seeds.ts';

let played;
beforeAll(async () => {
  [played] = await searchCopy([QUICK_SEEDS]);
});

test('Invariants 1, 2 and 3 hold in random histories, and each comes to rest', () => {
  const { seed, tally } = played;
  if (seed !== undefined) expect.fail(explain(seed));
  // Histories in which nothing happens would pass too.
  const deletions = ['guarded deletions', 'forced deletions', 'key deletions'];
  for (const what of [
    ...deletions,
    'adoptions',
    'recoveries',
    'releases',
    'interrupted creates',
    'restores',
    'teardowns by a delete',
  ])
    expect(tally[what], what).toBeGreaterThan(5);
});

// A change is seen on a primary MR, so that MR was not lost.
const { PrimaryLost: _, ...WITH_PRIMARY } = TRANSITIONS;

/** Where one reconcile may end, by the table: after any events without a ledger state, at one that has it. */
function endsFrom(phase: Phase, passed: Phase[] = []): string[] {
  if (passed.includes(phase)) return [];
  return Object.values<Transition>(WITH_PRIMARY).flatMap(({ from, to = phase, ledger }) => {
    if (!from.includes(phase)) return [];
    if (ledger === undefined) return endsFrom(to, [...passed, phase]);
    return typeof ledger === 'string' ? `${to}: ${ledger}` : to;
  });
}

test('every change of phase is one that the table of transitions allows, and every phase is reached', () => {
  const changes = [...played.moves].filter((move) => move.includes(' > '));
  const unlisted = changes.filter((change) => {
    const [from, end] = change.split(' > ');
    return !endsFrom(from).some((allowed) => end === allowed || end.startsWith(`${allowed}:`));
  });
  expect(unlisted).toEqual([]);
  expect(changes.length).toBeGreaterThan(2 * PHASES.length);
  expect(PHASES.filter((phase) => !played.moves.has(`in ${phase}`))).toEqual([]);
});

test('the histories have every kind of entry and field', () => {
  const text = JSON.stringify(QUICK_SEEDS.map(historyOf));
  const nouns = ['queue', 'topic', 'bucket', 'table', 'key', 'database', 'stack'];
  const fields = ['dlq', 'fifo', 'indexes', 'overrides', 'notifications', 'cors', 'externalName', 'observeOnly'];
  const mishaps = ['pauseManaged', 'killProvider', 'removeAndRetag', 'alarms', 'capabilities'];
  const accidents = ['replace', 'restore', 'callOff', 'deletionSetting', 'Teardown'];
  for (const word of [...nouns, ...fields, ...mishaps, ...accidents]) expect(text).toContain(`"${word}"`);
});
