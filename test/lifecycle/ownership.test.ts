import { describe, expect, test } from 'vitest';
import { roleName } from '../../function/model/role.ts';
import { runFunction } from '../../function/reconcile/run.ts';
import { instanceGroupName } from '../../function/services/security-groups/index.ts';
import { World } from '../preview/world.ts';
import { app, entry, FLAVOURS, HOME, reasons } from '../support/fleet.ts';
import {
  APP,
  appWith,
  bucket,
  database,
  ENCRYPTABLE,
  emptyApp,
  idOf,
  inAws,
  key,
  NAMED,
  queue,
  SCOPE,
  settingsWith,
  specOf,
  stack,
  stage,
  table,
  topic,
  writersOf,
} from './subjects.ts';

const tagsOf = (owner, uid, cluster?) => ({
  'cloudctl.io/owner': owner,
  'cloudctl.io/owner-uid': uid,
  ...(cluster && { 'cloudctl.io/cluster': cluster }),
});
const from = (uids) => ({ 'cloudctl.io/adopt-from-uid': uids });
const uidOf = (world) => world.composite(APP).metadata.uid;
const granted = (world, arn) =>
  JSON.stringify(world.cloud.all().filter((one) => one.arn.includes(':iam:'))).includes(arn);

// biome-ignore format: a table
const TAG_TABLE = [
  { when: 'it has no tags', tags: {}, refusal: 'AdoptRequired' },
  { when: 'it has no tags and the entry says adopt', tags: {}, adopt: true },
  { when: 'it has only release tags', tags: { 'cloudctl.io/released-from': APP }, refusal: 'AdoptRequired' },
  { when: 'another app owns it, whatever this one says', tags: tagsOf('shop/other', 'old', 'test'), adopt: true, annotations: from('old,test/old'), reclaim: true, refusal: 'OwnedByAnotherCR' },
  { when: 'another cluster owns it', tags: tagsOf(APP, 'old', 'blue'), adopt: true, annotations: from('old'), reclaim: true, refusal: 'OwnedByAnotherCluster' },
  { when: 'the annotation names that cluster', tags: tagsOf(APP, 'old', 'blue'), annotations: from('blue/old') },
  { when: 'an earlier app left it, even with adopt', tags: tagsOf(APP, 'old', 'test'), adopt: true, annotations: from('other'), refusal: 'PreviousIncarnation' },
  { when: 'the annotation names that app among others', tags: tagsOf(APP, 'old', 'test'), annotations: from('other, old') },
  { when: 'the settings reclaim', tags: tagsOf(APP, 'old', 'test'), reclaim: true },
  { when: 'the settings reclaim, but nothing shows the cluster', tags: tagsOf(APP, 'old'), reclaim: true, refusal: 'PreviousIncarnation' },
];

describe.each(NAMED)('Invariant 1: look before writing to a $noun', (subject) => {
  test.each(TAG_TABLE)('when $when', ({ tags, adopt, annotations, reclaim, refusal }) => {
    const world = stage({}, { reclaimPreviousIncarnation: reclaim === true });
    const { arn } = subject.seed(world, subject.awsName, { tags });
    world.apply(appWith(subject, { adopt }, annotations)).settle();

    expect(world.cloud.all(subject.kind).map((one) => one.arn)).toEqual([arn]);
    if (refusal) {
      expect(entry(world, APP, idOf(subject))).toMatchObject({ state: 'NeedsVerification', reason: refusal });
      expect(writersOf(world, arn)).toEqual([]);
      expect(granted(world, arn)).toBe(false);
      expect(JSON.stringify(world.report(APP).connection)).not.toContain(subject.awsName);
    } else {
      expect(reasons(world, APP)).toEqual([]);
      expect(world.cloud.get(arn).tags).toMatchObject(tagsOf(APP, uidOf(world), 'test'));
    }
  });

  test('one that is ours gets its missing cluster tag', () => {
    const world = stage().apply(emptyApp());
    const { arn } = subject.seed(world, subject.awsName, { tags: tagsOf(APP, uidOf(world)) });
    world.apply(appWith(subject)).settle();
    expect(world.cloud.get(arn).tags['cloudctl.io/cluster']).toBe('test');
  });

  test('force-reconcile finds that the tags of another app have been removed', () => {
    const world = stage();
    const { arn } = subject.seed(world, subject.awsName, { tags: tagsOf('shop/other', 'old', 'test') });
    world.apply(appWith(subject, { adopt: true })).settle();
    world.cloud.change(arn, { tags: { team: 'blue' } });
    expect(reasons(world.converge(), APP)).toContain('OwnedByAnotherCR');
    world.apply(appWith(subject, { adopt: true }, { 'cloudctl.io/force-reconcile': '1' })).settle();
    expect(reasons(world, APP)).toEqual([]);
  });
});

test('Invariant 1: a stack whose name is taken is never written to', () => {
  const world = stage();
  const { arn } = stack.seed(world, stack.awsName, {});
  world.apply(appWith(stack, { deletionPolicy: 'Delete', force: true })).settle();
  expect(entry(world, APP, idOf(stack)).reason).toBe('NameTaken');

  const named = { 'cloudctl.io/external-ids': `${idOf(stack)}=${arn.split('/').at(-1)}` };
  world.apply(appWith(stack, { deletionPolicy: 'Delete', force: true }, named)).converge();
  expect(entry(world, APP, idOf(stack))).toMatchObject({ state: 'NeedsVerification', reason: 'NameTaken' });
  world.delete(APP).settle();
  expect(writersOf(world, arn)).toEqual([]);
});

test("Invariant 1: a role that is not the app's gets no policy", () => {
  const world = stage();
  const { arn } = world.provider.seed('Role', {
    ...HOME,
    externalName: roleName(SCOPE),
    forProvider: { assumeRolePolicy: TRUST },
  });
  world.apply(appWith(queue)).converge();
  expect(reasons(world, APP)).toContain('NameTaken');
  world.delete(APP).settle();
  expect(writersOf(world, arn)).toEqual([]);
  expect(granted(world, inAws(world, queue).arn)).toBe(false);
});

const policyOf = (...Statement) => JSON.stringify({ Version: '2012-10-17', Statement });
const TRUST = policyOf({ Effect: 'Allow', Principal: { Service: 'ec2.amazonaws.com' }, Action: 'sts:AssumeRole' });

describe('adoption is refused', () => {
  const underForeignKey = (fields) => (world) => fields(key.seed(world, 'alias/theirs', {}).arn);
  // biome-ignore format: a table
  test.each([
    [queue, 'under a key that is not the app’s', underForeignKey((kmsMasterKeyId) => ({ kmsMasterKeyId }))],
    [topic, 'under a key that is not the app’s', underForeignKey((kmsMasterKeyId) => ({ kmsMasterKeyId }))],
    [table, 'under a key that is not the app’s', underForeignKey((kmsKeyArn) => ({ serverSideEncryption: { enabled: true, kmsKeyArn } }))],
    [table, 'with other keys', () => ({ hashKey: 'pk', attribute: [{ name: 'pk', type: 'S' }] }), 'KeySchemaMismatch'],
    [key, 'that is asymmetric', () => ({ customerMasterKeySpec: 'RSA_2048' })],
    [database, 'that is public', () => ({ publiclyAccessible: true })],
    [database, 'of another engine', () => ({ engine: 'mysql' })],
    [database, 'that is not encrypted', () => ({ storageEncrypted: false })],
    [database, 'of another class', () => ({ instanceClass: 'db.r6g.large' })],
    [database, 'that is Multi-AZ', () => ({ multiAz: true })],
    [database, 'of a lower version', () => ({ engineVersion: '16.4' })],
    [database, 'with less storage', () => ({ allocatedStorage: 10 })],
  ].map(([subject, which, fields, reason = 'AdoptionConflict']) => ({ subject, which, fields, reason })))(
    'for a $subject.noun $which',
    ({ subject, fields, reason }) => {
      const world = stage();
      const { arn } = subject.seed(world, subject.awsName, fields(world));
      world.apply(appWith(subject, { adopt: true })).settle();
      expect(entry(world, APP, idOf(subject)).reason).toBe(reason);
      expect(writersOf(world, arn)).toEqual([]);
    },
  );

  test('but an edit that waits for a database of our own is no conflict', () => {
    const world = stage().apply(appWith(database)).settle().apply(emptyApp()).settle();
    world.apply(appWith(database, { instanceClass: 'db.r6g.large' })).settle();
    expect(reasons(world, APP)).toEqual([]);
    expect(inAws(world, database).attributes.instanceClass).toBe('db.r6g.large');
  });
});

test('what cloudctl-operator left moves over, with nothing made again', () => {
  const world = stage();
  const tags = tagsOf(APP, 'operator-uid', 'kube-system-uid');
  const vault = key.seed(world, key.awsName, { tags, enableKeyRotation: true });
  queue.seed(world, queue.awsName, { tags, kmsMasterKeyId: vault.arn });
  topic.seed(world, topic.awsName, { tags, kmsMasterKeyId: vault.arn });
  table.seed(world, table.awsName, { tags, serverSideEncryption: { enabled: true, kmsKeyArn: vault.arn } });
  const files = bucket.seed(world, bucket.awsName, { tags });
  const rule = [{ applyServerSideEncryptionByDefault: { sseAlgorithm: 'aws:kms', kmsMasterKeyId: vault.arn } }];
  world.cloud.change(files.arn, { parts: { BucketServerSideEncryptionConfiguration: { rule } } });
  const seed = (kind, externalName, forProvider) => world.provider.seed(kind, { ...HOME, externalName, forProvider });
  const group = seed('SecurityGroup', '', {
    name: instanceGroupName(SCOPE, 'main'),
    vpcId: world.cloud.networkOf(HOME),
    tags,
  });
  database.seed(world, database.awsName, { tags, kmsKeyId: vault.arn, vpcSecurityGroupIds: [group.attributes.id] });
  const role = seed('Role', roleName(SCOPE), { assumeRolePolicy: TRUST, tags });
  const everything = policyOf({ Effect: 'Allow', Action: 'sqs:*', Resource: 'arn:aws:sqs:*:*:no-longer-declared' });
  seed('RolePolicy', 'cloudctl-derived-policy', { role: roleName(SCOPE), policy: everything });
  const left = world.cloud.all();
  const mark = world.cloud.log.length;

  const encryption = { kmsKeyRef: key.entry.name };
  const spec = specOf([key], ...ENCRYPTABLE.map((subject) => [subject, { encryption }]));
  world.apply(app(APP, spec)).converge();
  expect(world.cloud.log.slice(mark)).toEqual([]);
  expect(world.composite(APP).status.message).toContain('adopt-from-uid: "kube-system-uid/operator-uid"');

  world.apply(settingsWith({ dryRun: true }), app(APP, spec, from('kube-system-uid/operator-uid'))).converge();
  expect(world.cloud.log.slice(mark)).toEqual([]);
  for (const subject of NAMED) expect(entry(world, APP, idOf(subject)).state).toBe('WouldAdopt');

  world.apply(settingsWith()).converge();
  expect(reasons(world, APP)).toEqual([]);
  const changes = world.cloud.log.slice(mark).filter(({ action }) => action !== 'update');
  // The operator gave an app no way to its own database.
  expect(changes.map(({ action, before, after }) => `${action} ${(after ?? before).kind}`).sort()).toEqual([
    'create SecurityGroup',
    'create SecurityGroupEgressRule',
    'create SecurityGroupIngressRule',
  ]);
  for (const { arn } of left.filter((one) => one.tags['cloudctl.io/owner']))
    expect(world.cloud.get(arn).tags).toMatchObject(tagsOf(APP, uidOf(world), 'test'));
  expect(world.composite(APP).status.iamRoleARN).toBe(role.arn);
  expect(granted(world, 'no-longer-declared')).toBe(false);
});

describe.each(FLAVOURS)('an app that is deleted and applied again (%s)', (flavour) => {
  const dedicated = { encryption: { enabled: true } };
  const durable = (world) =>
    world.cloud
      .all()
      .filter(
        ({ kind, name }) =>
          /^(Queue|Topic|Bucket|Table|Instance|Key|Alias|SecurityGroup)$/.test(kind) && !name.includes('network'),
      )
      .map(({ arn, contents, attributes }) => ({ arn, contents, attributes }));

  test.each(ENCRYPTABLE)('finds its $noun, with its data and its key', (subject) => {
    const world = stage({ flavour }).apply(appWith(subject, dedicated)).converge();
    world.cloud.change(inAws(world, subject).arn, { contents: { items: 3 } });
    const before = durable(world);
    const { kmsKeyARN } = entry(world, APP, idOf(subject));

    world.delete(APP).apply(appWith(subject, dedicated)).converge();
    expect(entry(world, APP, idOf(subject)).reason).toBe('PreviousIncarnation');
    const [, printed] = /adopt-from-uid: "([^"]+)"/.exec(world.composite(APP).status.message);

    world.apply(appWith(subject, dedicated, from(printed))).settle();
    expect(reasons(world, APP)).toEqual([]);
    expect(durable(world)).toEqual(before);
    expect(entry(world, APP, idOf(subject))).toMatchObject({ state: 'Verified', kmsKeyARN });
  });

  test('finds its stack through the reader, and takes it only once its UID is named', () => {
    const world = stage({ flavour }).apply(appWith(stack)).converge();
    const [{ arn }, uid] = [inAws(world, stack), uidOf(world)];
    const mark = world.delete(APP).settle().cloud.log.length;
    world.apply(appWith(stack)).converge();
    expect(entry(world, APP, idOf(stack)).reason).toBe('PreviousIncarnation');
    expect(writersOf(world, arn, mark)).toEqual([]);

    world.apply(appWith(stack, {}, from(uid))).converge();
    expect(entry(world, APP, idOf(stack))).toMatchObject({ state: 'Verified', arn });
  });

  test('without the reader, finds its stack by the id in the annotation', () => {
    const world = stage({ flavour, reader: false }).apply(appWith(stack)).converge();
    const [{ arn }, uid] = [inAws(world, stack), uidOf(world)];
    world
      .delete(APP)
      .settle()
      .apply(appWith(stack, {}, from(uid)))
      .converge();
    expect(world.composite(APP).status.message).toContain('cloudctl.io/external-ids');

    const named = { ...from(uid), 'cloudctl.io/external-ids': `${idOf(stack)}=${arn.split('/').at(-1)}` };
    world.apply(appWith(stack, {}, named)).converge();
    expect(entry(world, APP, idOf(stack))).toMatchObject({ state: 'Verified', arn });
  });
});

test('a rebuilt cluster of the same name takes its data back by one setting, and its network with some help', () => {
  const spec = specOf([key], ...ENCRYPTABLE.map((subject) => [subject, { encryption: { kmsKeyRef: 'vault' } }]));
  const lost = stage().apply(app(APP, spec)).converge();
  const { cloud, store } = lost.snapshot();
  const empty = { ...stage().snapshot(), cloud };
  const rebuilt = new World({ run: runFunction }, { ...empty, store: { ...empty.store, uids: store.uids } });

  rebuilt.apply(settingsWith({ reclaimPreviousIncarnation: true }), app(APP, spec)).converge();
  // No resource names the group of the pods, so it alone needs its id.
  expect(rebuilt.report(APP).problems.filter(({ reason }) => reason === 'NameTaken')).toHaveLength(1);
  const pods = lost.composed(APP)['ec2-securitygroup/pod-network-identity'].status.atProvider.id;
  rebuilt.apply(app(APP, spec, { 'cloudctl.io/external-ids': `ec2-securitygroup/pod-network-identity=${pods}` }));
  // Rules cannot be found at all. The old ones still work, and AWS refuses to have them twice.
  expect(rebuilt.converge().composite(APP).status.message).toContain('InvalidPermission.Duplicate');
  expect(rebuilt.cloud.log.filter(({ action }) => action !== 'update')).toEqual([]);
  for (const { arn } of rebuilt.cloud.all().filter(({ kind }) => kind.endsWith('Rule'))) rebuilt.cloud.destroy(arn);
  expect(rebuilt.converge().isReady(APP)).toBe(true);
});

test('a failed attempt to create a security group does not lose its VPC', () => {
  const world = stage();
  world.provider.fault = (operation) => (operation === 'create' ? 'Throttling' : undefined);
  world.apply(appWith(database)).elapse(120, 30);
  world.provider.fault = undefined;
  expect(reasons(world.converge(), APP)).toEqual([]);
  expect(inAws(world, { kind: 'SecurityGroup', awsName: instanceGroupName(SCOPE, 'main') }).attributes.vpcId).toBe(
    world.cloud.networkOf(HOME),
  );
});
