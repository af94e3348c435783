import { describe, expect, it } from 'vitest';
import {
  ACCOUNT,
  app,
  converge,
  entry,
  FLAVOURS,
  HOME,
  ISSUER,
  ref,
  serviceAccount,
  settings,
  share,
  subnetGroupGrant,
} from '../support/fleet.ts';
import { appMay } from '../support/iam.ts';
import { typeKeys } from '../support/keys.ts';
import { CHECKOUT, condition, configMap, database, inAws, problem, stated, writesSince } from './passes.ts';
import { blocking } from './rds.ts';

const ID = 'shop/cart';
const grant = subnetGroupGrant('private', ['shop']);
const FULL = {
  ...CHECKOUT,
  rds: { resources: [database('main', { allocatedStorage: 100 })] },
  alarms: { enabled: true },
};
const queues = (...resources) => ({ sqs: { resources } });

/** Changes the settings under a live app. Checks that it loses nothing, and recovers when they are restored. */
function underLiveApp(change, flavour = 'namespaced' as (typeof FLAVOURS)[number], spec: object = FULL) {
  const world = converge([grant, app(ID, spec)], { flavour, prefetch: true });
  const holdings = () => [
    Object.keys(world.composed(ID)).sort(),
    configMap(world, ID),
    world.cloud.all().map(({ arn }) => arn),
  ];
  const [before, mark] = [holdings(), world.cloud.log.length];
  world.apply(settings(change)).elapse(1800, 900).converge();
  expect(holdings()).toEqual(before);
  const outcome = { reason: (world.app(ID) as any).status.reason, writes: writesSince(world, mark) };
  expect(world.apply(settings()).converge().isReady(ID)).toBe(true);
  expect(holdings()).toEqual(before);
  return outcome;
}

describe.each(FLAVOURS)('a setting that changes under a live app, %s', (flavour) => {
  const elsewhere = {
    accountId: '444455556666',
    oidcProviderArn: `arn:aws:iam::444455556666:oidc-provider/${ISSUER}`,
    providerConfigName: 'other',
  };
  it.each([
    ['NamespaceNotEnabled', { namespaces: ['bank-*'] }],
    ['RegionChanged', { region: 'us-east-2' }],
    ['RegionChanged', elsewhere],
    ['RegionChanged', { namespaceOverrides: [{ namespaces: ['sh*'], region: 'us-east-2' }] }],
    ['DeploymentChanged', { nameSalt: 'blue' }],
    ['ClusterChanged', { clusterName: 'renamed' }],
    ['DryRun', { dryRun: true }],
    ['InvalidTags', { requiredTagKeys: ['cost-centre'] }],
    ['LimitExceeded', { limits: { allowedInstanceClasses: ['db.m7g.*'] } }],
    ['LimitExceeded', { limits: { maxStorageGiB: 50 } }],
    ['LimitExceeded', { limits: { requireEncryption: true } }],
    ['AllSectionsReady', { limits: { maxResourcesPerApp: 1 } }],
    ['AllSectionsReady', { rolePath: '/apps/' }],
  ])('gives %s for %j, and writes nothing', (reason, change) => {
    expect(underLiveApp(change, flavour)).toEqual({ reason, writes: [] });
  });
});

describe('a halted app', () => {
  it('creates nothing, even if its provider config now leads to another account', () => {
    const world = converge([app(ID, CHECKOUT)]);
    const mark = world.cloud.log.length;
    world
      .apply(
        settings({ accountId: '444455556666', oidcProviderArn: `arn:aws:iam::444455556666:oidc-provider/${ISSUER}` }),
      )
      .settle();
    world.provider.configs.set('default', { accountId: '444455556666', partition: 'aws' });
    world.apply(app(ID, { ...CHECKOUT, sns: { resources: [{ name: 'new' }] } })).converge();
    expect(writesSince(world, mark)).toEqual([]);
  });
});

describe('namespaces', () => {
  it('an app elsewhere gets nothing', () => {
    const world = converge([
      settings({ namespaces: ['bank', 'team-*'] }),
      grant,
      app(ID, FULL),
      app('team-a/x', CHECKOUT),
    ]);
    expect(world.app(ID)!.status).toMatchObject({ phase: 'Failing', reason: 'NamespaceNotEnabled' });
    expect([world.composed(ID), world.isReady('team-a/x')]).toEqual([{}, true]);
  });

  it('an app whose namespace was taken off gains nothing, deletes nothing, and can still revoke', async () => {
    const reader = (id) => app(id, { sqs: { consumes: [ref(`${ID}/jobs`)] } });
    const bank = app('bank/vault', queues({ name: 'money', sharedWith: [share(ID)] }));
    const scratch = { name: 'scratch', deletionPolicy: 'Delete', force: true };
    const world = converge([
      app(ID, queues({ name: 'jobs', sharedWith: [share('bank/old')] }, scratch)),
      reader('bank/old'),
      reader('bank/new'),
      bank,
    ]);
    world
      .apply(
        settings({ namespaces: ['bank'] }),
        serviceAccount('shop/other', { annotations: { 'cloudctl.io/allow-claim': 'cart' } }),
      )
      .converge();

    const resources = [
      { name: 'jobs', overrides: { delaySeconds: 9 }, sharedWith: [share('bank/new')] },
      { name: 'more' },
    ];
    world
      .pause('bank/old')
      .apply(app(ID, { serviceAccountName: 'other', sqs: { resources, consumes: [ref('bank/vault/money')] } }))
      .elapse(3600)
      .converge();
    const [jobs, money] = [inAws(world, ID, 'sqs/jobs'), inAws(world, 'bank/vault', 'sqs/money')];
    const may = (id, { arn }) => appMay(world, id, 'sqs:ReceiveMessage', arn);
    expect([
      await may(ID, jobs),
      await may(ID, money),
      await may('bank/old', jobs),
      await may('bank/new', jobs),
    ]).toEqual([true, false, false, false]);
    expect([
      world.cloud.all('Queue').length,
      jobs.attributes.delaySeconds,
      Object.keys(typeKeys(configMap(world, ID))),
    ]).toEqual([3, 0, ['SQS_JOBS_URL']]);
    expect(stated(world, ID, 'iam/role').assumeRolePolicy).toContain('system:serviceaccount:shop:cart');
  });
});

describe('namespaceOverrides', () => {
  it('the first match gives a namespace its account, region, provider config and tags', () => {
    const account = '444455556666';
    const own = {
      accountId: account,
      region: 'us-east-2',
      providerConfigName: 'bank',
      oidcProviderArn: `arn:aws:iam::${account}:oidc-provider/${ISSUER}`,
      tags: { pci: 'yes' },
    };
    const namespaceOverrides = [
      { namespaces: ['bank'], ...own },
      { namespaces: ['b*'], region: 'eu-west-1' },
    ];
    const world = converge([
      settings({ namespaceOverrides }),
      app('bank/x', CHECKOUT),
      app('bi/x', CHECKOUT),
      app(ID, CHECKOUT),
    ]);
    const placeOf = (id) => {
      const { accountId, region, tags } = inAws(world, id, 'sqs/orders');
      const configs = new Set(
        Object.values<any>(world.composed(id)).flatMap(({ spec }) => spec?.providerConfigRef.name ?? []),
      );
      return [accountId, region, tags.pci, [...configs], world.isReady(id)];
    };
    expect(placeOf('bank/x')).toEqual([account, 'us-east-2', 'yes', ['bank'], true]);
    expect(placeOf('bi/x')).toEqual([ACCOUNT, 'eu-west-1', undefined, ['default'], true]);
    expect(placeOf(ID)).toEqual([ACCOUNT, HOME.region, undefined, ['default'], true]);
  });
});

describe('limits', () => {
  const rds = (fields) => ({ rds: { resources: [database('bad', fields)] } });
  it.each([
    [
      'allowedInstanceClasses',
      ['db.t4g.*'],
      rds({ instanceClass: 'db.r7g.xlarge' }),
      'rds.resources[bad].instanceClass',
    ],
    ['maxStorageGiB', 100, rds({ allocatedStorage: 101 }), 'rds.resources[bad].allocatedStorage'],
    ['maxStorageGiB', 100, rds({ maxAllocatedStorage: 101 }), 'rds.resources[bad].maxAllocatedStorage'],
    ['requireEncryption', true, rds({ encryption: { enabled: false } }), 'rds.resources[bad].encryption'],
    ['requireEncryption', true, { s3: { resources: [{ name: 'bad' }] } }, 's3.resources[bad].encryption'],
    [
      'forbidDelete',
      true,
      { sns: { resources: [{ name: 'bad', deletionPolicy: 'Delete', encryption: { enabled: true } }] } },
      'sns.resources[bad].deletionPolicy',
    ],
    ['maxResourcesPerApp', 1, { s3: { resources: [{ name: 'bad' }] } }, 's3.resources[bad]'],
  ])('a breach of %s refuses that entry alone, and names the rule', (rule, value, bad, field) => {
    const world = converge([settings({ limits: { [rule]: value } }), grant, app(ID, { sqs: CHECKOUT.sqs, ...bad })]);
    expect(problem(world, ID, 'LimitExceeded')).toMatchObject({
      field: `spec.${field}`,
      message: expect.stringContaining(`limits.${rule}`),
    });
    expect(world.cloud.all().filter(({ name }) => name.includes('bad'))).toEqual([]);
    expect(Object.keys(typeKeys(configMap(world, ID)))).toEqual(['SQS_ORDERS_DLQ_URL', 'SQS_ORDERS_URL']);
  });

  it('maxResourcesPerApp counts what exists first', () => {
    const world = converge([
      settings({ limits: { maxResourcesPerApp: 2 } }),
      app(ID, queues({ name: 'y' }, { name: 'z' })),
    ]);
    world.apply(app(ID, queues({ name: 'a' }, { name: 'y' }, { name: 'z' }))).converge();
    expect(Object.keys(typeKeys(configMap(world, ID)))).toEqual(['SQS_Y_URL', 'SQS_Z_URL']);
  });

  it.each([
    ['its entry is removed', (world) => world.apply(app(ID))],
    ['the app is deleted', (world) => world.delete(ID)],
  ])('forbidDelete disarms an existing Delete, so the data stays when %s', (_, end) => {
    const world = converge([app(ID, queues({ name: 'scratch', deletionPolicy: 'Delete', force: true }))], {
      reader: true,
    });
    world.apply(settings({ limits: { forbidDelete: true } })).converge();
    expect(entry(world, ID, 'sqs/scratch')!.onDelete).toBe('Retain');
    end(world).converge().apply(settings()).elapse(3600);
    expect(world.cloud.all('Queue')).toHaveLength(1);
  });
});

describe('tags', () => {
  const platform = { tags: { env: 'prod', team: 'unknown' }, lockedTagKeys: ['env'], requiredTagKeys: ['cost'] };

  it("the app's win over the platform's, but for locked keys in any spelling", () => {
    const world = converge([
      settings(platform),
      grant,
      app(ID, { ...FULL, tags: { team: 'shop', cost: '1', ENV: 'dev' } }),
    ]);
    const tagged = world.cloud.all().filter(({ tags }) => tags['cloudctl.io/owner']);
    expect(new Set(tagged.map(({ kind }) => kind)).size).toBeGreaterThanOrEqual(9);
    for (const { tags } of tagged)
      expect([tags.env, tags.ENV, tags.team, tags.cost]).toEqual(['prod', undefined, 'shop', '1']);
    expect(condition(world, ID, 'NoWarnings')).toMatchObject({
      reason: 'InvalidTags',
      message: expect.stringContaining('spec.tags.ENV'),
    });
  });

  it('nothing is made without a required key', () => {
    const world = converge([settings(platform), app(ID, CHECKOUT)]);
    expect([problem(world, ID, 'InvalidTags')!.message, world.cloud.log]).toEqual([
      expect.stringContaining('cost'),
      [],
    ]);
  });

  it('a changed platform tag reaches live resources, and a removed one goes', () => {
    const world = converge([settings({ tags: { a: '1', b: '1' } }), app(ID, CHECKOUT)])
      .apply(settings({ tags: { a: '2' } }))
      .converge();
    const { ledger } = world.report(ID)!;
    expect(ledger).not.toEqual([]);
    for (const { arn } of ledger)
      expect([world.cloud.get(arn)!.tags.a, world.cloud.get(arn)!.tags.b]).toEqual(['2', undefined]);
  });
});

describe('the role', () => {
  it('has the path and the boundary of the settings', () => {
    const permissionsBoundaryArn = `arn:aws:iam::${ACCOUNT}:policy/boundary`;
    const world = converge([settings({ rolePath: '/apps/', permissionsBoundaryArn }), app(ID, CHECKOUT)]);
    const role = inAws(world, ID, 'iam/role');
    expect([role.arn, role.attributes.permissionsBoundary]).toEqual([
      expect.stringContaining(':role/apps/'),
      permissionsBoundaryArn,
    ]);
    expect(world.composed(ID).serviceaccount!.metadata.annotations!['eks.amazonaws.com/role-arn']).toBe(role.arn);
  });

  it('takes a boundary that is set later, and stays the same role', () => {
    const permissionsBoundaryArn = `arn:aws:iam::${ACCOUNT}:policy/boundary`;
    const world = converge([app(ID, CHECKOUT)]);
    const { arn } = entry(world, ID, 'iam/role')!;
    const mark = world.cloud.log.length;
    world.apply(settings({ permissionsBoundaryArn })).converge();
    expect([writesSince(world, mark), world.isReady(ID)]).toEqual([[`update ${arn}`], true]);
    expect(world.cloud.get(arn)!.attributes.permissionsBoundary).toBe(permissionsBoundaryArn);
  });

  it('moves from IRSA to Pod Identity through both, with a way in at every step', () => {
    const world = converge([app(ID, CHECKOUT)]);
    const ways = () => {
      const trust = String(world.cloud.all('Role')[0]!.attributes.assumeRolePolicy);
      const annotated =
        world.composed(ID).serviceaccount!.metadata.annotations!['eks.amazonaws.com/role-arn'] !== undefined;
      const associated = world.cloud.all('PodIdentityAssociation').length === 1;
      return [annotated && trust.includes('WithWebIdentity'), associated && trust.includes('pods.eks.amazonaws.com')];
    };
    world.onStep = () => expect(ways()).toContain(true);
    world.apply(settings({ identity: 'both' })).converge();
    expect(ways()).toEqual([true, true]);
    world.apply(settings({ identity: 'podIdentity' })).converge();
    expect([ways(), world.isReady(ID)]).toEqual([[false, true], true]);
    expect(world.cloud.all('PodIdentityAssociation')[0]!.attributes).toMatchObject({
      clusterName: 'test',
      namespace: 'shop',
      serviceAccount: 'cart',
    });
  });
});

describe('dryRun', () => {
  it('only observes, and says what would be created or adopted', () => {
    const world = converge([settings({ dryRun: true, externalNames: ['*'] }), grant]);
    world.provider.seed('Topic', { ...HOME, externalName: 'old' });
    const mark = world.cloud.log.length;
    world
      .apply(app(ID, { ...FULL, sns: { resources: [{ name: 'old', externalName: 'old', adopt: true }] } }))
      .converge();
    expect(writesSince(world, mark)).toEqual([]);
    expect(new Set(Object.values<any>(world.composed(ID)).map(({ spec }) => spec?.managementPolicies.join()))).toEqual(
      new Set(['Observe']),
    );
    const states = world.report(ID)!.ledger.map(({ state }) => state);
    expect(entry(world, ID, 'sns/old')!.state).toBe('WouldAdopt');
    expect(states.sort()).toEqual(['WouldAdopt', ...Array(7).fill('WouldCreate')]);
    expect(blocking(world, ID)).toEqual(['DryRun']);
    expect(
      world
        .apply(settings({ externalNames: ['*'] }))
        .converge()
        .isReady(ID),
    ).toBe(true);
  });
});

describe('nameSalt', () => {
  it('lets two clusters in one account run the same app', () => {
    const namesWith = (nameSalt) =>
      converge([settings({ nameSalt }), grant, app(ID, FULL)]).cloud.log.flatMap(({ by, after }) =>
        by &&
        by.kind !== 'RolePolicy' &&
        by.kind !== 'Key' &&
        after?.kind !== 'Secret' &&
        !by.kind.endsWith('Rule') &&
        after
          ? after.name
          : [],
      );
    const blue = new Set(namesWith('blue'));
    expect(blue.size).toBeGreaterThan(10);
    expect(namesWith('green').filter((name) => blue.has(name))).toEqual([]);
  });
});
