// The long run of the random histories in test/lifecycle/model, and the proof that they can fail.

import { availableParallelism } from 'node:os';
import { expect, test, vi } from 'vitest';
import { searchCopy, seedsFrom } from '../lifecycle/model/bundle.ts';
import { GUARDS } from '../lifecycle/model/guards.ts';
import { FIRST_WITH_ACCIDENTS } from '../lifecycle/model/histories.ts';
import { explain } from '../lifecycle/model/player.ts';
import { QUICK_SEEDS } from '../lifecycle/model/seeds.ts';

const COUNT = Number(process.env.APPDEPS_HISTORIES ?? 2000);
const FIRST = Number(process.env.APPDEPS_FIRST_SEED ?? 0);
const ALL = [FIRST, FIRST + FIRST_WITH_ACCIDENTS].flatMap((first) => seedsFrom(first, Math.ceil(COUNT / 2)));
// A number that is asked for is played in full.
const SEEDS = process.env.APPDEPS_HISTORIES ? ALL : ALL.filter((seed) => !QUICK_SEEDS.includes(seed));

// The searches give way to the servers of any tier that runs beside them, and so may take as long as all the tiers.
vi.setConfig({ testTimeout: 3_600_000 + COUNT * 500 });

test(`Invariants 1, 2 and 3 hold in ${SEEDS.length} random histories`, async () => {
  expect(SEEDS.length, 'APPDEPS_HISTORIES').toBeGreaterThan(0);
  const threads = Math.min(availableParallelism(), 8);
  const shares = seedsFrom(0, threads).map((thread) => SEEDS.filter((seed) => seed % threads === thread));
  for (const { seed } of await searchCopy(shares, { lowPriority: true }))
    if (seed !== undefined) expect.fail(explain(seed));
});

const CASES = GUARDS.map((broken) => [broken.guard, broken.rule, broken] as const);

test.concurrent.each(CASES)('without the guard "%s", a history breaks the rule "%s"', async (_guard, _rule, broken) => {
  // The seed only saves the search. If the histories change, another one is found.
  const [{ seed }] = await searchCopy(
    [[broken.seed, ...seedsFrom(broken.seed < FIRST_WITH_ACCIDENTS ? 0 : FIRST_WITH_ACCIDENTS, 2000)]],
    { broken, lowPriority: true },
  );
  expect(seed).toBeDefined();
});
