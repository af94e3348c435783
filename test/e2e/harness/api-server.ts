// etcd, kube-apiserver with RBAC, and the controllers that collect garbage and aggregate roles, all on loopback.

import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { freePort } from '../../support/ports.ts';
import { type Needs, tool } from '../../support/tools.ts';
import { Kube } from './kube.ts';
import { launch, type Program } from './processes.ts';

export const CONTROL_PLANE: Needs = {
  programs: ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl', 'crossplane-core'],
  folders: ['APPDEPS_CRDS_DIR'],
};

const SERVICE_ACCOUNTS = ['system:serviceaccounts', 'system:serviceaccounts:crossplane-system'];

/** The names are those of a real install, so that RBAC and the admission policies judge them the same way. */
export const IDENTITIES = {
  admin: { user: 'admin', groups: ['system:masters', 'appdeps:admins'] },
  controllers: { user: 'system:kube-controller-manager', groups: ['system:masters'] },
  crossplane: { user: 'system:serviceaccount:crossplane-system:crossplane', groups: SERVICE_ACCOUNTS },
  provider: { user: 'system:serviceaccount:crossplane-system:provider-aws', groups: SERVICE_ACCOUNTS },
};
type Identity = keyof typeof IDENTITIES;

export interface Plane {
  /** The admin's client. */
  readonly kube: Kube;
  readonly kubeconfig: string;
  readonly dir: string;
  login(identity: Identity): Kube;
  /** Starts a program that ends with the plane. */
  launch(name: string, command: string[], env?: Record<string, string>): Program;
  onStop(action: () => unknown): void;
  stop(): Promise<void>;
}

export function flags(values: Record<string, string | number | boolean>): string[] {
  return Object.entries(values).map(([name, value]) => `--${name}=${value}`);
}

function writeCredentials(dir: string): Record<Identity, string> {
  const tokens = Object.fromEntries(Object.keys(IDENTITIES).map((name) => [name, randomUUID()]));
  const rows = Object.entries(IDENTITIES).map(
    ([name, { user, groups }]) => `${tokens[name]},${user},${name},"${groups}"`,
  );
  writeFileSync(join(dir, 'tokens.csv'), `${rows.join('\n')}\n`);
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(join(dir, 'service-accounts.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
  return tokens as Record<Identity, string>;
}

function keepLogs(dir: string): void {
  const folder = process.env.APPDEPS_E2E_LOGS;
  if (!folder) return;
  cpSync(dir, join(folder, basename(dir)), {
    recursive: true,
    filter: (path) => path === dir || path.endsWith('.log'),
  });
}

export async function startApiServer(): Promise<Plane> {
  const dir = mkdtempSync(join(tmpdir(), 'appdeps-e2e-'));
  const cleanups: (() => unknown)[] = [];
  const start: Plane['launch'] = (name, command, env) => {
    const program = launch(name, dir, command, env);
    cleanups.push(program.kill);
    return program;
  };
  const tidy = () => {
    process.off('exit', tidy);
    if (existsSync(dir)) keepLogs(dir);
    rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  };
  process.on('exit', tidy);
  const stop = async () => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
    tidy();
  };

  try {
    const tokens = writeCredentials(dir);
    const etcdUrl = `http://127.0.0.1:${await freePort()}`;
    const peerUrl = `http://127.0.0.1:${await freePort()}`;
    const etcd = start('etcd', [
      tool('etcd'),
      ...flags({
        'data-dir': join(dir, 'etcd'),
        'listen-client-urls': etcdUrl,
        'advertise-client-urls': etcdUrl,
        'listen-peer-urls': peerUrl,
        'initial-advertise-peer-urls': peerUrl,
        'initial-cluster': `default=${peerUrl}`,
        'unsafe-no-fsync': true,
      }),
    ]);
    await etcd.until('etcd', async () => (await fetch(`${etcdUrl}/health`)).ok);

    const port = await freePort();
    const apiServer = start('kube-apiserver', [
      tool('kube-apiserver'),
      ...flags({
        'etcd-servers': etcdUrl,
        'bind-address': '127.0.0.1',
        'advertise-address': '127.0.0.1',
        'endpoint-reconciler-type': 'none',
        'secure-port': port,
        'cert-dir': join(dir, 'certs'),
        'token-auth-file': join(dir, 'tokens.csv'),
        'authorization-mode': 'RBAC',
        'service-account-issuer': 'https://kubernetes.default.svc',
        'service-account-key-file': join(dir, 'service-accounts.key'),
        'service-account-signing-key-file': join(dir, 'service-accounts.key'),
        'service-cluster-ip-range': '10.96.0.0/24',
        // Queueing and shedding requests would only add flakiness on a machine that is short of processors.
        'enable-priority-and-fairness': false,
        'max-requests-inflight': 0,
        'max-mutating-requests-inflight': 0,
      }),
    ]);
    const login = (identity: Identity) => {
      const ca = readFileSync(join(dir, 'certs', 'apiserver.crt'), 'utf8');
      return new Kube({ server: `https://127.0.0.1:${port}`, ca, token: tokens[identity], dir });
    };
    await apiServer.until('the API server', () => login('admin').request('GET', '/readyz'));

    start('kube-controller-manager', [
      tool('kube-controller-manager'),
      ...flags({
        kubeconfig: login('controllers').writeKubeconfig(),
        controllers: 'garbagecollector,namespace,clusterrole-aggregation',
        'leader-elect': false,
        'secure-port': 0,
        'kube-api-qps': 200,
        'kube-api-burst': 400,
      }),
    ]);

    const kube = login('admin');
    const onStop = (action: () => unknown) => void cleanups.push(action);
    return { kube, kubeconfig: kube.writeKubeconfig(), dir, login, launch: start, onStop, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
