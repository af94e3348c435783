// Loopback ports for programs that must be told theirs. One that can bind port 0 and report the result should do that.

import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { createServer } from 'node:net';

/**
 * Test files run in several processes, and a TCP port looks free to all of them until its program starts, and while
 * that is stopped. The UDP port of the same number serves as a lock, which the kernel frees when this process ends.
 */
function reserve(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const lock = createSocket('udp4').unref();
    lock.once('error', () => lock.close(() => resolve(false)));
    lock.bind(port, '127.0.0.1', () => resolve(true));
  });
}

function canListen(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().once('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}

/** From below the kernel's ephemeral range, so that no outgoing connection takes it before its owner binds it. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(12_000, 32_000);
    if ((await reserve(port)) && (await canListen(port))) return port;
  }
}
