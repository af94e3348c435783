import { once } from 'node:events';
import { mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Severity } from '@crossplane-org/function-sdk-typescript';
import { status } from '@grpc/grpc-js';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect, requestBytes } from './client.ts';
import { launch, MAIN, PATIENCE, SCRIPTED } from './launch.ts';
import { newAuthority, writeIdentity } from './pki.ts';
import { app } from './scripted.ts';

function folder() {
  const path = mkdtempSync(join(tmpdir(), 'appdeps-server-'));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

function client(port, identity?) {
  const connection = connect(port, identity);
  onTestFinished(connection.close);
  return connection;
}

async function listener(handler?) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as any).port}`;
}

const REFUSED = { code: status.UNAVAILABLE };

test("the image's entry point serves the real function with no arguments", async () => {
  const identity = await (await newAuthority()).issue();
  const server = launch(MAIN, [], { TLS_SERVER_CERTS_DIR: writeIdentity(folder(), identity) });
  const composite = { kind: 'AppDependencies', metadata: { namespace: 'team', name: 'shop', uid: '1' }, spec: {} };
  const response = await client((await server.listening()).port, identity).run({ composite });
  expect(Object.values(response.requirements?.resources ?? {})).toContainEqual(
    expect.objectContaining({ kind: 'EnvironmentConfig', matchName: 'app-dependencies' }),
  );
  expect(response.desired?.resources).toEqual({});
});

describe('mutual TLS', () => {
  test('serves only a client that the CA in TLS_SERVER_CERTS_DIR has signed', async () => {
    const [ours, theirs] = [await newAuthority(), await newAuthority()];
    const server = launch(SCRIPTED, [], { TLS_SERVER_CERTS_DIR: writeIdentity(folder(), await ours.issue()) });
    const { port } = await server.listening();
    const good = await ours.issue();

    await expect(client(port, { ca: good.ca }).run(app()), 'no certificate').rejects.toMatchObject(REFUSED);
    const foreign = { ...(await theirs.issue()), ca: good.ca };
    await expect(client(port, foreign).run(app()), 'another CA').rejects.toMatchObject(REFUSED);
    await expect(client(port, await ours.issue(-1)).run(app()), 'expired').rejects.toMatchObject(REFUSED);
    await expect(client(port).run(app()), 'plaintext').rejects.toMatchObject(REFUSED);
    expect((await client(port, good).run(app())).desired?.resources).toHaveProperty('secret');
  });

  test('follows a rotation made as the kubelet makes it, and outlives a broken one', async () => {
    const [first, second] = [await newAuthority(), await newAuthority()];
    const mount = folder();
    const publish = (name, identity) => {
      writeIdentity(join(mount, name), identity);
      symlinkSync(name, join(mount, '..data_tmp'));
      renameSync(join(mount, '..data_tmp'), join(mount, '..data'));
    };
    publish('..1', await first.issue());
    for (const file of ['ca.crt', 'tls.crt', 'tls.key']) symlinkSync(join('..data', file), join(mount, file));
    const server = launch(SCRIPTED, ['--tls-server-certs-dir', mount]);
    const { port } = await server.listening();
    const open = client(port, await first.issue());
    await open.run(app());

    publish('..2', { ...(await second.issue()), key: (await second.issue()).key });
    expect((await server.logged('keeping the previous certificates')).problem).toContain('tls.key');
    await client(port, await first.issue()).run(app());

    const next = await second.issue();
    publish('..3', next);
    await server.logged('loaded new certificates');
    await client(port, await second.issue()).run(app());
    await open.run(app());
    await expect(client(port, { ...(await first.issue()), ca: next.ca }).run(app())).rejects.toMatchObject(REFUSED);
    const bare = client(port, { ca: next.ca });
    await expect(bare.run(app()), 'a certificate is still demanded').rejects.toMatchObject(REFUSED);
  });

  test('does not start without certificates, even with APPDEPS_INSECURE=false', async () => {
    const server = launch(SCRIPTED, [], { APPDEPS_INSECURE: 'false' });
    expect(await server.exited).toBe(2);
    expect(server.output.stderr).toMatch(/^error: No certificates.*--insecure/);
  });

  test('does not start with an empty ca.crt, which would trust the public roots', async () => {
    const certs = writeIdentity(folder(), await (await newAuthority()).issue());
    writeFileSync(join(certs, 'ca.crt'), '');
    const server = launch(SCRIPTED, ['--tls-server-certs-dir', certs]);
    expect(await server.exited).toBe(2);
    expect(server.output.stderr).toContain(join(certs, 'ca.crt'));
  });
});

test.each(['--address', '--metrics-address'])('exits 1 with one line when %s is taken', async (flag) => {
  const taken = await listener();
  const server = launch(SCRIPTED, ['--insecure', flag, taken]);
  expect(await server.exited).toBe(1);
  expect(server.output.stderr).toMatch(new RegExp(`^error: Cannot listen on ${taken}: .*EADDRINUSE.*\\n$`));
});

describe('SIGTERM', () => {
  async function busyServer(...args) {
    const server = launch(SCRIPTED, ['--insecure', '--aws-reads', '--health-address', '127.0.0.1:0', ...args]);
    const { port, health } = await server.listening();
    const call = client(port).run(app({ secretArn: 'slow' }));
    call.catch(() => {});
    await vi.waitFor(() => expect(server.output.stdout).toContain('reading'), PATIENCE);
    return { server, port, health, call };
  }

  test('finishes the call in flight, turns unready, takes no new call and exits 0', async () => {
    const { server, port, health, call } = await busyServer('--drain-timeout', '5m');
    expect((await fetch(`${health}/readyz`)).status).toBe(200);
    server.child.kill('SIGTERM');
    await server.logged('draining');
    server.child.kill('SIGTERM');

    expect((await fetch(`${health}/readyz`)).status).toBe(503);
    expect((await fetch(`${health}/healthz`)).status).toBe(200);
    await expect(client(port).run(app())).rejects.toMatchObject(REFUSED);
    server.child.stdin.write('go\n');
    expect((await call).desired?.resources.secret?.resource?.data.password).toBe('from-aws-hunter2');
    expect(await server.exited).toBe(0);
    expect(server.logs().at(-1).msg).toBe('stopped');
  });

  test('gives up on a call at the drain time-out', async () => {
    const { server, call } = await busyServer('--drain-timeout', '1s');
    server.child.kill('SIGTERM');
    expect(await server.exited).toBe(0);
    await expect(call).rejects.toHaveProperty('code');
    expect(server.logs().at(-1).msg).toContain('drain time-out');
  });
});

test('no secret reaches the log, the metrics, a trace or a result, and a trace joins its caller', async () => {
  const exported: Buffer[] = [];
  const collector = await listener((request, response) => {
    request.on('data', (chunk) => exported.push(chunk)).on('end', () => response.end());
  });
  const server = launch(
    SCRIPTED,
    ['--insecure', '--debug', '--aws-reads', '--tracing', '--metrics-address', '127.0.0.1:0'],
    {
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://${collector}`,
    },
  );
  const { port, metrics } = await server.listening();
  const crossplane = client(port);
  const required = { secret: [{ data: { password: 'hunter2' } }] };
  const rest = {
    context: { token: 'hunter2' },
    credentials: { aws: { credentialData: { data: { key: Buffer.from('hunter2') } } } },
  };
  const traceId = '0af7651916cd43dd8448eb211c80319c';

  const bytes = requestBytes({ ...app({ secretArn: 'db' }), required }, rest);
  await crossplane.send(bytes, undefined, { traceparent: `00-${traceId}-b7ad6b7169203331-01` });
  const failed = await crossplane.run({ ...app({ throw: true }), required }, rest);
  const refusal = await crossplane.send(bytes.subarray(0, -3)).catch((error) => error);
  const page = await (await fetch(`${metrics}/metrics`)).text();
  server.child.kill('SIGTERM');
  await server.exited;

  expect(failed.results).toMatchObject([{ severity: Severity.SEVERITY_FATAL, reason: 'InternalError' }]);
  const calls = server.logs().filter(({ msg }) => msg === 'call');
  expect(calls.map(({ outcome }) => outcome)).toEqual(['composed', 'error', 'refused']);
  expect(calls[1].fault.type).toBe('SyntaxError');
  expect(calls[1].fault.frames.join()).toContain('scripted.ts');
  const traces = Buffer.concat(exported);
  for (const part of ['FunctionRunnerService/RunFunction', 'compose', 'shop', Buffer.from(traceId, 'hex')]) {
    expect(traces.includes(part), String(part)).toBe(true);
  }
  const everything = [
    server.output.stderr,
    server.output.stdout,
    page,
    traces,
    JSON.stringify(failed),
    refusal.details,
  ];
  expect(everything.join()).not.toContain('hunter2');
});
