// Starts moto, an imitation of AWS's APIs, on a free loopback port.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tool } from './tools.ts';

const DEFAULT_ACCOUNT = '123456789012';

export type Moto = Awaited<ReturnType<typeof startMoto>>;

/** Needs the program `moto_server`. Resources land in the account `accountId`. */
export async function startMoto({ region = 'us-east-1', accountId = DEFAULT_ACCOUNT } = {}) {
  // Naming an account pins every request to it, even those of a role in another.
  const MOTO_ACCOUNT_ID = accountId === DEFAULT_ACCOUNT ? undefined : accountId;
  const server = spawn(tool('moto_server'), ['-H', '127.0.0.1', '-p', '0'], {
    env: { PATH: process.env.PATH, MOTO_ACCOUNT_ID, AWS_EC2_METADATA_DISABLED: 'true' },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const kill = () => server.kill('SIGKILL');
  process.once('exit', kill);

  const endpoint = await new Promise<string>((resolve, reject) => {
    let log = '';
    server.once('error', reject);
    server.once('exit', () => reject(new Error(`moto_server ended before it listened:\n${log}`)));
    server.stderr.on('data', function watch(chunk) {
      log += chunk;
      const address = /Running on (http:\/\/127\.0\.0\.1:\d+)\s/.exec(log)?.[1];
      if (!address) return;
      // It logs every request, and would block on a full pipe.
      server.stderr.off('data', watch).resume();
      resolve(address);
    });
  });

  const credentials = { accessKeyId: 'test', secretAccessKey: 'test' };
  return {
    endpoint,
    region,
    accountId,
    credentials,
    /** For any SDK client. */
    clientConfig: { endpoint, region, credentials },
    /** For a child process. */
    env: {
      AWS_ENDPOINT_URL: endpoint,
      AWS_REGION: region,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    async stop() {
      process.off('exit', kill);
      if (server.exitCode !== null || server.signalCode !== null) return;
      kill();
      await once(server, 'exit');
    },
  };
}
