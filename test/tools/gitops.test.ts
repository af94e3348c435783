// The states that are too brief or too disruptive to catch on the control plane. test/e2e/kubectl.test.ts has the rest.

import { describe, expect, it } from 'vitest';
import { storedApp } from '../kubectl/fake-cluster.ts';
import { argoHealth, fluxHealth, HEALTH_PROGRAMS } from '../package/health.ts';
import { lacks } from '../support/tools.ts';

const state = (conditions = {}, rest = {}) => ({
  apiVersion: 'deps.cloudctl.io/v1alpha1',
  kind: 'AppDependencies',
  ...storedApp({ observedGeneration: 2, conditions: { Reconciling: ['False'], ...conditions }, ...rest }),
});
const edited = { metadata: { generation: 3 } };
const stalled = { Stalled: ['True', 'SettingsMissing', 'no settings'] };
const unsynced = { Synced: ['False', 'ReconcileError', 'cannot run the function'] };

describe.skipIf(lacks('the health checks', { programs: HEALTH_PROGRAMS }))('health', () => {
  it.each([
    // Argo CD; Flux alone; Flux with the expressions. Where Flux alone is wrong, docs/gitops.md says so.
    ['Ready', state(), 'Healthy Current Current'],
    ['just created', { ...state(), status: undefined }, 'Progressing Current Unknown'],
    ['just edited', state({}, edited), 'Progressing InProgress InProgress'],
    ['a claim, just edited', state({}, { ...edited, observedGeneration: undefined }), 'Progressing Current InProgress'],
    ['just corrected', state(stalled, edited), 'Progressing InProgress InProgress'],
    ['fatal, with Ready left over', state({ ...stalled, ...unsynced }), 'Degraded Failed Failed'],
    ['the function is down', state(unsynced), 'Degraded Current InProgress'],
    ['a claim whose Ready lags', state({ Reconciling: ['True', 'Provisioning'] }), 'Progressing InProgress InProgress'],
    [
      'paused',
      state(
        { Synced: ['False', 'ReconcilePaused'] },
        { metadata: { annotations: { 'crossplane.io/paused': 'true' } } },
      ),
      'Suspended Current InProgress',
    ],
  ])('%s', (_, app, expected) => {
    const { kstatus, expressions } = fluxHealth(app);
    expect(`${argoHealth(app).status} ${kstatus} ${expressions}`).toBe(expected);
  });

  it('both show the cause', () => {
    const app = state({ ...stalled, ...unsynced });
    expect([argoHealth(app).message, fluxHealth(app).message]).toEqual(['SettingsMissing: no settings', 'no settings']);
  });
});
