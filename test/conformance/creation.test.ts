// How long a new resource waits when the provider loses the status that follows its create.

import { describe, expect, test } from 'vitest';
import { TTL_SECONDS } from '../../function/reconcile/respond.ts';
import { app, FLAVOURS } from '../support/fleet.ts';
import { loseFirstStatus, managedOf } from '../support/provider.ts';
import { OWNER, SUBJECTS, stage } from './subjects.ts';

/** Terraform waits for AWS to finish these, so that ten seconds in Creating are no sign of anything. */
const SLOW = ['Queue', 'Table', 'Instance', 'Cluster', 'ClusterInstance', 'ReplicationGroup', 'Domain'];

const woken = (world) =>
  managedOf(world, OWNER).filter(({ metadata }) => metadata.annotations['cloudctl.io/create-stalled']);

describe.each(SUBJECTS)('a new $noun', (subject) => {
  const owner = app(OWNER, { ...subject.spec({ ...subject.extras, ...subject.encrypted }), alarms: { enabled: true } });

  test.each(FLAVOURS)(
    'has the provider look again at what AWS creates quickly, and at nothing else (%s)',
    (flavour) => {
      const world = stage({ flavour }).apply(owner);
      const waited = loseFirstStatus(world, OWNER);
      expect(world.isReady(OWNER)).toBe(true);
      const { name, assigned } = subject.traits.kinds.primary;
      if (!assigned) expect(Object.keys(waited)).toContain(name);
      for (const [kind, seconds] of Object.entries(waited)) {
        if (SLOW.includes(kind)) expect(seconds, kind).toBe(60);
        else expect(seconds, kind).toBeLessThanOrEqual(10 + TTL_SECONDS.converging + 1);
      }

      // The annotation stays, since taking it away would be one more write.
      const names = () => woken(world).map(({ metadata }) => metadata.name);
      const before = names();
      const quick = Object.keys(waited).filter((kind) => !SLOW.includes(kind));
      expect(new Set(woken(world).map(({ kind }) => kind))).toEqual(new Set(quick));
      world.converge().elapse(900);
      expect(names()).toEqual(before);
    },
  );

  test('gets no such write if the provider keeps up', () => {
    expect(woken(stage().apply(owner).elapse(900))).toEqual([]);
  });
});
