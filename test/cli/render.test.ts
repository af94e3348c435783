import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { CRDS, crdErrors } from '../support/crds.ts';
import { app, FLAVOURS, ref, settings } from '../support/fleet.ts';
import { lacks } from '../support/tools.ts';
import { appdeps, example, fleet, folder } from './run.ts';

const itemsOf = async (...args) => JSON.parse((await appdeps('render', ...args, '-o', 'json')).stdout).items;

describe('appdeps render', () => {
  it('summarises resources, access and the ConfigMap, and says that it used example settings', async () => {
    const { code, stdout, stderr } = await appdeps('render', example('checkout'));
    expect(code).toBe(0);
    expect(stderr).toMatch(/^note: no settings.*\n$/);
    expect(stdout).toMatch(/^checkout\/checkout-service: Ready\n/);
    expect(stdout).toMatch(/queue orders +checkout-checkout-service-orders-[0-9a-f]{12} +kept/);
    expect(stdout).toContain('queue orders: send, receive');
    expect(stdout).toMatch(/SQS_ORDERS_URL +https:/);
    expect(stdout).not.toContain('Problems');
  });

  it('exits with 1, and gives the place and the remedy of each problem', async () => {
    const lonely = fleet(app('shop/cart', { sqs: { consumes: [ref('shop/stock/levels')] } }), settings());
    const { code, stdout, stderr } = await appdeps('render', lonely);
    expect({ code, stderr }).toEqual({ code: 1, stderr: '' });
    expect(stdout).toMatch(/ProducerNotFoundYet at .*apps.yaml:9: spec.sqs.consumes\[shop\/stock\/levels\]/);
    expect(stdout).toContain('Remedy:');
    expect(await appdeps('render', lonely, '-o', 'json')).toMatchObject({
      code: 1,
      stderr: 'shop/cart is not Ready: ProducerNotFoundYet\n',
    });
  });

  it('gives file, line and field for bad input, and exits with 2', async () => {
    const { code, stdout, stderr } = await appdeps(
      'render',
      fleet(app('shop/cart', { sqs: { resources: [{ name: 'a', dql: true }] } })),
    );
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toMatch(/apps.yaml:10:\d+: spec.sqs.resources\[a\].dql: .*dlq/);
  });

  it.each(FLAVOURS)('prints the same objects as JSON and as YAML, %s', async (flavour) => {
    const args = [example('checkout'), '--flavour', flavour];
    const items = await itemsOf(...args);
    const { stdout } = await appdeps('render', ...args, '-o', 'yaml');
    expect(parseAllDocuments(stdout, { version: '1.1' }).map((document) => document.toJS())).toEqual(items);
    expect(items[0]).toMatchObject({ kind: 'AppDependencies', status: { phase: 'Ready' } });
    const group = flavour === 'claim' ? 'kms.aws.upbound.io' : 'kms.aws.m.upbound.io';
    expect(items.find(({ kind }) => kind === 'Key')).toMatchObject({
      apiVersion: `${group}/v1beta1`,
      status: { atProvider: { keyId: expect.stringMatching(/^simulated-/) } },
    });
  });

  it('prints the same bytes whatever the order of the inputs', async () => {
    const paths = ['sharing', 'subscriptions', 'database'].map(example);
    const forwards = await appdeps('render', ...paths, '-o', 'json');
    expect(forwards.code).toBe(0);
    expect(await appdeps('render', ...paths.reverse(), '-o', 'json')).toEqual(forwards);
    expect(forwards.stdout).not.toContain('password-');
  });

  it('puts an app with no namespace into that of -n, and renders a paused one', async () => {
    const manifest = { ...app('x/cart'), metadata: { name: 'cart', annotations: { 'crossplane.io/paused': 'true' } } };
    expect((await appdeps('render', fleet(manifest), '-n', 'shop')).stdout).toMatch(/^shop\/cart: Ready/);
  });

  it('shows progress on stderr for a large fleet', async () => {
    const apps = Array.from({ length: 50 }, (_, index) => app(`shop/app-${index}`));
    const { stdout, stderr } = await appdeps('render', folder({ 'all.yaml': [settings(), ...apps] }));
    expect(stderr).toMatch(/^Converging: \d+ of 50 apps Ready/);
    expect(stdout).toMatch(/50 of 50 apps Ready.\n$/);
  });
});

describe.skipIf(lacks("rendered objects against the provider's CRDs", CRDS))(
  'what the model of the provider writes',
  () => {
    it("is valid under the provider's CRDs, status included", async () => {
      const names = ['sharing', 'subscriptions', 'database', 'tables', 'lifecycle', 'bucket-events', 'cloudformation'];
      const items = await itemsOf(...names.map(example));
      expect(new Set(items.map(({ kind }) => kind)).size).toBeGreaterThan(25);
      expect(items.flatMap(crdErrors)).toEqual([]);
    });
  },
);
