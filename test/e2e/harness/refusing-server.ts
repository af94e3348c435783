import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

export type RefusingServer = Awaited<ReturnType<typeof startRefusingServer>>;

/** A proxy or an endpoint for a program that should need none. It lets nothing through, and records what was asked. */
export async function startRefusingServer() {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url!);
    response.writeHead(403).end();
  }).on('connect', (request, socket) => {
    requests.push(request.url!);
    socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    requests,
    /** A Go program then sends here all that is not for loopback. */
    proxyEnv: { HTTPS_PROXY: url, HTTP_PROXY: url },
    stop: () => server.close().closeAllConnections(),
  };
}
