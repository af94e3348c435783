// Each alert, judged by promtool on series that should set it off and on series that should not.

import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { lacks, tool } from '../support/tools.ts';

const RULES = fileURLToPath(new URL('../../monitoring/alerts.yaml', import.meta.url));
const unready = (phase, more = '') =>
  `appdeps_app_unready{app_namespace="team",app_name="shop",phase="${phase}",reason="Why"${more}}`;
const shop = 'app_name="shop", app_namespace="team"';
const reads = (outcome) => `appdeps_aws_reads_total{service="sqs",outcome="${outcome}"}`;
const buckets = (name, perMinute) =>
  Object.fromEntries(Object.entries(perMinute).map(([le, count]) => [`${name}_bucket{le="${le}"}`, `0+${count}x90`]));

// One sample a minute. Every case is judged at 70 minutes, by the labels of the alert if it fires.
const CASES: [alert: string, story: string, series: Record<string, string>, fires: string | false][] = [
  ['FunctionAbsent', 'gone for 20 minutes', { appdeps_calls_total: '1x50 stale' }, ''],
  ['FunctionAbsent', 'a restart', { appdeps_calls_total: '1x65 stale' }, false],
  [
    'DataResourceMissing',
    'a table is gone',
    { 'appdeps_resources{type="dynamodb",state="Missing"}': '1x90' },
    'type="dynamodb"',
  ],
  [
    'DataResourceMissing',
    'a table is retained',
    { 'appdeps_resources{type="dynamodb",state="Retained"}': '1x90' },
    false,
  ],
  ['FunctionErrors', 'an error a minute', { 'appdeps_calls_total{outcome="error"}': '0+1x90' }, 'outcome="error"'],
  ['FunctionErrors', 'a single error', { 'appdeps_calls_total{outcome="error"}': '0x62 1x20' }, false],
  ['FunctionErrors', 'Fatal is for the app to answer', { 'appdeps_calls_total{outcome="fatal"}': '0+1x90' }, false],
  [
    'AppFailing',
    'once, though the app moves between replicas with a gap',
    { [unready('Failing', ',instance="a"')]: '1x62 stale', [unready('Failing', ',instance="b"')]: '_x64 1x20' },
    `${shop}, reason="Why"`,
  ],
  ['AppFailing', 'the app was deleted', { [unready('Failing')]: '1x60 stale' }, false],
  ['AppWaiting', 'for over an hour', { [unready('Waiting')]: '1x90' }, shop],
  ['AppWaiting', 'a database takes half an hour', { [unready('Waiting')]: '_x40 1x50' }, false],
  ['DeletionStuck', 'stuck', { 'appdeps_deletions_stuck{type="sqs"}': '2x90' }, 'type="sqs"'],
  ['DeletionStuck', 'only pending', { 'appdeps_deletions_pending{type="sqs"}': '2x90' }, false],
  ['AwsReadsFailing', 'all are denied', { [reads('unknown')]: '0+1x90' }, 'service="sqs"'],
  ['AwsReadsFailing', 'one in ten is throttled', { [reads('unknown')]: '0+1x90', [reads('known')]: '0+9x90' }, false],
  ['CallsSlow', 'half are slow', buckets('appdeps_call_duration_seconds', { 1: 50, 5: 100, '+Inf': 100 }), ''],
  [
    'CallsSlow',
    'one in a hundred is slow',
    buckets('appdeps_call_duration_seconds', { 1: 99, 5: 100, '+Inf': 100 }),
    false,
  ],
  [
    'ResponseNearLimit',
    'one app of many',
    buckets('appdeps_response_size_bytes', { 3145728: 999, 4194304: 1000, '+Inf': 1000 }),
    '',
  ],
  [
    'ResponseNearLimit',
    'all under 3 MiB',
    buckets('appdeps_response_size_bytes', { 2097152: 1, 3145728: 9, 4194304: 9, '+Inf': 9 }),
    false,
  ],
  ['CertificateExpiring', 'in a week', { appdeps_certificate_expiry_timestamp_seconds: `${7 * 86400}x90` }, ''],
  ['CertificateExpiring', 'in a month', { appdeps_certificate_expiry_timestamp_seconds: `${30 * 86400}x90` }, false],
];

function promtool(...args) {
  const { status, stdout, stderr } = spawnSync(tool('promtool'), args, { encoding: 'utf8' });
  expect(status, stdout + stderr).toBe(0);
}

describe.skipIf(lacks('the alert rules', { programs: ['promtool'] }))('the alert rules', () => {
  test('are valid, and each has a case that fires and one that does not', () => {
    promtool('check', 'rules', RULES);
    for (const { alert } of parse(readFileSync(RULES, 'utf8')).groups[0].rules) {
      const fires = CASES.filter(([name]) => `Appdeps${name}` === alert).map((each) => each[3] !== false);
      expect(new Set(fires).size, alert).toBe(2);
    }
  });

  test.each(CASES)('%s: %s', (name, _, series, fires) => {
    const folder = mkdtempSync(join(tmpdir(), 'appdeps-alerts-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const check = {
      expr: `sum without (alertname, alertstate, severity) (ALERTS{alertname="Appdeps${name}",alertstate="firing"})`,
      eval_time: '70m',
      exp_samples: fires === false ? [] : [{ labels: `{${fires}}`, value: 1 }],
    };
    const input = Object.entries(series).map(([each, values]) => ({ series: each, values }));
    const tests = [{ interval: '1m', input_series: input, promql_expr_test: [check] }];
    writeFileSync(join(folder, 'test.yaml'), stringify({ rule_files: [RULES], evaluation_interval: '1m', tests }));
    promtool('test', 'rules', join(folder, 'test.yaml'));
  });
});
