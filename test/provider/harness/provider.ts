// The processes of the test provider, tools/provider. One serves the whole cluster, but for the fragile namespaces.
// Each of those gets a process of its own when it is made, so that a story can kill it and disturb no other.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Flavour } from '../../../function/crossplane/kinds.ts';
import { flags, type Plane } from '../../e2e/harness/api-server.ts';
import type { Program } from '../../e2e/harness/processes.ts';
import type { MotoClient } from '../../support/moto.ts';
import { freePort } from '../../support/ports.ts';
import { tool } from '../../support/tools.ts';
import { FRAGILE_PREFIX, PROVIDER_CONFIGS, providerRoleArn } from './settings.ts';

/** A call of a controller to Terraform. A write is recorded as it starts, and again as it ends. */
export interface ProviderCall {
  readonly at: string;
  readonly operation: 'observe' | 'create' | 'update' | 'delete';
  readonly outcome: 'present' | 'absent' | 'started' | 'succeeded' | 'failed';
  readonly error?: string;
  /** What an update changes, by Terraform's flat keys, such as `tags.team`. */
  readonly changes?: Readonly<Record<string, { from: string; to: string }>>;
  /** Of the managed resource, as its reconcile began. A cluster-scoped one has the namespace of its claim. */
  readonly group: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  readonly generation: number;
  readonly externalName: string;
}

export type Providers = Awaited<ReturnType<typeof startProviders>>;

const SHARED = `!${FRAGILE_PREFIX}*`;

export function providerConfigKind(flavour: Flavour) {
  return flavour === 'namespaced'
    ? { apiVersion: 'aws.m.upbound.io/v1beta1', kind: 'ClusterProviderConfig' }
    : { apiVersion: 'aws.upbound.io/v1beta1', kind: 'ProviderConfig' };
}

export function providerConfigSpec(roleARN: string) {
  return { credentials: { source: 'IRSA' }, assumeRoleChain: [{ roleARN }] };
}

export async function startProviders(plane: Plane, flavour: Flavour, moto: MotoClient) {
  for (const [name, account] of Object.entries(PROVIDER_CONFIGS)) {
    const spec = providerConfigSpec(providerRoleArn(account));
    await plane.kube.apply({ ...providerConfigKind(flavour), metadata: { name }, spec });
  }

  const journalFile = join(plane.dir, 'provider-journal.log');
  const env = { KUBECONFIG: plane.login('provider').writeKubeconfig(), TMPDIR: plane.dir };
  const logFiles = new Set<string>();
  /** By the namespaces that each serves. One that was killed is undefined. */
  const processes = new Map<string, Promise<{ program: Program; url: string }> | undefined>();

  async function launch(namespaces: string) {
    const address = `127.0.0.1:${await freePort()}`;
    const options = flags({
      plugin: tool('terraform-provider-aws'),
      endpoint: moto.endpoint,
      'access-key-id': moto.as('provider').credentials.accessKeyId,
      journal: journalFile,
      address,
      namespaces,
      'count-usages': namespaces === SHARED,
    });
    const name = namespaces === SHARED ? 'provider' : `provider-${namespaces}`;
    const program = plane.launch(name, [tool('test-provider'), ...options], env);
    logFiles.add(program.logFile);
    await program.until('the provider', async () => (await fetch(`http://${address}/readyz`)).ok);
    return { program, url: `http://${address}` };
  }

  async function start(namespaces: string): Promise<void> {
    if (!processes.get(namespaces)) processes.set(namespaces, launch(namespaces));
    await processes.get(namespaces);
  }

  function fragile(namespace: string): string {
    if (namespace?.startsWith(FRAGILE_PREFIX)) return namespace;
    throw new Error(`Name a ${FRAGILE_PREFIX}* namespace: other stories share the provider of ${namespace}.`);
  }

  await start(SHARED);
  const failures: string[] = [];
  const stopped = new AbortController();
  plane.onStop(() => stopped.abort());
  void plane.kube.watch({ apiVersion: 'v1', kind: 'Namespace' }, stopped.signal, (_, { metadata: { name } }) => {
    if (name.startsWith(FRAGILE_PREFIX) && !processes.has(name))
      start(name).catch((error) => failures.push(`${error}`));
  });

  return {
    start: (namespace: string) => start(fragile(namespace)),

    async kill(namespace: string): Promise<void> {
      const running = processes.get(fragile(namespace));
      processes.set(namespace, undefined);
      await (await running)?.program.kill();
    },

    async poll(uids: readonly string[]): Promise<number> {
      const counts = [...processes].map(async ([namespaces, running]) => {
        if (!running) return 0;
        try {
          const response = await fetch(`${(await running).url}/poll`, { method: 'POST', body: JSON.stringify(uids) });
          if (!response.ok) throw new Error(`The provider could not poll: ${await response.text()}`);
          return (await response.json()) as number;
        } catch (error) {
          // Another story has killed it meanwhile.
          if (processes.get(namespaces) !== running) return 0;
          throw error;
        }
      });
      return (await Promise.all(counts)).reduce((sum, count) => sum + count, 0);
    },

    journal(namespace: string): ProviderCall[] {
      // What follows the last line break is still being written.
      const lines = existsSync(journalFile) ? readFileSync(journalFile, 'utf8').split('\n').slice(0, -1) : [];
      return lines.filter((line) => line.includes(`"namespace":"${namespace}"`)).map((line) => JSON.parse(line));
    },

    /** Panics, and requests that the API server refused for want of a right or by one of our admission policies. */
    failures(): string[] {
      const lines = [...logFiles].flatMap((file) => readFileSync(file, 'utf8').split('\n'));
      const failed = lines.filter((line) => /panic|fatal error|forbidden: User|ValidatingAdmissionPolicy/.test(line));
      return [...failures, ...failed.map((line) => line.slice(0, 2000))];
    },
  };
}
