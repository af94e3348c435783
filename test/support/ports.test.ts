import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { freePort } from './ports.ts';

// Two processes that drew this many without regard to each other would share about a dozen.
const COUNT = 500;

test('a port that nothing listens on yet is given to no other process', async () => {
  const ours = await Promise.all(Array.from({ length: COUNT }, freePort));
  const script = `
    import { freePort } from '${new URL('./ports.ts', import.meta.url)}';
    console.log(JSON.stringify(await Promise.all(Array.from({ length: ${COUNT} }, freePort))));`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--import=tsx', '--input-type=module', '-e', script]);
  expect(new Set([...ours, ...JSON.parse(stdout)]).size).toBe(2 * COUNT);
});

test('a server can stop, and start again on its port', async () => {
  const port = await freePort();
  for (let start = 0; start < 2; start++) {
    const server = createServer().listen(port, '127.0.0.1');
    await once(server, 'listening');
    expect(server.address()).toMatchObject({ port });
    await once(server.close(), 'close');
  }
});
