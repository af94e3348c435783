import { spawn } from 'node:child_process';
import { chmodSync, copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { bundleFunction } from '../../scripts/package/bundle.ts';
import { readManifests } from '../../scripts/package/documents.ts';
import { HOME, NODE_FLAGS } from '../../scripts/package/function.ts';
import { isPermissive, librariesIn } from '../../scripts/package/licences.ts';
import { ROOT } from '../../scripts/package/release.ts';
import { environmentFor } from '../cli/aws-environment.ts';
import { fakeAws, secretValue } from '../reader/fake-aws.ts';
import { connect } from '../server/client.ts';
import { PATIENCE } from '../server/launch.ts';
import { newAuthority, writeIdentity } from '../server/pki.ts';
import { app, converge, subnetGroupGrant } from '../support/fleet.ts';

// Outside the checkout, so that the bundle finds no node_modules.
const pod = mkdtempSync(join(tmpdir(), 'appdeps-pod-'));
const bundle = join(pod, 'function');

beforeAll(() => bundleFunction(bundle));
afterAll(() => {
  chmodSync(bundle, 0o755);
  rmSync(pod, { recursive: true, force: true });
});

it('answers as it would in a pod: no arguments, UID 2000, a read-only directory and mutual TLS', async () => {
  const aws = await fakeAws({ GetSecretValue: secretValue('from-the-reader') });
  const authority = await newAuthority();
  const certificates = writeIdentity(join(pod, 'tls'), await authority.issue());
  for (const file of readdirSync(bundle)) chmodSync(join(bundle, file), 0o444);
  chmodSync(bundle, 0o555);
  chmodSync(pod, 0o755);
  // Only root can become UID 2000, which may then be unable to reach root's own Node. Anyone else is already not root.
  const isRoot = process.getuid?.() === 0;
  const node = isRoot ? join(pod, 'node') : process.execPath;
  if (isRoot) copyFileSync(process.execPath, node);

  const [runtime]: any[] = readManifests('package/install/base/runtime.yaml');
  const [container] = runtime.spec.deploymentTemplate.spec.template.spec.containers;
  // The pod's own variables and the reader, but on free loopback ports.
  const env = {
    ...Object.fromEntries(container.env.map(({ name, value }) => [name, value.replace(/^:\d+$/, '127.0.0.1:0')])),
    HOME,
    APPDEPS_ADDRESS: '127.0.0.1:0',
    APPDEPS_AWS_READS: 'true',
    ...environmentFor(aws.connection),
    TLS_SERVER_CERTS_DIR: certificates,
  };
  const server = spawn(node, [...NODE_FLAGS, join(bundle, 'server.mjs')], {
    cwd: bundle,
    env,
    ...(isRoot && { uid: 2000, gid: 2000 }),
  });
  onTestFinished(() => void server.kill('SIGKILL'));
  let log = '';
  server.stderr.on('data', (chunk) => {
    log += chunk;
  });
  await vi.waitFor(() => expect(log).toMatch(/"listening".*\n/), PATIENCE);
  const { address, healthAddress, metricsAddress } = JSON.parse(/.*"listening".*/.exec(log)![0]);

  const client = connect(Number(address.split(':')[1]), await authority.issue());
  onTestFinished(client.close);
  // With a database, so that the AWS SDK is loaded from the bundle too.
  const database = {
    name: 'main',
    dbSubnetGroupName: 'private',
    engine: 'postgres',
    engineVersion: '17',
    instanceClass: 'db.t4g.micro',
    allocatedStorage: 20,
  };
  const fleet = [subnetGroupGrant('private', ['shop']), app('shop/cart', { rds: { resources: [database] } })];
  const { request, response } = converge(fleet, { reader: true }).lastCall('shop/cart');
  const answer = await client.run(request);
  expect(answer.desired!.composite!.resource!.status.managedResources).toEqual(
    response.composite!.status.managedResources,
  );
  expect(Object.keys(answer.desired!.resources).sort()).toEqual(Object.keys(response.desired).sort());
  const password = async () => (await client.run(request)).desired!.resources.secret!.resource!.data.RDS_MAIN_PASSWORD;
  await expect.poll(password, PATIENCE).toBe(btoa('from-the-reader'));

  const SERVING = Buffer.from([8, 1]);
  expect(await client.send(Buffer.alloc(0), '/grpc.health.v1.Health/Check')).toEqual(SERVING);
  for (const { httpGet } of [container.readinessProbe, container.livenessProbe]) {
    expect((await fetch(`http://${healthAddress}${httpGet.path}`)).status).toBe(200);
  }
  expect((await fetch(`http://${metricsAddress}/metrics`)).status).toBe(200);
});

it('ships the licences of what it holds, and none is copyleft', () => {
  const isCopyleft = (file: string) => /AGPL|Affero|cloud-copilot/.test(readFileSync(join(bundle, file), 'utf8'));
  const notices = readFileSync(join(bundle, 'THIRD_PARTY_NOTICES'), 'utf8');
  expect(notices).toMatch(/^==== @grpc\/grpc-js \S+ \(Apache-2.0\)$/m);
  expect(readdirSync(bundle).filter(isCopyleft)).toEqual([]);
});

it('would refuse to bundle the IAM simulator', () => {
  expect(() => librariesIn(['node_modules/@cloud-copilot/iam-simulate/dist/esm/index.js'])).toThrow(
    /AGPL.*may not be shipped/,
  );
  expect(['MIT', '(Apache-2.0 AND BSD-3-Clause)', '(MIT AND GPL-3.0)', ''].map(isPermissive)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

it('installs no library with the command line but those in its bundle, whose licences the build checks', () => {
  const { packages } = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8'));
  expect(Object.keys(packages).filter((path) => !packages[path].dev)).toEqual(['']);
});
