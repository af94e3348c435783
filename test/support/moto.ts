// Starts moto, an imitation of AWS's APIs, on a free loopback port. tools/moto adds mends, a journal and faults.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { tool } from './tools.ts';

const LAUNCHER = fileURLToPath(new URL('../../tools/moto/serve.py', import.meta.url));

/** Whose request it is. Each signs with its own name as its access key. */
export type Caller = 'provider' | 'reader' | 'test';

/** A resource that a call names, as it was just before the call. */
export interface CalledResource {
  /** With `*` for an id that AWS has yet to choose. A role that does not exist has no path. */
  readonly arn: string;
  readonly exists: boolean;
  readonly tags: Readonly<Record<string, string>>;
  /** The policy of a queue, topic, table, bucket or key, as JSON. */
  readonly policy?: string;
  /** Of a role. */
  readonly permissionsBoundary?: string;
  /** Of a bucket, whose ARN does not tell. */
  readonly accountId?: string;
}

export interface AwsCall {
  /** Its place in the journal, from 0. */
  readonly index: number;
  readonly at: string;
  /** The access key that signed the request or, for an assumed role, the one that assumed it. */
  readonly caller: Caller | (string & {});
  /** The ARN of that role. */
  readonly role?: string;
  readonly accountId: string;
  readonly region: string;
  /** As botocore names it: `sqs`, `s3`, `s3control`, `resourcegroupstaggingapi`. */
  readonly service: string;
  readonly operation: string;
  readonly write: boolean;
  /** As in the API's reference, whatever the protocol. */
  readonly params: Readonly<Record<string, any>>;
  readonly resources: readonly CalledResource[];
  /** The HTTP status, even if the answer is withheld. It is 0 while a ReceiveMessage waits. */
  readonly status: number;
  readonly fault?: Fault['effect'];
}

export interface Fault {
  /** A regular expression for the operation's whole name, such as `CreateStack` or `(Get|List).*`. */
  readonly operation: string;
  /** Text that must occur in the call's parameters or in the ARN of one of its resources. */
  readonly match?: string;
  /** Everybody by default. */
  readonly caller?: Caller;
  /** `hold` lets the call take effect, and withholds its answer until the fault is removed. */
  readonly effect: 'unavailable' | 'denied' | 'hold';
}

export interface MotoOptions {
  readonly region?: string;
  /** The account of every caller that has assumed no role. */
  readonly accountId?: string;
}

export type MotoClient = ReturnType<typeof connectMoto>;
export type Moto = Awaited<ReturnType<typeof startMoto>>;

const DEFAULTS = { region: 'us-east-1', accountId: '123456789012' };

/** For a moto that another process started, with the same options. */
export function connectMoto(endpoint: string, options: MotoOptions = {}) {
  const { region = DEFAULTS.region, accountId = DEFAULTS.accountId } = options;

  async function control<T>(method: string, path: string, body?: object): Promise<T> {
    const response = await fetch(`${endpoint}/_control/${path}`, { method, body: body && JSON.stringify(body) });
    if (!response.ok) throw new Error(`moto refused ${method} ${path}: ${await response.text()}`);
    return (await response.json()) as T;
  }

  function as(caller: Caller) {
    const credentials = { accessKeyId: caller, secretAccessKey: 'test' };
    return {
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
    };
  }

  return {
    endpoint,
    region,
    accountId,
    ...as('test'),
    /** The same settings for another caller, so that the journal tells its calls apart. */
    as,
    /** The calls whose index is `since` or more, and whose JSON contains the text `match`. */
    journal: (since = 0, match = '') =>
      control<AwsCall[]>('GET', `journal?since=${since}&match=${encodeURIComponent(match)}`),
    /** The index that the next call will get. */
    journalLength: () => control<number>('GET', 'journal/length'),
    /** Gives the id that removes it. Of two faults that match a call, the older applies. */
    addFault: (fault: Fault) => control<string>('POST', 'faults', fault),
    removeFault: (id: string) => control<void>('DELETE', `faults/${id}`),
    /** Applies the pending modifications of the DB instance with this identifier. */
    runMaintenanceWindow: (identifier: string) => control<void>('POST', `maintenance/${identifier}`),
  };
}

/** The Python that lies beside the program `moto_server`. It has the packages of tools/moto/requirements.txt. */
export const python = (): string => join(dirname(realpathSync(tool('moto_server'))), 'python');

export async function startMoto(options: MotoOptions = {}) {
  const server = spawn(python(), [LAUNCHER, '--account', options.accountId ?? DEFAULTS.accountId], {
    env: { PATH: process.env.PATH, AWS_EC2_METADATA_DISABLED: 'true' },
  });
  let log = '';
  server.stderr.on('data', (chunk) => {
    log = (log + chunk).slice(-100_000);
  });

  const endpoint = await new Promise<string>((resolve, reject) => {
    server.once('error', reject);
    server.once('close', () => reject(new Error(`moto ended before it listened:\n${log}`)));
    createInterface(server.stdout).once('line', resolve);
  });

  return {
    ...connectMoto(endpoint, options),
    /** The end of moto's error output, which has the traceback of each call that it answered with 500. */
    log: () => log,
    async stop() {
      if (server.exitCode !== null || server.signalCode !== null) return;
      server.kill('SIGKILL');
      await once(server, 'exit');
    },
  };
}
