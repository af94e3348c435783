import { isDeepStrictEqual } from 'node:util';
import { expect } from 'vitest';

/**
 * Ready can come before the last tidying, such as taking Create away from a key, and on a busy machine that can show
 * after a round in which nothing moved. A fight outlasts this many rounds.
 */
const ROUNDS_TO_SETTLE = 4;

export interface Steadiness<State> {
  readonly look: () => Promise<State>;
  /** One round: it has the controllers reconcile again. */
  readonly nudge: () => Promise<unknown>;
  readonly quietRounds: number;
}

/** Expects that the state soon stays the same for some rounds in a row, and returns it. */
export async function expectSteady<State>(
  what: string,
  { look, nudge, quietRounds }: Steadiness<State>,
): Promise<State> {
  let settled = await look();
  for (let round = 1, lastMoved = 0; round <= lastMoved + quietRounds; round++) {
    await nudge();
    const now = await look();
    if (round > ROUNDS_TO_SETTLE) expect(now, what).toEqual(settled);
    else if (!isDeepStrictEqual(now, settled)) [settled, lastMoved] = [now, round];
  }
  return settled;
}
