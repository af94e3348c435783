import { writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { app, FLAVOURS, ref, settings, share, subnetGroupGrant } from '../support/fleet.ts';
import { enterRepository } from './repository.ts';
import { appdeps, asYaml, fleet } from './run.ts';

const queues = (...resources) => app('shop/stock', { sqs: { resources } });
const consumer = (annotations?) => app('web/cart', { sqs: { consumes: [ref('shop/stock/levels')] } }, annotations);
const shared = (access) => queues({ name: 'levels', sharedWith: [share('web/cart', access)] });
const run = (from, to, ...flags) => appdeps('plan', '--from', fleet(...from), '--to', fleet(...to), ...flags);

async function plan(from, to, ...flags) {
  const { apps, findings } = JSON.parse((await run(from, to, '-o', 'json', ...flags)).stdout);
  return { findings, ...Object.fromEntries(apps.map((it) => [it.app, it])) };
}
const actions = ({ resources }) => resources.map(({ action, type, name }) => `${action} ${type}/${name}`);
const NONE = { widened: 0, deleted: 0, refused: 0 };

describe('appdeps plan', () => {
  it.each(FLAVOURS)(
    'lists what a new app creates, gains and is billed for, none of which widens, %s',
    async (flavour) => {
      const result = await plan([], [queues({ name: 'levels', encryption: { enabled: true } })], '--flavour', flavour);
      const stock = result['shop/stock'];
      expect(result.findings).toEqual(NONE);
      expect(actions(stock)).toEqual(['created kms/sqs#levels#key', 'created sqs/levels', 'created iam/role']);
      expect(stock.access.map(({ change, ability }) => `${change} ${ability}`)).toEqual([
        'gained encrypt, decrypt',
        'gained send, receive',
      ]);
      expect(stock.configMap).toEqual({
        added: ['SQS_LEVELS_ARN', 'SQS_LEVELS_NAME', 'SQS_LEVELS_URL'],
        changed: [],
        removed: [],
      });
      expect(stock.billable.map(({ type, charge }) => `${type} ${charge}`)).toEqual(['kms standing', 'sqs usage']);
    },
  );

  it('prints the lines that turn a rename into a move, and shows that as a move', async () => {
    const fields = { dlq: true, encryption: { enabled: true } };
    const old = (more = {}) => queues({ name: 'levels', ...fields, ...more });
    const renamed = (more = {}) => app('shop/depot', { sqs: { resources: [{ name: 'levels', ...fields, ...more }] } });
    const { stdout } = await run([old()], [renamed()]);
    const [moveTo, movedFrom] = ['moveTo', 'movedFrom'].map((name) =>
      parse(new RegExp(`${name}: .*`).exec(stdout)![0]),
    );
    const result = await plan([old()], [old(moveTo), renamed(movedFrom)]);
    expect(actions(result['shop/depot'])).toEqual([
      'moved kms/sqs#levels#key',
      'moved sqs/levels',
      'moved sqs/levels#dlq',
      'created iam/role',
    ]);
    expect(result['shop/depot'].resources[1].from).toEqual({ app: 'shop/stock', type: 'sqs', name: 'levels' });
    expect(result.findings).toMatchObject({ deleted: 0, refused: 0 });
  });

  it('reports access that an app gains or loses though its own manifest is the same', async () => {
    const raised = await plan([shared('ReadOnly'), consumer()], [shared('ReadWrite'), consumer()]);
    expect(raised['web/cart']).toMatchObject({
      manifest: 'unchanged',
      access: [{ change: 'gained', actions: ['sqs:SendMessage'], widens: true }],
    });
    const revoked = await plan([shared('ReadOnly'), consumer()], [queues({ name: 'levels' }), consumer()]);
    expect(revoked.findings).toEqual(NONE);
    expect(revoked['web/cart']).toMatchObject({
      access: [{ change: 'lost', ability: 'receive' }],
      configMap: { removed: ['ARN', 'NAME', 'URL'].map((key) => `SQS_SHOP_STOCK_LEVELS_${key}`) },
      problems: [{ reason: 'ConsumeNotAuthorized' }],
    });
  });

  it('counts a grant as widening before anyone uses it', async () => {
    const result = await plan([queues({ name: 'levels' })], [shared('WriteOnly')]);
    expect(result['shop/stock'].grants).toMatchObject([{ grantee: 'web/cart', to: 'WriteOnly', widens: true }]);
    expect((await plan([shared('ReadWrite')], [shared('WriteOnly')])).findings).toEqual(NONE);
  });

  it('does not take a narrower prefix for a gain', async () => {
    const reader = app('web/cart', { s3: { consumes: [ref('shop/stock/photos')] } });
    const owner = (more) =>
      app('shop/stock', { s3: { resources: [{ name: 'photos', sharedWith: [share('web/cart', 'ReadOnly', more)] }] } });
    const result = await plan([owner({}), reader], [owner({ prefix: 'small/' }), reader]);
    expect(result.findings).toEqual(NONE);
    expect(result['web/cart'].access).toMatchObject([{ change: 'lost', keeps: 'list, read under small/' }]);
  });

  it('counts a subscription and a path to a database as access', async () => {
    const database = {
      name: 'main',
      dbSubnetGroupName: 'private',
      engine: 'postgres',
      engineVersion: '17',
      instanceClass: 'db.t4g.micro',
      allocatedStorage: 20,
    };
    const sharedWith = [share('web/cart')];
    const given = [
      subnetGroupGrant('private', ['shop']),
      app('shop/stock', {
        sns: { resources: [{ name: 'news', sharedWith }] },
        rds: { resources: [{ ...database, sharedWith }] },
      }),
    ];
    const cart = app('web/cart', {
      sqs: { resources: [{ name: 'inbox', subscribesTo: [ref('shop/stock/news')] }] },
      rds: { consumes: [ref('shop/stock/main')] },
    });
    const { access } = (await plan(given, [...given, cart]))['web/cart'];
    expect(access.filter(({ widens }) => widens).map(({ via, resource }) => `${via} ${resource.name}`)).toEqual([
      'network main',
      'subscription news',
    ]);
  });

  it.each([
    [{}, 'retained', /until it is released/],
    [{ deletionPolicy: 'Delete' }, 'deleted', /once it is empty/],
    [{ deletionPolicy: 'Delete', force: true }, 'deleted', /with any data/],
  ])('an entry with %j that leaves the spec is %s', async (policy, action, note) => {
    const result = await plan([queues({ name: 'a' }, { name: 'b', ...policy })], [queues({ name: 'a' })]);
    expect(result['shop/stock'].resources).toMatchObject([{ action, name: 'b', note: expect.stringMatching(note) }]);
    expect(result.findings.deleted).toBe(Number(action === 'deleted'));
  });

  it('shows that by default deleting an app keeps all but what is forced', async () => {
    const result = await plan(
      [
        settings(),
        queues({ name: 'a', deletionPolicy: 'Delete' }, { name: 'b', deletionPolicy: 'Delete', force: true }),
      ],
      [settings()],
    );
    expect(actions(result['shop/stock'])).toEqual(['retained sqs/a', 'deleted sqs/b', 'deleted iam/role']);
    expect(result.findings.deleted).toBe(1);
  });

  it('calls a rename a new, empty resource, also when it is the app that is renamed', async () => {
    const from = [queues({ name: 'levels' })];
    expect((await run(from, [queues({ name: 'counts' })])).stdout).toContain(
      'queue counts: a new, empty resource. Nothing moves over from queue levels',
    );
    expect((await run(from, [app('shop/store', from[0].spec as object)])).stdout).toContain(
      'a new, empty resource. Nothing moves over from queue shop/stock/levels',
    );
  });

  it('names the fields that change, a deletion policy among them', async () => {
    const to = queues({ name: 'levels', deletionPolicy: 'Delete', overrides: { visibilityTimeoutSeconds: 90 } });
    expect((await plan([queues({ name: 'levels' })], [to]))['shop/stock'].resources[0].fields).toEqual([
      { field: 'deletionPolicy', from: 'Retain', to: 'Delete' },
      { field: 'visibilityTimeoutSeconds', from: 30, to: 90 },
    ]);
  });

  it('applies nothing of a manifest that admission refuses', async () => {
    const stock = (
      await plan([queues({ name: 'levels' })], [queues({ name: 'levels', fifo: true }, { name: 'more' })])
    )['shop/stock'];
    expect(stock.resources).toEqual([]);
    expect(stock.problems).toMatchObject([
      { refusedBy: 'admission', field: 'spec.sqs.resources[levels].fifo', at: expect.stringMatching(/apps.yaml:10$/) },
    ]);
  });

  it('reports what the function refuses, also when only the settings change', async () => {
    const stock = queues({ name: 'levels' });
    const result = await plan([settings(), stock], [settings({ region: 'eu-west-1' }), stock]);
    expect(result['shop/stock']).toMatchObject({
      manifest: 'unchanged',
      resources: [],
      access: [],
      problems: [{ refusedBy: 'function', reason: 'RegionChanged' }],
    });
  });

  it('reports what AWS refuses', async () => {
    const allowed = settings({ cloudformationRoleArns: ['arn:aws:iam::111122223333:role/stacks'] });
    const stack = { name: 'extra', template: 'Resources: [' };
    const result = await plan([allowed], [allowed, app('shop/stock', { cloudformation: { stacks: [stack] } })]);
    expect(result['shop/stock'].problems).toMatchObject([
      { refusedBy: 'aws', message: expect.stringMatching(/format/) },
    ]);
  });

  it.each([
    ['widened', 1],
    ['deleted,refused', 0],
  ])('--fail-on %s exits with %i on a wider grant', async (checks, code) => {
    expect((await run([shared('ReadOnly')], [shared('ReadWrite')], '--fail-on', checks)).code).toBe(code);
  });

  it('writes markdown that begins with the verdict', async () => {
    const { stdout } = await run([shared('ReadOnly'), consumer()], [shared('ReadWrite'), consumer()], '-o', 'markdown');
    expect(stdout.split('\n', 5)).toEqual([
      '### AppDependencies plan',
      '',
      '- **Access widens for 1 app.**',
      '- No data is deleted.',
      '- Nothing is refused.',
    ]);
    expect(stdout).toContain(
      '#### `web/cart` (its own manifest is unchanged)\n\n```diff\n+ gains    queue shop/stock/levels: send\n',
    );
  });
});

describe('appdeps plan with git', () => {
  function repository() {
    const files = {
      'team/apps/stock.yaml': [shared('ReadOnly')],
      'team/cart.yaml': [consumer()],
      'team/apps/notes.txt': '{',
      'team/apps/.hidden/x.yaml': '{',
    };
    enterRepository(files, { 'team/apps/cart.yaml': '../cart.yaml' });
    process.chdir('team');
  }

  it('reads a folder or a file of a commit, from a subfolder and through links', async () => {
    repository();
    expect((await appdeps('plan', '--from', 'git:HEAD:apps', '--to', 'apps')).stdout).toBe('No changes.\n');
    writeFileSync('apps/stock.yaml', asYaml([shared('ReadWrite')]));
    expect((await appdeps('plan', '--from', 'git:HEAD:apps/', '--to', 'apps')).stdout).toContain(
      '+ gains    queue shop/stock/levels: send',
    );
    const backwards = await appdeps(
      'plan',
      '--from',
      'apps',
      '--to',
      'git:HEAD:apps/stock.yaml',
      'git:HEAD:../team/cart.yaml',
    );
    expect(backwards.stdout).toContain('- loses    queue shop/stock/levels: send');
  });

  it('takes a path that the commit lacks as empty, and says so', async () => {
    repository();
    const { stdout, stderr } = await appdeps('plan', '--from', 'git:HEAD:new', '--to', 'apps');
    expect(stderr).toContain('git:HEAD:new does not exist in that commit');
    expect(stdout).toContain('shop/stock (new)');
  });

  it.each([
    ['git:nowhere:apps', /no such commit/],
    ['git:HEAD', /write git:REF:PATH/],
    ['git:--help:apps', /write git:REF:PATH/],
  ])('refuses %s', async (side, message) => {
    repository();
    expect(await appdeps('plan', '--from', side, '--to', 'apps')).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });
});
