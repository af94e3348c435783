import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { environmentFor } from '../cli/aws-environment.ts';
import { fakeAws } from '../reader/fake-aws.ts';
import { connect } from './client.ts';
import { launch, MAIN } from './launch.ts';
import { app } from './scripted.ts';

const PREVIEW = /\/function\/(preview\/|simulator\/|services\/([^/]+\/)?preview)/;
const AWS_SDK = /\/node_modules\/@(aws-sdk|smithy)\//;

test.each([
  ['the image', MAIN],
  ['appdeps serve', fileURLToPath(new URL('../../function/main.ts', import.meta.url))],
])('%s starts without the preview and the AWS SDK', async (_, entry) => {
  const folder = mkdtempSync(join(tmpdir(), 'appdeps-imports-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const IMPORT_LOG = join(folder, 'imports');
  const imported = (pattern: RegExp) =>
    readFileSync(IMPORT_LOG, 'utf8')
      .split('\n')
      .filter((url) => pattern.test(url));

  const NODE_OPTIONS = `--import ${new URL('./record-imports.mjs', import.meta.url)}`;
  const flags = ['serve', '--insecure', '--aws-reads', '--metrics-address', '127.0.0.1:0'];
  const { connection } = await fakeAws({});
  const { port } = await launch(entry, flags, { ...environmentFor(connection), NODE_OPTIONS, IMPORT_LOG }).listening();
  expect([...imported(PREVIEW), ...imported(AWS_SDK)]).toEqual([]);

  // The log does show libraries, and the preview once a call asks for it.
  expect(imported(/\/node_modules\/@grpc\//)).not.toEqual([]);
  const client = connect(port);
  onTestFinished(client.close);
  await client.run(app(), { context: { 'deps.cloudctl.io/preview': true } });
  expect(imported(PREVIEW)).not.toEqual([]);
});
