import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { createMetrics } from '../../function/server/metrics.ts';
import { FLAGS } from '../../function/server/options.ts';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const rules = parse(read('monitoring/alerts.yaml'));

test('the PrometheusRule holds the rules of alerts.yaml', async () => {
  const object = {
    apiVersion: 'monitoring.coreos.com/v1',
    kind: 'PrometheusRule',
    metadata: { name: 'function-app-dependencies' },
    spec: rules,
  };
  const header = '# Generated from alerts.yaml by `npx vitest run --project unit test/server/monitoring --update`.\n';
  await expect(header + stringify(object, { lineWidth: 0 })).toMatchFileSnapshot(
    '../../monitoring/prometheus-rule.yaml',
  );
});

test('the manual names every flag, metric and alert, and no metric that does not exist', async () => {
  const manual = read('docs/observability.md');
  const { body } = await createMetrics(() => new Date()).page();
  const metrics = [...body.matchAll(/^# TYPE (\S+)/gm)].map(([, name]) => name);
  const flags = Object.values(FLAGS).flatMap(({ flag, env }) => [flag, env]);
  for (const name of [...metrics, ...flags, ...rules.groups[0].rules.map(({ alert }) => alert)]) {
    expect(manual).toContain(`\`${name}`);
  }
  expect(metrics).toEqual(expect.arrayContaining(manual.match(/\bappdeps_\w+/g)!));
});
