import { describe, expect, it } from 'vitest';
import { managedName } from '../../function/crossplane/managed.ts';
import { environmentFor } from '../cli/aws-environment.ts';
import { ACCOUNT, fakeAws, REGION } from '../reader/fake-aws.ts';
import { API, APP_PATH, entry, fakeCluster, storedApp } from './fake-cluster.ts';
import { plugin } from './plugin.ts';

const ADOPT = 'cloudctl.io/adopt-from-uid';
const stalled = (reason) => ({ Stalled: ['True', reason, 'x'], Ready: ['False'] });
const refused = (annotations = {}) =>
  storedApp({
    metadata: { annotations },
    conditions: stalled('PreviousIncarnation'),
    recoverable: [
      { type: 'ConfigMap', name: 'cart-connection', ownerUid: 'old' },
      { type: 'sqs', name: 'orders', ownerUid: 'old' },
    ],
  });

/** The app is each of `states` in turn, and moves on when it is patched. */
async function clusterWith(...states) {
  const current = ({ method }) => (method === 'PATCH' && states.length > 1 ? states.shift() : states[0]);
  const list = () => ({ items: [states[0], storedApp({ metadata: { name: 'fine', uid: 'uid-2' } })] });
  const cluster = await fakeCluster({ [APP_PATH]: current, [`${API}/appdependencies`]: list, [SETTINGS]: 403 });
  const patches = () => cluster.requests.filter(({ method }) => method === 'PATCH').map(({ body }) => body.metadata);
  return { patches, run: (args, env?) => plugin(cluster.kubeconfig, `recover ${args}`, env) };
}
const SETTINGS = '/apis/apiextensions.crossplane.io/v1beta1/environmentconfigs/app-dependencies';

describe('recover', () => {
  it('adds the UID to those that the app names, and leaves other apps alone', async () => {
    const { run, patches } = await clusterWith(refused({ [ADOPT]: 'older' }), storedApp());
    const { code, stdout } = await run('-A --yes');
    expect([code, patches()]).toEqual([0, [{ uid: 'uid-1', annotations: { [ADOPT]: 'older,old' } }]]);
    expect(stdout).toMatch(/sqs +orders +old\n\nshop\/cart is Ready.\n$/);
  });

  it.each([
    ['cart --dry-run', 0, /ConfigMap +cart-connection +old/],
    ['cart', 2, /give --yes/],
    ['cart -A', 2, /not both/],
  ])('changes nothing for %s', async (args, code, text) => {
    const { run, patches } = await clusterWith(refused());
    const result = await run(args);
    expect([result.code, patches(), result.stdout + result.stderr]).toEqual([code, [], expect.stringMatching(text)]);
  });

  it('waits out an error of Crossplane that passes, and reports one that stays', async () => {
    const failing = storedApp({ conditions: { Synced: ['False', 'ReconcileError', 'the object has been modified'] } });
    const states = [refused(), refused(), failing, storedApp()];
    const cluster = await fakeCluster({ [APP_PATH]: () => states.shift(), [SETTINGS]: 403 });
    expect([(await plugin(cluster.kubeconfig, 'recover cart -y')).code, states]).toEqual([0, []]);

    expect(await (await clusterWith(refused(), failing)).run('cart -y --timeout 3s')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('not Ready: ReconcileError'),
    });
  });

  it('says when there is nothing to do, when the app is still not Ready, and when time runs out', async () => {
    expect(await (await clusterWith(storedApp())).run('cart')).toMatchObject({
      code: 0,
      stdout: 'Nothing to take back.\n',
    });
    const broken = await clusterWith(refused(), storedApp({ conditions: stalled('InvalidSpec') }));
    expect(await broken.run('cart -y')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('not Ready: InvalidSpec'),
    });
    const stuck = await clusterWith(refused(), refused({ [ADOPT]: 'old' }));
    expect(await stuck.run('cart -y --timeout 1s')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--timeout'),
    });
    expect(stuck.patches()).toHaveLength(1);
  });

  describe('for a stack and a security group that the function cannot find', () => {
    const ledger = [
      entry('cloudformation', 'clicks', { reason: 'NameTaken' }),
      entry('ec2-securitygroup', 'pod-network-identity', { reason: 'NameTaken' }),
    ];
    const lost = storedApp({ cluster: 'test', ledger, conditions: stalled('NameTaken') });
    const tagged = (service, path, key, more = {}) => ({
      ResourceARN: `arn:aws:${service}:${REGION}:${ACCOUNT}:${path}`,
      Tags: Object.entries({
        'cloudctl.io/owner': 'shop/cart',
        'cloudctl.io/owner-uid': 'old',
        'cloudctl.io/cluster': 'test',
        'crossplane-name': managedName(lost.metadata, key),
        ...more,
      }).map(([Key, Value]) => ({ Key, Value })),
    });

    it('finds their ids by tag, and not those of a nested stack or of another cluster', async () => {
      const group = 'ec2-securitygroup/pod-network-identity';
      const ResourceTagMappingList = [
        tagged('cloudformation', 'stack/shop-cart-clicks/0a1b', 'cloudformation/clicks'),
        tagged('cloudformation', 'stack/shop-cart-clicks-Inner/0c0d', 'cloudformation/clicks'),
        tagged('ec2', 'security-group/sg-01', group),
        tagged('ec2', 'security-group/sg-02', group, { 'cloudctl.io/cluster': 'elsewhere' }),
      ];
      const { connection } = await fakeAws({ GetResources: { json: { ResourceTagMappingList } } });
      const env = environmentFor(connection);
      const { run, patches } = await clusterWith(lost, storedApp());
      expect(await run(`cart -y --account ${ACCOUNT} --region ${REGION}`, env)).toMatchObject({ code: 0 });
      expect(patches().map(({ annotations }) => annotations)).toEqual([
        { [ADOPT]: 'old', 'cloudctl.io/external-ids': `cloudformation/clicks=0a1b,${group}=sg-01` },
      ]);
    });

    it('asks a tenant for the account and the region', async () => {
      const { connection, calls } = await fakeAws({});
      const { run } = await clusterWith(lost);
      expect(await run('cart -y', environmentFor(connection))).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('--account and --region'),
      });
      expect(calls).toEqual([]);
    });
  });
});

describe('status, when Crossplane itself is stuck,', () => {
  const remedyFor = async (app) => {
    const { kubeconfig } = await fakeCluster({ [APP_PATH]: app, [`${API}/xappdependencies/cart-x`]: 403 });
    const { phase, problems } = JSON.parse((await plugin(kubeconfig, 'status cart -o json')).stdout);
    return `${phase}: ${problems[0].message} ${problems[0].remedy}`;
  };

  it.each([
    ['ReconcileError', 'queues "a" is forbidden: exceeded quota: q', /^Failing.*ResourceQuota/],
    ['ReconcileError', 'etcdserver: request is too large', /Split the app/],
    ['ReconcileError', 'admission webhook "a" denied the request', /exempts/],
    ['ReconcileError', 'cannot run Composition pipeline step: Unavailable', /get functions/],
    ['ReconcilePaused', '', /^Failing.*force-reconcile/],
  ])('has a remedy for %s: %s', async (reason, message, remedy) => {
    expect(await remedyFor(storedApp({ conditions: { Synced: ['False', reason, message] } }))).toMatch(remedy);
  });

  it('does not call a claim Ready whose composite is failing', async () => {
    const claim = storedApp({
      spec: { resourceRef: { name: 'cart-x' } },
      conditions: { Stalled: ['Unknown', 'FatalError'] },
    });
    expect(await remedyFor(claim)).toMatch(/^Failing.*describe xappdependencies cart-x/);
  });
});
