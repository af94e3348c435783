import { describe, expect, it } from 'vitest';
import { RECORD_ANNOTATION } from '../../function/model/record.ts';
import { runFunction } from '../../function/reconcile/run.ts';
import { CRDS, crdErrors } from '../support/crds.ts';
import { app, converge, FLAVOURS, newWorld, settings } from '../support/fleet.ts';
import { typeKeys } from '../support/keys.ts';
import { SAMPLES_DIR } from '../support/samples.ts';
import { lacks } from '../support/tools.ts';
import { CHECKOUT, condition, configMap, inAws, objectsIn, rolePolicies } from './passes.ts';

const ID = 'checkout/checkout-service';
const MAX_ROUNDS = 50;

describe.each(FLAVOURS)('the checkout app, %s', (flavour) => {
  it('gets Ready before any poll of the provider, in at most six round trips, and stays Ready', () => {
    const readiness: boolean[] = [];
    const world = newWorld({
      flavour,
      onCall: ({ response }) => response.composite && readiness.push(response.composite.ready),
    });
    world.apply(app(ID, CHECKOUT)).settle();
    expect(world.isReady(ID)).toBe(true);
    expect(world.roundTripsToReady(ID)).toBeLessThanOrEqual(6);
    world.converge();
    expect(readiness.slice(readiness.indexOf(true))).not.toContain(false);
  });

  it('stores that its key is usable, and who uses it, by the time that a queue is', () => {
    const world = newWorld({ flavour }).apply(app(ID, CHECKOUT));
    const recordOf = (key) => JSON.parse(world.composed(ID)[key]?.metadata.annotations?.[RECORD_ANNOTATION] ?? '{}');
    for (let round = 0; round < MAX_ROUNDS && !recordOf('sqs/orders').usable; round++) world.round();
    expect(recordOf('sqs/orders').usable).toBe(true);
    expect(recordOf('kms/sqs#orders#key')).toMatchObject({ usable: true, users: ['sqs/orders', 'sqs/orders#dlq'] });
    expect(recordOf('sqs/orders#dlq').users).toEqual(['sqs/orders']);
    expect(recordOf('kms/sqs#orders#key:Alias')).toEqual({});
  });

  it('is Ready only once AWS has all that it declared', () => {
    const world = newWorld({ flavour }).apply(app(ID, CHECKOUT));
    for (let round = 0; round < MAX_ROUNDS && !world.isReady(ID); round++) world.round();
    expect(world.isReady(ID)).toBe(true);
    const queue = inAws(world, ID, 'sqs/orders');
    expect(queue.attributes.kmsMasterKeyId).toBe(inAws(world, ID, 'kms/sqs#orders#key').arn);
    expect(JSON.parse(queue.attributes.redrivePolicy)).toEqual({
      deadLetterTargetArn: inAws(world, ID, 'sqs/orders#dlq').arn,
      maxReceiveCount: 5,
    });
    expect(queue.policy).toContain('aws:SecureTransport');
    expect(Object.keys(inAws(world, ID, 's3/receipts').parts)).toEqual(
      expect.arrayContaining(['BucketVersioning', 'BucketPublicAccessBlock', 'BucketLifecycleConfiguration']),
    );
    expect(rolePolicies(world, ID)).toHaveLength(1);
    expect(Object.keys(typeKeys(configMap(world, ID)))).toEqual([
      'S3_RECEIPTS_BUCKET',
      'SQS_ORDERS_DLQ_URL',
      'SQS_ORDERS_URL',
    ]);
  });

  it('shows names and ARNs in status, and a condition for each section', () => {
    const world = converge([app(ID, CHECKOUT)], { flavour });
    const { status } = world.app(ID) as any;
    expect(status).toMatchObject({
      phase: 'Ready',
      iamRoleARN: 'arn:aws:iam::111122223333:role/checkout-checkout-service-role-2e579bb4438e',
      serviceAccountName: 'checkout-service',
    });
    expect(
      status.managedResources.map(({ type, name, state, onDelete }) => `${type}/${name} ${state} ${onDelete}`),
    ).toEqual([
      'iam/role Verified Delete',
      'kms/sqs#orders#key Verified Retain',
      's3/receipts Verified Retain',
      'sqs/orders Verified Retain',
      'sqs/orders#dlq Verified Retain',
    ]);
    for (const { arn } of status.managedResources) expect(world.cloud.get(arn), arn).toBeDefined();
    for (const section of ['SQS', 'SNS', 'DynamoDB', 'S3', 'RDS', 'KMS', 'Alarms', 'IAM', 'ConnectionInfo']) {
      expect(condition(world, ID, `${section}Ready`)).toMatchObject({ status: 'True', reason: 'Reconciled' });
    }
    expect(world.lastCall(ID)!.response).toMatchObject({ results: [], ttlSeconds: 300 });
  });

  it('tags every resource as its own, and gives Delete to nothing but the role and its policy', () => {
    const world = converge([app(ID, CHECKOUT)], { flavour });
    const uid = world.composite(ID)!.metadata.uid;
    for (const { arn } of world.report(ID)!.ledger) {
      expect(world.cloud.get(arn)!.tags).toMatchObject({
        'cloudctl.io/owner': ID,
        'cloudctl.io/owner-uid': uid,
        'cloudctl.io/cluster': 'test',
      });
    }
    const managed = Object.entries<any>(world.composed(ID)).filter(([, { spec }]) => spec?.managementPolicies);
    const deleting = managed.filter(([, { spec }]) => spec.managementPolicies.includes('Delete')).map(([key]) => key);
    expect(deleting.sort()).toEqual(['iam/role', 'iam/role:RolePolicy']);
    for (const [key, { spec }] of managed) {
      expect(spec.deletionPolicy).toBe(
        flavour === 'claim' ? (deleting.includes(key) ? 'Delete' : 'Orphan') : undefined,
      );
    }
  });
});

describe('the TTL', () => {
  it.each([
    [60, 15],
    [600, 300],
  ])('%i s after the circuit breaker opened is %i s, although its condition stays', (age, ttlSeconds) => {
    const world = converge([app(ID, CHECKOUT)]);
    const { request } = world.lastCall(ID)!;
    const lastTransitionTime = new Date(world.now.getTime() - age * 1000).toISOString();
    const composite = {
      ...request.composite,
      status: { conditions: [{ type: 'Responsive', status: 'False', lastTransitionTime }] },
    };
    expect(runFunction({ ...request, composite }, { now: world.now }).ttlSeconds).toBe(ttlSeconds);
  });
});

describe('a call that still lacks a requirement', () => {
  it('only asks, and asks for the same when it is answered', () => {
    const calls: any[] = [];
    newWorld({ onCall: ({ response }) => calls.push(response) })
      .apply(app(ID, CHECKOUT))
      .reconcileApp(ID);
    expect(calls).toHaveLength(2);
    expect([calls[0].desired, calls[0].conditions]).toEqual([{}, []]);
    expect(calls[0].composite).toBeUndefined();
    expect(calls[1].requirements).toEqual(calls[0].requirements);
  });
});

describe('Fatal', () => {
  const fatalOf = (world) => world.reconcileApp(ID).response.results.find(({ severity }) => severity === 'Fatal');

  it('is the answer to missing or broken settings, and costs the app nothing', () => {
    const world = converge([app(ID, CHECKOUT)]);
    const before = world.composed(ID);
    world.apply(settings({ regoin: 'eu-west-1' }));
    expect(fatalOf(world)).toMatchObject({
      reason: 'InvalidSettings',
      message: expect.stringMatching(/regoin.*region/),
    });
    world.delete(settings());
    expect(fatalOf(world)).toMatchObject({ reason: 'SettingsMissing' });
    expect(condition(world, ID, 'Stalled')).toMatchObject({ status: 'True', reason: 'SettingsMissing' });
    expect(world.composed(ID)).toEqual(before);
  });

  it('is the answer to a composite that is not an app', () => {
    const composite = { kind: 'XAppDependencies', metadata: { name: 'x', uid: 'u' }, spec: {} };
    const { results } = runFunction({ composite, observed: {}, required: {} }, { now: new Date() });
    expect(results).toMatchObject([{ severity: 'Fatal', reason: 'InvalidSpec' }]);
  });
});

describe.each([
  ['cn-north-1', 'aws-cn', 'amazonaws.com.cn'],
  ['us-gov-west-1', 'aws-us-gov', 'amazonaws.com'],
  ['eusc-de-east-1', 'aws-eusc', 'amazonaws.eu'],
  ['us-iso-east-1', 'aws-iso', 'c2s.ic.gov'],
  ['us-isob-east-1', 'aws-iso-b', 'sc2s.sgov.gov'],
  ['eu-isoe-west-1', 'aws-iso-e', 'cloud.adc-e.uk'],
  ['us-isof-south-1', 'aws-iso-f', 'csp.hci.ic.gov'],
])('in %s', (region, partition, suffix) => {
  it(`every ARN is in ${partition}`, () => {
    const oidc = {
      oidcProviderArn: `arn:${partition}:iam::111122223333:oidc-provider/issuer.example/id/1`,
      oidcProviderUrl: 'https://issuer.example/id/1',
    };
    const world = converge([settings({ region, ...oidc }), app(ID, CHECKOUT)]);
    expect(world.isReady(ID)).toBe(true);
    expect(new Set(JSON.stringify(world.composed(ID)).match(/arn:[a-z-]+:/g))).toEqual(new Set([`arn:${partition}:`]));
    expect(configMap(world, ID).SQS_ORDERS_URL).toContain(`https://sqs.${region}.${suffix}/111122223333/`);
  });
});

describe.skipIf(lacks('checking the samples against the CRDs', CRDS)).each(FLAVOURS)(
  'every object of every pass, %s',
  (flavour) => {
    it('is valid for its CRD, from the first probe to the end of a teardown', () => {
      const errors = new Set<string>();
      const seen = new Set<string>();
      const kinds = new Set<string>();
      const onCall = ({ response }) => {
        for (const { resource } of Object.values<any>(response.desired)) {
          const text = JSON.stringify([resource.apiVersion, resource.spec]);
          if (seen.has(text)) continue;
          seen.add(text);
          kinds.add(resource.kind);
          for (const error of crdErrors(resource)) errors.add(error);
        }
      };
      const objects = objectsIn(SAMPLES_DIR);
      const world = converge(objects, { flavour, onCall, reader: true, prefetch: true });
      expect(world.appIds().filter((id) => !world.isReady(id))).toEqual([]);

      const apps = objects.filter(({ kind }) => kind === 'AppDependencies');
      const annotated = (annotations) => apps.map((one) => ({ ...one, metadata: { ...one.metadata, annotations } }));
      world.apply(...annotated({ 'cloudctl.io/teardown': 'true' })).elapse(2400, 600);
      const everything = world
        .appIds()
        .flatMap((id) => world.report(id)!.ledger.map(({ type, name }) => `${type}/${name}`));
      world
        .apply(...annotated({ 'cloudctl.io/teardown': 'true', 'cloudctl.io/release': everything.join() }))
        .converge();
      expect(world.appIds().flatMap((id) => world.report(id)!.ledger)).toEqual([]);
      expect([...errors]).toEqual([]);
      expect(kinds.size).toBeGreaterThan(25);
    });
  },
);
