import { expect, test } from 'vitest';
import { answerCall } from '../../function/server/call.ts';
import { createMetrics, MAX_NAMED_APPS } from '../../function/server/metrics.ts';
import { requestBytes } from './client.ts';
import { app, scriptedRun } from './scripted.ts';

const START = Date.parse('2026-03-10T00:00:00Z');

function replica() {
  let now = START;
  const metrics = createMetrics(
    () => undefined,
    () => now,
  );
  const logic = { run: scriptedRun, preview: async (request) => scriptedRun(request, {} as any), maxTtlSeconds: 300 };
  return {
    metrics,
    wait: (seconds) => {
      now += seconds * 1000;
    },
    call: async (request, rest?) => metrics.onCall((await answerCall(requestBytes(request, rest), logic)).summary),
    series: async (pattern = /^appdeps_(apps|app_|resources|deletions)/) =>
      (await metrics.page()).body.split('\n').filter((line) => pattern.test(line) && !line.endsWith(' 0')),
  };
}

const pending = (days) => ({
  type: 'sqs',
  state: 'PendingDeletion',
  pendingDeletionSince: new Date(START - days * 24 * 3600_000).toISOString(),
});
const bucket = { type: 's3', state: 'Verified' };

test('apps, resources and deletions are counted once however often an app calls', async () => {
  const { call, series } = replica();
  for (let round = 0; round < 3; round++) {
    await call(app({ ask: true }, 'a'));
    await call(app({ ledger: [bucket, bucket] }, 'a'));
    await call(app({ phase: 'Waiting', reason: 'Draining', ledger: [bucket, pending(1), pending(8)] }, 'b'));
  }
  expect(await series()).toEqual([
    'appdeps_apps{phase="Ready"} 1',
    'appdeps_apps{phase="Waiting"} 1',
    'appdeps_app_unready{app_namespace="team",app_name="b",phase="Waiting",reason="Draining"} 1',
    'appdeps_resources{type="s3",state="Verified"} 3',
    'appdeps_resources{type="sqs",state="PendingDeletion"} 2',
    'appdeps_deletions_pending{type="sqs"} 2',
    'appdeps_deletions_stuck{type="sqs"} 1',
  ]);
  expect(await series(/^appdeps_calls_total/)).toEqual([
    'appdeps_calls_total{outcome="composed"} 6',
    'appdeps_calls_total{outcome="requirements"} 3',
  ]);
});

test('a deleted app, which just stops calling, leaves no series', async () => {
  const { call, series, wait } = replica();
  await call(app({ phase: 'Failing', reason: 'NameTaken', ttl: 300, ledger: [pending(8)] }));
  wait(330);
  expect(await series(), 'Crossplane may wait a tenth longer than the TTL').toHaveLength(5);
  wait(31);
  expect(await series()).toEqual([]);
});

test('an app is handed over when its next reconcile ends on another replica', async () => {
  const { call, series, wait } = replica();
  await call(app({ ttl: 300 }));
  await call(app({ ask: true }));
  expect(await series(), 'no gap while the reconcile runs').toHaveLength(1);
  wait(11);
  expect(await series()).toEqual([]);
});

test('after Fatal an app is Failing and keeps its resources', async () => {
  const { call, series } = replica();
  await call(app({ ledger: [bucket] }));
  await call(app({ fatal: 'SettingsMissing' }));
  expect(await series()).toEqual([
    'appdeps_apps{phase="Failing"} 1',
    'appdeps_app_unready{app_namespace="team",app_name="shop",phase="Failing",reason="SettingsMissing"} 1',
    'appdeps_resources{type="s3",state="Verified"} 1',
  ]);
});

test('a failed composite is named after its claim', async () => {
  const { call, series } = replica();
  const spec = { fatal: 'SettingsMissing', claimRef: { namespace: 'team', name: 'shop' } };
  await call({ composite: { metadata: { name: 'shop-x7k2p' }, spec } });
  expect((await series(/^appdeps_app_unready/))[0]).toContain('app_namespace="team",app_name="shop"');
});

test('a preview is not an app', async () => {
  const { call, series } = replica();
  await call(app(), { context: { 'deps.cloudctl.io/preview': true } });
  expect(await series()).toEqual([]);
});

test('the number of series stops growing with the fleet, and failing apps are named first', async () => {
  const { call, series } = replica();
  for (let index = 0; index < 2 * MAX_NAMED_APPS; index++) await call(app({ phase: 'Waiting' }, `app-${index}`));
  await call(app({ phase: 'Failing' }, 'last'));
  const named = await series(/^appdeps_app_unready/);
  expect(named).toHaveLength(MAX_NAMED_APPS);
  expect(named[0]).toContain('"last"');
  expect(await series(/^appdeps_apps/)).toContain(`appdeps_apps{phase="Waiting"} ${2 * MAX_NAMED_APPS}`);
});

test('a cached answer is not counted as a read of AWS', async () => {
  const { metrics, series } = replica();
  for (const cached of [false, true, true]) {
    metrics.onRead({ kind: 'tags', service: 'sqs', outcome: 'known', cached, seconds: 0.1 });
  }
  expect(await series(/^appdeps_aws.*_total/)).toEqual([
    'appdeps_aws_reads_total{kind="tags",service="sqs",outcome="known"} 1',
    'appdeps_aws_read_cache_hits_total{kind="tags"} 2',
  ]);
});
