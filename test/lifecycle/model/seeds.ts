import { seedsFrom } from './bundle.ts';
import { FIRST_WITH_ACCIDENTS } from './histories.ts';

/** Each found a fault that no scenario shows. */
const FOUND = [351, 404, 547, 798, 1_000_911, 1_003_342];

/** The histories that `npm test` plays. */
export const QUICK_SEEDS = [...seedsFrom(0, 300), ...seedsFrom(FIRST_WITH_ACCIDENTS, 100), ...FOUND];
