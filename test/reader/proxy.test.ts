// Every server here is on loopback. Names resolve to it, and the proxy forwards to it whatever it is asked for.

import { createHash } from 'node:crypto';
import dns from 'node:dns';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { type AddressInfo, connect, type Server, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { ProxyAgent } from 'proxy-agent';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { listTaggedResources } from '../../function/aws/reader/orphans.ts';
import { proxyFor } from '../../function/aws/reader/proxy.ts';
import { openSession } from '../../function/aws/reader/session.ts';
import { type AwsReaderOptions, createAwsReader } from '../../function/server/aws-reader.ts';
import { newAuthority } from '../server/pki.ts';
import { ACCOUNT, fakeAws, QUERIES, REGION, secretValue } from './fake-aws.ts';

const HOST = 'api.aws.test';
const ROLE = `arn:aws:iam::${ACCOUNT}:role/reader`;
const EXPIRATION = '2999-01-01T00:00:00Z';
const KNOWN = { state: 'known' };
const ASSUMED = {
  xml: `<Credentials><AccessKeyId>ASSUMED</AccessKeyId><SecretAccessKey>test</SecretAccessKey>
    <SessionToken>test</SessionToken><Expiration>${EXPIRATION}</Expiration></Credentials>`,
};
const identity = await (await newAuthority()).issue();

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

function stubEnv(variables: Record<string, string | undefined>): void {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

async function listen(server: Server): Promise<number> {
  const sockets: Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return (server.address() as AddressInfo).port;
}

function forward(socket: Socket, port: number): void {
  const upstream = connect(port, '127.0.0.1').on('error', () => socket.destroy());
  socket.on('error', () => upstream.destroy());
  socket.pipe(upstream).pipe(socket);
}

/** Fake AWS, with and without TLS, and a proxy that HTTPS_PROXY and HTTP_PROXY name. */
async function network() {
  const home = mkdtempSync(join(tmpdir(), 'appdeps-proxy-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const aws = await fakeAws({
    GetSecretValue: secretValue('s3cret'),
    GetResources: { json: { ResourceTagMappingList: [] } },
    AssumeRole: ASSUMED,
    AssumeRoleWithWebIdentity: ASSUMED,
  });
  const plainPort = Number(new URL(aws.connection.endpoint).port);
  const tlsPort = await listen(createTlsServer(identity, (socket) => forward(socket, plainPort)));

  const proxied: string[] = [];
  const proxy = createServer((incoming, response) => {
    const { method, url = '', headers } = incoming;
    proxied.push(`${method} ${url}`);
    const upstream = request({ host: '127.0.0.1', port: plainPort, method, headers }, (answer) =>
      answer.pipe(response),
    );
    incoming.pipe(upstream);
  }).on('connect', ({ url }, socket: Socket) => {
    proxied.push(`CONNECT ${url}`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    forward(socket, tlsPort);
  });
  const address = `127.0.0.1:${await listen(proxy)}`;

  const direct: string[] = [];
  const { lookup } = dns;
  vi.spyOn(dns, 'lookup').mockImplementation(((name: string, options: any, done: any) => {
    if (name !== '127.0.0.1') direct.push(name);
    lookup('127.0.0.1', options, done);
  }) as any);

  for (const name of Object.keys(process.env)) if (/_proxy$|^AWS_(?!SDK_JS)/i.test(name)) vi.stubEnv(name, undefined);
  const endpoint = `https://${HOST}:${tlsPort}`;
  stubEnv({
    HOME: home,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ENDPOINT_URL: endpoint,
    HTTPS_PROXY: `http://${address}`,
    HTTP_PROXY: `http://${address}`,
    // Node 20 cannot be given another authority once it runs.
    NODE_TLS_REJECT_UNAUTHORIZED: '0',
  });
  const connection = { ...aws.connection, endpoint, timeoutMs: 120_000 };
  const read = (options: AwsReaderOptions = {}, query = {}) =>
    createAwsReader({ ...connection, ...options }).credentials({ ...QUERIES.secret, ...query });
  return { aws, home, address, proxy, proxied, direct, connection, read, plainPort, tlsPort };
}

describe('HTTPS_PROXY', () => {
  it('carries the reads, and the calls that assume the reader role', async () => {
    const { aws, read, proxied, direct, tlsPort } = await network();
    expect(await read({}, { roleArn: ROLE })).toMatchObject(KNOWN);
    expect(aws.calls.map(({ operation }) => operation)).toEqual(['AssumeRole', 'GetCallerIdentity', 'GetSecretValue']);
    expect(new Set(proxied)).toEqual(new Set([`CONNECT ${HOST}:${tlsPort}`]));
    expect(direct).toEqual([]);
  });

  it('carries the search for orphans', async () => {
    const { connection, direct } = await network();
    expect(await listTaggedResources({ ...connection, region: REGION, accountId: ACCOUNT })).toEqual([]);
    expect(direct).toEqual([]);
  });

  it('carries the exchange of a web identity token, as with IRSA', async () => {
    const { aws, home, read, direct } = await network();
    writeFileSync(join(home, 'token'), 'test');
    stubEnv({ AWS_WEB_IDENTITY_TOKEN_FILE: join(home, 'token'), AWS_ROLE_ARN: ROLE });
    expect(await read({ credentials: undefined })).toMatchObject(KNOWN);
    expect(aws.callsTo('AssumeRoleWithWebIdentity')[0]!.input.RoleArn).toBe(ROLE);
    expect(direct).toEqual([]);
  });

  it('carries the exchange of an IAM Identity Center token', async () => {
    const { aws, home, read, direct } = await network();
    const startUrl = 'https://start.aws.test';
    const cache = join(home, '.aws/sso/cache');
    mkdirSync(cache, { recursive: true });
    writeFileSync(
      join(cache, `${createHash('sha1').update(startUrl).digest('hex')}.json`),
      JSON.stringify({ accessToken: 'test', expiresAt: EXPIRATION }),
    );
    writeFileSync(
      join(home, '.aws/config'),
      `[default]\nsso_start_url=${startUrl}\nsso_region=${REGION}\nsso_account_id=${ACCOUNT}\nsso_role_name=reader\n`,
    );
    const expiration = Date.parse(EXPIRATION);
    aws.script.GetRoleCredentials = {
      json: { roleCredentials: { accessKeyId: 'SSO', secretAccessKey: 'test', sessionToken: 'test', expiration } },
    };
    expect(await read({ credentials: undefined })).toMatchObject(KNOWN);
    expect(aws.callsTo('GetRoleCredentials')).toHaveLength(1);
    expect(direct).toEqual([]);
  });

  it('is not even considered for container credentials, as with EKS Pod Identity', async () => {
    const { aws, read, direct } = await network();
    const credentials = { AccessKeyId: 'POD', SecretAccessKey: 'test', Token: 'test', Expiration: EXPIRATION };
    const port = await listen(createServer((_, response) => response.end(JSON.stringify(credentials))));
    stubEnv({ AWS_CONTAINER_CREDENTIALS_FULL_URI: `http://127.0.0.1:${port}/v1/credentials` });
    // The real address is link-local. Loopback would be spared anyway, so the test looks at what reaches the agent.
    const considered = vi.spyOn(ProxyAgent.prototype, 'connect');
    expect(await read({ credentials: undefined })).toMatchObject(KNOWN);
    expect(aws.calls[0]!.headers.authorization).toContain('Credential=POD/');
    expect(new Set(considered.mock.calls.map(([{ host }]) => host))).toEqual(new Set([HOST]));
    expect(direct).toEqual([]);
  });

  it('means plain HTTP to the proxy when it has no scheme', async () => {
    const { address, read, direct } = await network();
    stubEnv({ HTTPS_PROXY: address });
    expect(await read()).toMatchObject(KNOWN);
    expect(direct).toEqual([]);
  });

  it("leaves the check of AWS's certificate on", async () => {
    const { aws, read, direct } = await network();
    stubEnv({ NODE_TLS_REJECT_UNAUTHORIZED: undefined });
    expect(await read()).toEqual({ state: 'unknown', why: expect.stringContaining('SELF_SIGNED_CERT_IN_CHAIN') });
    expect([aws.calls, direct]).toEqual([[], []]);
  });

  it.each([
    ['refuses', (socket: Socket) => socket.end('HTTP/1.1 407 Denied\r\nContent-Length: 0\r\n\r\n'), 120_000, /failed/],
    ['hangs', () => {}, 200, /TimeoutError/],
  ])('is not bypassed when the proxy %s', async (_, answer, timeoutMs, why) => {
    const { aws, proxy, connection } = await network();
    proxy.removeAllListeners('connect').on('connect', (_, socket: Socket) => answer(socket));
    // One attempt, so that no retry outlives the test.
    const session = openSession({ ...connection, region: REGION, timeoutMs, maxAttempts: 1 });
    await expect(session.account()).rejects.toThrow(why);
    expect(aws.calls).toEqual([]);
  });
});

it.each([
  [`https://${HOST}/`, true],
  [`https://${HOST}./`, true],
  ['https://127.aws.test/', true],
  ['https://127.1.2.3/', false],
  ['https://[::1]/', false],
])('has a proxy for %s: %s', async (url, isProxied) => {
  const { address } = await network();
  expect(proxyFor(url)).toBe(isProxied ? `http://${address}` : '');
});

it('sends every request to a plain HTTP endpoint through HTTP_PROXY', async () => {
  const { read, proxied, plainPort } = await network();
  const endpoint = `http://${HOST}:${plainPort}`;
  expect(await read({ endpoint }, { roleArn: ROLE })).toMatchObject(KNOWN);
  expect(proxied).toEqual(Array(3).fill(`POST ${endpoint}/`));
});

it.each([
  ['the host', HOST, true],
  ['its domain', 'aws.test', true],
  ['its domain with a leading dot, among others', '10.0.0.0/8, .svc, .aws.test', true],
  ['everything', '*', true],
  ['the end of a label', 'ws.test', false],
  ['the subdomains of the host', `.${HOST}`, false],
  ['another port', `${HOST}:1`, false],
])('with NO_PROXY naming %s (%s), going direct is %s', async (_, NO_PROXY, isDirect) => {
  const { read, proxied, direct } = await network();
  stubEnv({ NO_PROXY });
  expect(await read()).toMatchObject(KNOWN);
  expect([proxied.length === 0, direct.includes(HOST)]).toEqual([isDirect, isDirect]);
});

it.each(['127.0.0.1', 'localhost'])('never sends %s to the proxy', async (host) => {
  const { read, proxied, plainPort, tlsPort } = await network();
  expect(await read({ endpoint: `http://${host}:${plainPort}` })).toMatchObject(KNOWN);
  expect(await read({ endpoint: `https://${host}:${tlsPort}` })).toMatchObject(KNOWN);
  expect(proxied).toEqual([]);
});
