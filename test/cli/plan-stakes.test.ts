// Invariant 10, for random edits of random fleets. The two accounts are made here, without the plan, and are read by an
// IAM simulator and by asking of sample data whether it is still there after some time.

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { planOf } from '../../function/cli/plan/plan.ts';
import { Cloud } from '../../function/simulator/cloud.ts';
import { ACCOUNT, app, converge, ISSUER, ref, serviceAccount, settings, share } from '../support/fleet.ts';
import { roleOf, trusts } from '../support/iam.ts';
import { read } from './plans.ts';
import { simulatedChanges } from './simulated-access.ts';

const SEED = Number(process.env.APPDEPS_SEED ?? 9);
const RUNS = Number(process.env.APPDEPS_RUNS ?? 3);
const [MINE, THEIRS] = ['shop/cart', 'team/other'];
const ACCOUNTS = ['web', 'worker'];
const FLAG = [false, true];

const doom = (fate) => ({
  ...(fate !== 'retain' && { deletionPolicy: 'Delete' }),
  ...(fate === 'force' && { force: true }),
});
const TEMPLATES = {
  one: { W: { Type: 'AWS::SNS::Topic' } },
  two: { W: { Type: 'AWS::SNS::Topic' }, T: { Type: 'AWS::DynamoDB::Table' } },
  renamed: { W: { Type: 'AWS::SNS::Topic' }, T: { Type: 'AWS::DynamoDB::Table', Properties: { TableName: 'b' } } },
};

/** A fleet is one value of each of these, and an edit is another value of one or two. */
const CHOICES = {
  queue: [true, true, false],
  bucket: [true, true, false],
  table: [true, true, false],
  template: [undefined, ...Object.keys(TEMPLATES)],
  fate: ['retain', 'delete', 'force'],
  retention: [600, 345_600, 1_209_600],
  delay: [0, 5],
  expiry: [undefined, 7, 90],
  versionExpiry: [undefined, 7, 90],
  versioning: [undefined, true, false],
  backup: FLAG,
  ttl: [undefined, 'until'],
  cors: FLAG,
  alarms: FLAG,
  tag: ['a', 'b'],
  account: [undefined, ...ACCOUNTS],
  consumes: FLAG,
  grant: [undefined, 'ReadOnly', 'ReadWrite'],
  paused: FLAG,
  boundary: [undefined, 'a', 'b'],
};

function mine(it) {
  const common = { name: 'it', ...doom(it.fate) };
  const rule = { id: 'r', expirationAfterDays: it.expiry, noncurrentVersionExpirationAfterDays: it.versionExpiry };
  const bucket = {
    backup: { enabled: it.backup },
    cors: it.cors ? [{ allowedOrigins: ['*'], allowedMethods: ['GET'] }] : undefined,
    overrides: { versioningEnabled: it.versioning, lifecycleRules: it.expiry || it.versionExpiry ? [rule] : undefined },
  };
  const queue = {
    overrides: { messageRetentionSeconds: it.retention, delaySeconds: it.delay },
    sharedWith: it.grant ? [share(THEIRS, it.grant)] : [],
  };
  const stack = it.template && { ...common, template: JSON.stringify({ Resources: TEMPLATES[it.template] }) };
  const spec = {
    serviceAccountName: it.account,
    tags: { team: it.tag },
    alarms: { enabled: it.alarms },
    sqs: { resources: it.queue ? [{ ...common, ...queue }] : [], consumes: it.consumes ? [ref(`${THEIRS}/jobs`)] : [] },
    sns: { resources: [{ name: 'always' }] },
    s3: { resources: it.bucket ? [{ ...common, ...bucket }] : [] },
    dynamodb: { resources: it.table ? [{ ...common, partitionKey: 'id', ttlAttribute: it.ttl }] : [] },
    cloudformation: { stacks: stack ? [stack] : [] },
  };
  return JSON.parse(JSON.stringify(app(MINE, spec, it.paused ? { 'crossplane.io/paused': 'true' } : undefined)));
}

/** What a team's own repository lacks. */
const elsewhere = ({ boundary }) => [
  settings({
    cloudformationRoleArns: [`arn:aws:iam::${ACCOUNT}:role/stacks`],
    ...(boundary && { permissionsBoundaryArn: `arn:aws:iam::${ACCOUNT}:policy/${boundary}` }),
  }),
  ...ACCOUNTS.map((name) => serviceAccount(`shop/${name}`, { annotations: { 'cloudctl.io/allow-claim': 'cart' } })),
  app(THEIRS, { sqs: { resources: [{ name: 'jobs', sharedWith: [share(MINE)] }], consumes: [ref(`${MINE}/it`)] } }),
];

function accountsOf(from, to): [Cloud, Cloud] {
  const objects = (it) => [...elsewhere(it), mine({ ...it, paused: false })];
  const world = converge(objects(from), { prefetch: true, reader: true });
  const before = new Cloud('realistic', world.cloud.snapshot());
  world.apply(...objects(to)).converge();
  return [before, world.elapse(1400, 700).cloud];
}

/** The sample data that a resource keeps, such as `object of day 30`. */
function keptBy(resource): string[] {
  const { kind, attributes, parts } = resource ?? {};
  const ages = (noun, all, isKept) => all.filter(isKept).map((age) => `${noun} of age ${age}`);
  const rules = parts?.BucketLifecycleConfiguration?.rule ?? [];
  const outlives = (action, field) => (age) => !rules.some((rule) => rule[action]?.[0][field] <= age);
  const status = parts?.BucketVersioning.versioningConfiguration.status;
  switch (kind) {
    case 'Queue':
      return ages('message', [1, 1000, 400_000], (age) => age < attributes.messageRetentionSeconds);
    case 'Table':
      return ['item', ...(attributes.ttl.enabled ? [] : ['item whose time has passed'])];
    case 'Bucket':
      return [
        ...ages('object', [1, 10, 40, 100], outlives('expiration', 'days')),
        ...(status === 'Disabled'
          ? []
          : ages('version', [1, 10, 40, 100], outlives('noncurrentVersionExpiration', 'noncurrentDays'))),
        ...(status === 'Enabled' ? ['object that is overwritten tomorrow'] : []),
      ];
    case 'Stack':
      return Object.entries(JSON.parse(attributes.templateBody).Resources).map((one) => JSON.stringify(one));
    default:
      return [];
  }
}

const dataAtStake = (before: Cloud, after: Cloud) =>
  before.all().some((resource) => keptBy(resource).some((data) => !keptBy(after.get(resource.arn)).includes(data)));

async function accessAtStake(before: Cloud, after: Cloud) {
  const changes = (await simulatedChanges([MINE, THEIRS], before, after)).map((line) => line.split(' '));
  // An app's access to what it has only just made for itself takes nothing from anybody.
  const isOwnAndNew = (id, arn) => !before.get(arn) && after.get(arn)!.tags['cloudctl.io/owner'] === id;
  if (changes.some(([id, change, , arn]) => change === 'gained' && !isOwnAndNew(id, arn))) return true;

  const [was, is] = [before, after].map((cloud) => roleOf({ cloud }, MINE)!.attributes.permissionsBoundary);
  if (was !== '' && was !== is) return true;
  for (const name of ['cart', ...ACCOUNTS]) {
    const token = { [`${ISSUER}:aud`]: 'sts.amazonaws.com', [`${ISSUER}:sub`]: `system:serviceaccount:shop:${name}` };
    const provider = `arn:aws:iam::${ACCOUNT}:oidc-provider/${ISSUER}`;
    const may = (cloud) => trusts({ cloud }, MINE, provider, 'sts:AssumeRoleWithWebIdentity', token);
    if ((await may(after)) && !(await may(before))) return true;
  }
  return false;
}

function checksOf(from: object[], to: object[]) {
  const { findings } = planOf(read(from), read(to), { prune: true });
  return { deleted: findings.deleted > 0, widened: findings.widened > 0 };
}

const valueOfEach = fc.record(
  Object.fromEntries(Object.entries(CHOICES).map(([name, values]) => [name, fc.constantFrom(...values)])),
);
const seen = new Set<string>();

it.each(Object.keys(CHOICES))('a check fails exactly when an edit of %s puts data or access at stake', async (name) => {
  const second = fc.option(fc.constantFrom(...Object.keys(CHOICES)), { freq: 2 });
  const property = fc.asyncProperty(valueOfEach, valueOfEach, second, async (from: any, other: any, also) => {
    fc.pre(from[name] !== other[name]);
    const to = { ...from, [name]: other[name], ...(also && { [also]: other[also] }) };
    const [before, after] = accountsOf(from, to);
    const atStake = { deleted: dataAtStake(before, after), widened: await accessAtStake(before, after) };
    seen.add(`${atStake.deleted} ${atStake.widened}`);

    expect(checksOf([...elsewhere(from), mine(from)], [...elsewhere(to), mine(to)])).toEqual(atStake);
    if (from.boundary === to.boundary)
      expect(checksOf([mine(from)], [mine(to)]), 'with the app alone').toEqual(atStake);
  });
  await fc.assert(property, { seed: SEED + Object.keys(CHOICES).indexOf(name), numRuns: RUNS, endOnFailure: true });
});

// It judges the cases above, so it fails when it is run without them.
it('met harmless edits, and edits that put each at stake', () => {
  expect([...seen]).toEqual(expect.arrayContaining(['false false', 'true false', 'false true']));
});
