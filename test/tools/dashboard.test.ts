// A real Prometheus scrapes the real server, and answers every query of the dashboard and the alerts.

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { connect } from '../server/client.ts';
import { launch, PATIENCE, SCRIPTED } from '../server/launch.ts';
import { newAuthority, writeIdentity } from '../server/pki.ts';
import { app } from '../server/scripted.ts';
import { freePort } from '../support/ports.ts';
import { lacks, tool } from '../support/tools.ts';

const read = (name) => readFileSync(new URL(`../../monitoring/${name}`, import.meta.url), 'utf8');

async function startPrometheus(folder, target) {
  const address = `127.0.0.1:${await freePort()}`;
  const config = join(folder, 'prometheus.yaml');
  const jobs = [{ job_name: 'function', static_configs: [{ targets: [target] }] }];
  writeFileSync(config, stringify({ global: { scrape_interval: '1s' }, scrape_configs: jobs }));
  const flags = [
    `--config.file=${config}`,
    `--storage.tsdb.path=${join(folder, 'data')}`,
    `--web.listen-address=${address}`,
  ];
  const child = spawn(tool('prometheus'), flags, { stdio: 'ignore' });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });
  return async (query) => {
    const reply: any = await (await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)).json();
    expect(reply.status, `${query}: ${reply.error}`).toBe('success');
    return reply.data.result;
  };
}

describe.skipIf(lacks('the dashboard', { programs: ['prometheus', 'promtool'] }))('against a real Prometheus', () => {
  test('every panel shows data with the labels of its legend, and every alert reads series that exist', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'appdeps-dashboard-'));
    onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
    const identity = await (await newAuthority()).issue();
    const flags = ['--aws-reads', '--metrics-address', '127.0.0.1:0'];
    const server = launch(SCRIPTED, flags, { TLS_SERVER_CERTS_DIR: writeIdentity(join(folder, 'tls'), identity) });
    const { port, metrics } = await server.listening();
    const client = connect(port, identity);
    onTestFinished(client.close);
    const query = await startPrometheus(folder, new URL(metrics).host);

    const ledger = [
      { type: 'dynamodb', state: 'Missing' },
      { type: 'sqs', state: 'PendingDeletion', pendingDeletionSince: '2020-01-01T00:00:00Z' },
    ];
    const specs = [
      { secretArn: 'db' },
      { secretArn: 'cached' },
      { secretArn: 'denied', phase: 'Waiting' },
      { phase: 'Failing', ledger },
    ];
    const traffic = () => Promise.all(specs.map((spec, index) => client.run(app(spec, `app-${index}`))));
    const { panels } = JSON.parse(read('dashboard.json'));
    const shown = await vi.waitFor(
      async () => {
        await traffic();
        const values = {};
        for (const { title, targets } of panels) {
          for (const { expr, legendFormat = '' } of targets) {
            const series = await query(expr.replaceAll('$job', 'function').replaceAll('$__rate_interval', '1m'));
            const total = series.reduce((sum, { value }) => sum + Number(value[1]), 0);
            expect(total, title).toBeGreaterThan(0);
            for (const [, label] of legendFormat.matchAll(/{{(\w+)}}/g)) expect(series[0].metric).toHaveProperty(label);
            values[title] = total;
          }
        }
        return values;
      },
      { ...PATIENCE, interval: 500 },
    );
    expect(shown).toMatchObject({ 'Ready apps': 2, 'Waiting apps': 1, 'Failing apps': 1, 'Stuck deletions': 1 });

    for (const { alert, expr } of parse(read('alerts.yaml')).groups[0].rules) {
      await query(expr);
      for (const selector of expr.match(/appdeps_\w+({.*?})?/g)) expect(await query(selector), alert).not.toEqual([]);
    }
    const input = await (await fetch(`${metrics}/metrics`)).text();
    const lint = spawnSync(tool('promtool'), ['check', 'metrics'], { input, encoding: 'utf8' });
    expect(lint.status, lint.stderr).toBe(0);
  });
});
