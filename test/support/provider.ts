// Things that happen to the provider in a simulated world.

import { conditionOf } from '../../function/preview/conditions.ts';

export function setPaused(world, managed, paused: boolean): void {
  const { apiVersion, kind, metadata } = managed;
  if (!world.store.get(managed)) return;
  const annotations = paused ? { 'crossplane.io/paused': 'true' } : undefined;
  world.store.apply('pause', {
    apiVersion,
    kind,
    metadata: { name: metadata.name, namespace: metadata.namespace, annotations },
  });
}

export const managedOf = (world, app: string): any[] =>
  Object.values<any>(world.composed(app)).filter(({ spec }) => spec?.forProvider);

/** Pauses and resumes every managed resource of the app. Synced then has no observedGeneration. */
export function loseStamps(world, app: string) {
  for (const paused of [true, false]) {
    for (const managed of managedOf(world, app)) setPaused(world, managed, paused);
    world.settle();
  }
  return world;
}

/** As if the provider had died between noting that a create is pending and noting how its start went. */
export function loseOutcome(world, { metadata, ...managed }): void {
  const { 'crossplane.io/external-create-succeeded': _, ...annotations } = metadata.annotations;
  world.store.put({ ...managed, metadata: { ...metadata, annotations } });
}

export const stampOf = (managed) => conditionOf(managed, 'Synced')?.observedGeneration;

/** Runs the controllers, and stops after the first reconcile that makes `reached` true. */
export function runUntil(world, app: string, reached: () => unknown): boolean {
  for (let rounds = 0; rounds < 60; rounds++) {
    world.advance(1).reconcileApp(app);
    if (reached()) return true;
    if (world.pendingApps().length + world.pendingManaged().length === 0) return false;
    for (const key of world.pendingManaged()) {
      for (let steps = 0, next = 'now'; next === 'now' && steps < 6; steps++) {
        next = world.reconcileManaged(key);
        if (reached()) return true;
      }
    }
  }
  return false;
}

const BACK_OFF_SECONDS = 60;

/**
 * Runs until the app is Ready. The provider loses the status that follows the create of each MR that was a probe, and
 * looks again at the end of its longest back-off, or when the MR changes. Returns the seconds that each waited, by kind.
 */
export function loseFirstStatus(world, app: string): Record<string, number> {
  const [lostAt, waited] = [new Map<string, number>(), {}];
  for (let seconds = 0; seconds < 20 * BACK_OFF_SECONDS && !world.isReady(app); seconds++) {
    if (world.advance(1).pendingApps().includes(app)) world.reconcileApp(app);
    for (const key of world.pendingManaged()) {
      const before = world.store.get(key);
      if (lostAt.has(key)) waited[before.kind] = Math.max(waited[before.kind] ?? 0, seconds - lostAt.get(key)!);
      lostAt.delete(key);
      world.reconcileManaged(key);
      const wasProbe = conditionOf(before, 'Synced')?.message?.includes('does not exist');
      if (!wasProbe || conditionOf(world.store.get(key), 'Ready')?.reason !== 'Creating') continue;
      lostAt.set(key, seconds);
      world.managed.pending.delete(key);
      world.managed.schedule(key, world.time + BACK_OFF_SECONDS * 1000);
    }
  }
  return waited;
}
