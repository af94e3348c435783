import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { API, APP_PATH, entry, fakeCluster, scratchFolder, storedApp, writeKubeconfig } from './fake-cluster.ts';
import { plugin } from './plugin.ts';

const oneLine = (pattern: string) => expect.stringMatching(new RegExp(`^error: [^\\n]*${pattern}[^\\n]*\\n$`));
const COMMANDS = ['status cart', 'resources cart', 'retained', 'delete cart -y', 'orphans', 'version --server'];

describe.each(COMMANDS)('%s fails in one line', (command) => {
  it('with no kubeconfig', async () => {
    const result = await plugin(join(scratchFolder(), 'absent'), command);
    expect(result).toEqual({ code: 3, stdout: '', stderr: oneLine('no cluster is configured') });
  });

  it('with a cluster that is down', async () => {
    const { kubeconfig, close } = await fakeCluster({});
    close();
    expect(await plugin(kubeconfig, command)).toEqual({ code: 3, stdout: '', stderr: oneLine('ECONNREFUSED') });
  });

  it('with a cluster that lacks the API', async () => {
    const { kubeconfig } = await fakeCluster({ [API]: 404 });
    expect(await plugin(kubeconfig, command)).toEqual({ code: 3, stdout: '', stderr: oneLine('install it') });
  });
});

it.each([
  ['expired credentials', 401, 'status cart', 3, 'log in again'],
  ['a server error', 500, 'status cart', 3, 'answered 500'],
  ['an answer that is no app', 'a login page', 'status cart', 3, 'cannot read the answer'],
  ['a server that hangs', null, 'status cart --request-timeout 50ms', 3, 'did not answer within 50ms'],
  ['a bad duration', {}, 'status cart --request-timeout soon', 2, 'not a duration'],
  ['an unknown context', {}, 'status cart --context prod', 2, 'no context "prod"'],
  ['a name with its namespace', {}, 'status shop/cart', 2, 'the namespace with -n'],
  ['a path as the namespace', {}, 'status cart -n ../..', 2, 'not a valid namespace'],
  ['an empty namespace, as from an unset variable', {}, 'delete cart -y --namespace=', 2, 'not a valid namespace'],
  ['an empty context, as from an unset variable', {}, 'delete cart -y --context=', 2, 'no context ""'],
  ['a misspelt filter', {}, 'resources cart --state Retaned', 2, 'did you mean Retained'],
])('explains %s', async (_, answer, command, code, words) => {
  const { kubeconfig } = await fakeCluster({ [APP_PATH]: answer });
  expect(await plugin(kubeconfig, command)).toEqual({ code, stdout: '', stderr: oneLine(words) });
});

it('never quotes a broken kubeconfig, which holds credentials', async () => {
  const path = join(scratchFolder(), 'config');
  writeFileSync(path, 'users:\n- user: {token: s3cret\n');
  const { code, stderr } = await plugin(path, 'status cart');
  expect({ code, stderr }).toEqual({ code: 3, stderr: oneLine('bad YAML at line') });
  expect(stderr).not.toContain('s3cret');
});

it('lets the first of several kubeconfigs win, as kubectl does', async () => {
  const [first, second] = [await fakeCluster({ [APP_PATH]: storedApp() }), await fakeCluster({})];
  const files = ['/absent', first.kubeconfig, second.kubeconfig, writeKubeconfig(second.url, {}, 'other')].join(
    delimiter,
  );
  expect((await plugin(files, 'status cart')).code).toBe(0);
  expect(second.requests).toEqual([]);
  expect((await plugin(files, 'status cart --context other')).stderr).toContain('no app cart in namespace shop');
});

describe('a credential plugin, as EKS uses', () => {
  async function withPlugin(script: string) {
    const cluster = await fakeCluster({ [APP_PATH]: storedApp(), '/api/v1/namespaces/shop/events': { items: [] } });
    const exec = {
      apiVersion: 'client.authentication.k8s.io/v1',
      command: './login',
      env: [{ name: 'T', value: 'tok' }],
    };
    const kubeconfig = writeKubeconfig(cluster.url, { exec });
    writeFileSync(join(dirname(kubeconfig), 'login'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return { ...cluster, kubeconfig };
  }

  it('runs once, from beside the kubeconfig, and its token is sent', async () => {
    const { kubeconfig, requests } = await withPlugin(`echo "$KUBERNETES_EXEC_INFO" >> "$0.log"
      echo '{"status": {"token": "'$T'", "expirationTimestamp": "2999-01-01T00:00:00Z"}}'`);
    expect((await plugin(kubeconfig, 'status cart --events')).code).toBe(0);
    expect(requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer tok', 'Bearer tok']);
    const onlyRun = JSON.parse(readFileSync(join(dirname(kubeconfig), 'login.log'), 'utf8'));
    expect(onlyRun.apiVersion).toBe('client.authentication.k8s.io/v1');
  });

  it('has its own complaint shown', async () => {
    const { kubeconfig } = await withPlugin('printf "Token has expired\\nand refresh failed\\n" >&2; exit 255');
    const stderr = oneLine('Token has expired and refresh failed');
    expect(await plugin(kubeconfig, 'status cart')).toEqual({ code: 3, stdout: '', stderr });
  });

  it('never has its output quoted', async () => {
    const { kubeconfig } = await withPlugin('echo s3cret');
    const { code, stderr } = await plugin(kubeconfig, 'status cart');
    expect({ code, stderr }).toEqual({ code: 3, stderr: oneLine('did not print JSON') });
    expect(stderr).not.toContain('s3cret');
  });
});

it('follows pages, and waits when it is throttled', async () => {
  const page = (name: string) => [storedApp({ metadata: { name }, ledger: [entry('s3', 'files')] })];
  const answers = [{ items: page('a'), metadata: { continue: 'next' } }, 429, { items: page('b') }];
  const { kubeconfig, requests } = await fakeCluster({ [`${API}/appdependencies`]: () => answers.shift() });
  const { stdout } = await plugin(kubeconfig, 'retained -A -o json');
  expect(JSON.parse(stdout).resources.map(({ cr }) => cr)).toEqual(['a', 'b']);
  expect(requests.map(({ url }) => url.searchParams.get('continue'))).toEqual([null, 'next', 'next']);
});

it('prints its version with no cluster', async () => {
  const { code, stdout } = await plugin(join(scratchFolder(), 'absent'), 'version -o json');
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toEqual({
    schemaVersion: 'appdeps.cloudctl.io/v1',
    kind: 'Version',
    client: expect.stringMatching(/^v\d+\.\d+\.\d+/),
    apiVersion: 'deps.cloudctl.io/v1alpha1',
  });
});
