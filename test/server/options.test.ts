import { expect, test } from 'vitest';
import { FLAGS, resolveOptions } from '../../function/server/options.ts';

test("a pod's environment alone gives Crossplane's port with TLS, and opens nothing else", () => {
  expect(resolveOptions({}, { TLS_SERVER_CERTS_DIR: '/tls/server' })).toEqual({
    address: { host: '', port: 9443 },
    certsDir: '/tls/server',
    maxTtlSeconds: 300,
    maxRequestBytes: 32 * 2 ** 20,
    drainSeconds: 25,
    metricsAddress: undefined,
    healthAddress: undefined,
    awsReads: false,
    tracing: false,
    debug: false,
  });
});

const SAMPLES = { 'HOST:PORT': '[::1]:7', DIR: '/other', DURATION: '1h1.5m', MiB: '3' };

test.each(Object.entries<any>(FLAGS))('%s means the same as a flag and as a variable', (name, { env, value }) => {
  const pod = { TLS_SERVER_CERTS_DIR: '/tls/server' };
  const byFlag = resolveOptions({ [name]: SAMPLES[value] ?? true }, pod);
  expect(resolveOptions({}, { ...pod, [env]: SAMPLES[value] ?? 'true' })).toEqual(byFlag);
  expect(byFlag).not.toEqual(resolveOptions({}, pod));
});

test('a flag wins over its variable, "false" is false, and an empty variable is unset', () => {
  const environment = { APPDEPS_TTL: '10s', APPDEPS_AWS_READS: 'False', APPDEPS_ADDRESS: '' };
  expect(resolveOptions({ insecure: true, ttl: '1h1.5m' }, environment)).toMatchObject({
    maxTtlSeconds: 3690,
    awsReads: false,
    address: { port: 9443 },
  });
});

test.each([
  [{ ttl: '60' }, {}, '--ttl is "60". Give a duration'],
  [{ ttl: '0s' }, {}, '--ttl'],
  [{ ttl: '-5m' }, {}, '--ttl'],
  [{ address: '9443' }, {}, '--address is "9443". Give HOST:PORT'],
  [{ address: 'localhost:70000' }, {}, '--address'],
  [{ maxRecvMessageSize: '4Mi' }, {}, '--max-recv-message-size'],
  [{}, { APPDEPS_AWS_READS: 'yes please' }, 'APPDEPS_AWS_READS is "yes please". Give true or false.'],
  [{ insecure: false, tlsServerCertsDir: '' }, {}, '--tls-server-certs-dir is ""'],
])('%j with %j is refused by name', (flags, environment, message) => {
  expect(() => resolveOptions({ insecure: true, ...flags }, environment)).toThrow(
    expect.objectContaining({ exitCode: 2, message: expect.stringContaining(message) }),
  );
});
