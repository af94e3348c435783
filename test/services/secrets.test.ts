import { describe, expect, it } from 'vitest';
import { conditionOf } from '../../function/preview/conditions.ts';
import { secretName } from '../../function/services/secretsmanager/index.ts';
import { CRDS, crdErrors } from '../support/crds.ts';
import { ACCOUNT, app, entry, FLAVOURS, HOME, REGION, reasons } from '../support/fleet.ts';
import { appMay, identityPolicies, roleOf } from '../support/iam.ts';
import { lacks } from '../support/tools.ts';
import { OWNER, owning, problems, secretRef, start } from './scenes.ts';

const owner = owning('secretsmanager');
const ID = 'secretsmanager/it';
const synced = { sync: { secretName: 'api-keys' } };
const syncObjects = (world) =>
  Object.values<any>(world.composed(OWNER)).filter(({ apiVersion }) => apiVersion.startsWith('external-secrets'));
const objectOf = (world, kind) => syncObjects(world).find((object) => object.kind === kind);

it('lets its owner write only with extraActions, and a workload then only at ReadWrite', async () => {
  const workloads = ['ReadWrite', 'ReadOnly'].map((level) => ({ name: level.toLowerCase(), access: { [ID]: level } }));
  const world = start();
  const writers = () =>
    Promise.all(
      ['', '#readwrite', '#readonly'].map((role) =>
        appMay(world, OWNER + role, 'secretsmanager:PutSecretValue', entry(world, OWNER, ID)!.arn),
      ),
    );
  world.apply(owner({}, { workloads })).settle();
  expect(await writers()).toEqual([false, false, false]);
  world.apply(owner({ extraActions: ['secretsmanager:PutSecretValue'] }, { workloads })).settle();
  expect(await writers()).toEqual([true, true, false]);
});

it('is deleted with the longest recovery window, even by force', () => {
  const world = start()
    .apply(owner({ deletionPolicy: 'Delete', force: true }))
    .settle();
  const { by } = world
    .apply(app(OWNER))
    .settle()
    .cloud.log.findLast(({ before }) => before?.kind === 'Secret')!;
  expect([world.cloud.all('Secret'), by!.spec]).toMatchObject([[], { forProvider: { recoveryWindowInDays: 30 } }]);
});

it('keeps its access while an update is refused', () => {
  const world = start().apply(owner()).settle();
  const access = () => [world.report(OWNER)!.connection, identityPolicies(world, roleOf(world, OWNER)!)];
  const before = access();
  world.provider.fault = (operation, { kind }) =>
    operation === 'update' && kind === 'Secret' ? 'AccessDenied' : undefined;
  world.apply(owner({ description: 'New' }));
  world.onStep = () => expect(access()).toEqual(before);
  expect(reasons(world.elapse(300, 60), OWNER)).toEqual(['PermissionDenied']);
});

describe('a name that is awaiting deletion', () => {
  const name = secretName({ namespace: 'shop', name: 'cart', accountId: ACCOUNT, nameSalt: '' }, 'it');

  /** AWS hides such a secret from the provider, and keeps its name. */
  function held() {
    const world = start();
    const { arn } = world.provider.seed('Secret', { ...HOME, forProvider: { name, tags: { team: 'blue' } } });
    world.cloud.change(arn, { kind: 'DeletedSecret' });
    return { world: world.apply(owner()).settle(), arn };
  }

  it('gives a condition with the command that restores it', () => {
    expect(held().world.report(OWNER)!.problems).toMatchObject([
      {
        reason: 'SecretAwaitingDeletion',
        message: expect.stringContaining(`restore-secret --region ${REGION} --secret-id ${name}`),
      },
    ]);
  });

  it('Invariant 1: is looked at before it is written to, once it is restored', () => {
    const { world, arn } = held();
    world.elapse(7300, 600).cloud.change(arn, { kind: 'Secret' });
    expect([reasons(world.converge(), OWNER), world.cloud.get(arn)!.tags]).toEqual([
      ['AdoptRequired'],
      { team: 'blue' },
    ]);
  });

  it('is created within the hour after its recovery window ends', () => {
    const { world, arn } = held();
    world.cloud.destroy(arn);
    expect(world.elapse(3700, 600).isReady(OWNER)).toBe(true);
  });
});

describe('sync', () => {
  it.each(FLAVOURS)('reads the secret by its ARN, as the ServiceAccount of the app (%s)', (flavour) => {
    const world = start({}, { flavour }).apply(owner(synced)).settle();
    expect(problems(world)).toEqual([]);
    expect(objectOf(world, 'SecretStore').spec.provider.aws).toEqual({
      service: 'SecretsManager',
      region: REGION,
      auth: { jwt: { serviceAccountRef: { name: 'cart' } } },
    });
    expect(objectOf(world, 'ExternalSecret')).toMatchObject({
      metadata: { namespace: 'shop' },
      spec: {
        secretStoreRef: { kind: 'SecretStore', name: objectOf(world, 'SecretStore').metadata.name },
        target: { name: 'api-keys' },
        dataFrom: [{ extract: { key: entry(world, OWNER, ID)!.arn } }],
      },
    });
  });

  it.skipIf(lacks('the objects of sync', CRDS))("gives objects that the operator's CRDs accept", () => {
    for (const sync of [synced.sync, { secretName: 'a', key: 'value', refreshInterval: '5m' }]) {
      const objects = syncObjects(start().apply(owner({ sync })).settle());
      expect([objects.length, objects.flatMap(crdErrors)]).toEqual([2, []]);
    }
  });

  it('does not ask Crossplane for the Secret once the operator writes it', () => {
    const world = start().apply(owner(synced)).settle();
    world.apply({ ...secretRef('shop/api-keys'), data: { KEY: btoa('the value') } }).converge();
    expect(JSON.stringify(world.lastCall(OWNER))).not.toContain(btoa('the value'));
    expect(problems(world)).toEqual([]);
  });

  it('reads as the first workload that may read the secret', () => {
    const workloads = [
      { name: 'a', access: { [ID]: 'Monitor' } },
      { name: 'b', access: { '*': 'ReadOnly' } },
    ];
    const world = start()
      .apply(owner(synced, { defaultWorkload: false, workloads }))
      .settle();
    expect(objectOf(world, 'SecretStore').spec.provider.aws.auth.jwt.serviceAccountRef).toEqual({ name: 'cart-b' });
  });

  it.each([
    ['under Pod Identity alone', { identity: 'podIdentity' }, synced, [], 'SyncUnavailable'],
    ['into a Secret that exists', {}, synced, [secretRef('shop/api-keys')], 'NameTaken'],
    ['into a Secret that the app writes', {}, { sync: { secretName: 'cart-connection' } }, [], 'NameTaken'],
  ])('%s is reported, and the rest works', (_, data, fields, objects, reason) => {
    const world = start(data)
      .apply(...objects, owner(fields))
      .settle();
    expect([world.isReady(OWNER), syncObjects(world)]).toEqual([true, []]);
    expect(conditionOf(world.composite(OWNER), 'SecretsSynced')).toMatchObject({ status: 'False', reason });
  });

  it('says when the operator fails', () => {
    const world = start().apply(owner(synced)).settle();
    const conditions = [{ type: 'Ready', status: 'False', reason: 'SecretSyncedError' }];
    world.store.put({ ...objectOf(world, 'ExternalSecret'), status: { conditions } });
    expect([problems(world.settle()), world.isReady(OWNER)]).toEqual([['SecretNotSynced sync'], true]);
  });

  it('stays while its entry is invalid, follows a new name, and goes with the field', () => {
    const world = start().apply(owner(synced)).settle();
    const namesAfter = (fields) =>
      syncObjects(world.apply(owner(fields)).settle())
        .map(({ metadata }) => metadata.name)
        .sort();
    expect(namesAfter({ ...synced, description: '' })).toEqual(['api-keys', 'appdeps-api-keys']);
    expect(namesAfter({ sync: { secretName: 'keys' } })).toEqual(['appdeps-keys', 'keys']);
    expect(namesAfter({})).toEqual([]);
  });
});
