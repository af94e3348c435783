// A plan that simulates only the apps near a change says the same as one that simulates them all.

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { reachOf } from '../../function/cli/plan/reach.ts';
import { app, ref, settings, share } from '../support/fleet.ts';
import { expectSame, read } from './plans.ts';

const id = (index: number) => `team/app${index}`;
const LENGTH = 7;

/** One link of a chain. It grants to the next app, and uses what the one before has. */
const link = fc.record({
  level: fc.constantFrom('ReadOnly', 'ReadWrite', 'WriteOnly', undefined),
  encrypted: fc.boolean(),
  subscribes: fc.boolean(),
  deleted: fc.boolean(),
});
const linked = ({ level, encrypted, subscribes, deleted }, index: number) => {
  const common = { encryption: { enabled: encrypted }, sharedWith: level ? [share(id(index + 1), level)] : [] };
  const subscribesTo = subscribes ? [ref(`${id(index - 1)}/events`)] : [];
  return app(id(index), {
    sns: { resources: [{ name: 'events', ...common, ...(deleted && { deletionPolicy: 'Delete' }) }] },
    sqs: { resources: [{ name: 'jobs', ...common, subscribesTo }], consumes: [ref(`${id(index - 1)}/jobs`)] },
  });
};

describe('a plan of the apps near a change', () => {
  it('is that of the whole fleet, for any edit or removal in a chain of grants', () => {
    const chain = fc.array(link, { minLength: LENGTH, maxLength: LENGTH });
    const sizes = new Set<number>();
    const property = fc.property(chain, fc.nat(LENGTH - 1), fc.option(link, { freq: 3 }), (links, at, edit) => {
      const from = links.map(linked);
      const to = from.flatMap((one, index) => (index !== at ? one : edit ? linked(edit, index) : []));
      expect(reachOf(read(from), read(to), [], true)!.simulated.size).toBeLessThanOrEqual(6);
      sizes.add(expectSame(from, to).apps.length);
    });
    fc.assert(property, {
      seed: Number(process.env.APPDEPS_SEED ?? 4),
      numRuns: Number(process.env.APPDEPS_RUNS ?? 8),
    });
    expect(Math.max(...sizes)).toBeGreaterThan(1);
  });

  const queue = (fields = {}) => ({ sqs: { resources: [{ name: 'jobs', ...fields }] } });
  const adopting = queue({ externalName: 'legacy', adopt: true });

  it.each([
    ['a name in AWS', app('a/first', adopting), app('b/second', adopting)],
    ['a ConfigMap', app('a/cart', { ...queue(), workloads: [{ name: 'web' }] }), app('a/cart-web', queue())],
    ['a ServiceAccount', app('a/first', queue()), app('a/second', { ...queue(), serviceAccountName: 'first' })],
  ])('sees a new app claim %s that an unrelated one has', (_, first, second) => {
    const from = [settings({ externalNames: ['legacy'] }), first, app('c/other', queue())];
    expect([...reachOf(read(from), read([...from, second]), [], true)!.simulated]).toHaveLength(2);
    expectSame(from, [...from, second]);
  });

  it('takes in every app when the settings change', () => {
    const apps = [app('a/first', queue()), app('b/second', queue())];
    expect(expectSame([settings(), ...apps], [settings({ tags: { a: 'b' } }), ...apps]).apps).toHaveLength(2);
  });
});
