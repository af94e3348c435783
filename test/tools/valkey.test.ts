// A real client reaches a real server with nothing but the URL that the function publishes.

import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { tokenSecret, tokensOf } from '../conformance/fixtures/elasticache.ts';
import { launch } from '../e2e/harness/processes.ts';
import { newAuthority, writeIdentity } from '../server/pki.ts';
import { dataOf, OWNER, owning, start } from '../services/scenes.ts';
import { freePort } from '../support/ports.ts';
import { lacks, tool } from '../support/tools.ts';

it.skipIf(lacks('a real cache', { programs: ['valkey-server', 'valkey-cli'] })).each([
  ['the provider generated', []],
  ['has every special character that AWS allows', [tokenSecret(OWNER, 'it', 'a!&#$^<>-token-of-a-person')]],
])('the URL of a cache opens a TLS connection, with a token that %s', async (_, objects) => {
  const world = start()
    .apply(...objects, owning('elasticache')())
    .settle();
  const [{ arn }] = world.cloud.all('ReplicationGroup');
  const port = await freePort();
  world.cloud.change(arn, { attributes: { primaryEndpointAddress: 'localhost', port } });
  const url = dataOf(world.converge(), 'shop/cart-elasticache-credentials')!.ELASTICACHE_IT_URL;

  const dir = writeIdentity(mkdtempSync(join(tmpdir(), 'valkey-')), await (await newAuthority()).issue());
  const options = {
    ...{ bind: '127.0.0.1', port: 0, 'tls-port': port, 'tls-auth-clients': 'no', dir },
    ...{
      'tls-cert-file': join(dir, 'tls.crt'),
      'tls-key-file': join(dir, 'tls.key'),
      requirepass: tokensOf(world, arn)[0],
    },
  };
  const server = launch('valkey', dir, [
    tool('valkey-server'),
    ...Object.entries(options).flatMap(([name, value]) => [`--${name}`, `${value}`]),
  ]);
  onTestFinished(() => server.kill().then(() => rmSync(dir, { recursive: true })));

  // The test's authority stands in for Amazon's, which every system trusts.
  const send = async (to, ...command) =>
    (
      await promisify(execFile)(tool('valkey-cli'), ['-u', to, ...command], {
        env: { SSL_CERT_FILE: join(dir, 'ca.crt') },
      })
    ).stdout.trim();
  await server.until('the cache', () => send(url, 'PING'));
  expect([await send(url, 'SET', 'cart', '3'), await send(url, 'GET', 'cart')]).toEqual(['OK', '3']);
  expect(await send(url.replace(/default:.*@/, ''), 'GET', 'cart')).toContain('NOAUTH');
  await expect(send(url.replace('rediss:', 'redis:'), 'GET', 'cart')).rejects.toThrow();
});
