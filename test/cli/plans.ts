// Plans that are made without the command line.

import { expect } from 'vitest';
import { planOf } from '../../function/cli/plan/plan.ts';
import { readManifests } from '../../function/manifests/read.ts';

export const read = (objects: object[]) =>
  readManifests(objects.map((one, index) => ({ name: `${index}.yaml`, text: JSON.stringify(one) })));

/** Returns the plan, which must be the same when all apps are simulated. `inspect` has that effect. */
export function expectSame(from: object[], to: object[]) {
  const [near, whole] = [undefined, () => {}].map((inspect) => planOf(read(from), read(to), { prune: true, inspect }));
  expect(near).toEqual(whole);
  return near;
}
