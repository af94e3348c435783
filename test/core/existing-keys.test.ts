// Keys and dead-letter queues that were made elsewhere.

import { describe, expect, it } from 'vitest';
import { admits, allowedCalls, arnOf, callsAt } from '../access/calls.ts';
import { OWNER, start } from '../services/scenes.ts';
import { ACCOUNT, app, HOME, reasons, ref } from '../support/fleet.ts';

const ROOT = {
  Sid: 'Root',
  Effect: 'Allow',
  Principal: { AWS: `arn:aws:iam::${ACCOUNT}:root` },
  Action: 'kms:*',
  Resource: '*',
};
const THEIRS = {
  Sid: 'Logs',
  Effect: 'Allow',
  Principal: { Service: 'logs.amazonaws.com' },
  Action: 'kms:Encrypt',
  Resource: '*',
};
const policyOf = (...Statement) => JSON.stringify({ Version: '2012-10-17', Statement });

/** A queue and its dead-letter queue, as Terraform would have left them. Only the first is under the key. */
function account(by = 'arn', externalNames = ['legacy-*', 'kms:*']) {
  const world = start({ externalNames });
  const seed = (kind, externalName, forProvider) => world.provider.seed(kind, { ...HOME, externalName, forProvider });
  const key = seed('kms/Key', '', { description: 'Theirs', policy: policyOf(ROOT, THEIRS) });
  seed('kms/Alias', 'legacy-data', { targetKeyId: key.name });
  const dead = seed('sqs/Queue', '', { name: 'legacy-dead', messageRetentionSeconds: 600 });
  const kmsMasterKeyId = { arn: key.arn, id: key.name, alias: 'alias/legacy-data' }[by];
  const redrivePolicy = JSON.stringify({ deadLetterTargetArn: dead.arn, maxReceiveCount: 3 });
  const queue = seed('sqs/Queue', '', { name: 'legacy-jobs', kmsMasterKeyId, redrivePolicy });
  return { world, key, queue, dead };
}

const adopting = (key, fields = {}, more = {}) =>
  app(OWNER, {
    kms: { resources: [{ name: 'data', externalName: 'legacy-data', ...key }] },
    sqs: {
      resources: [
        {
          ...{ name: 'jobs', externalName: 'legacy-jobs', adopt: true, encryption: { kmsKeyRef: 'data' } },
          ...{ dlq: true, dlqExternalName: 'legacy-dead', overrides: { maxReceiveCount: 3 }, ...fields },
        },
      ],
    },
    ...more,
  });
const subscribing = (key) =>
  adopting(key, { subscribesTo: [ref(`${OWNER}/events`)] }, { sns: { resources: [{ name: 'events' }] } });

describe('an encrypted queue with a dead-letter queue', () => {
  it.each([
    ['arn', 'alias'],
    ['id', 'id'],
    ['alias', 'alias'],
  ])('that names its key by %s is adopted with no change but tags and policy, the key by its %s', async (by, named) => {
    const { world, key, queue, dead } = account(by);
    world.apply(adopting({ adopt: true, ...(named === 'id' && { externalName: key.name }) })).converge();
    expect(reasons(world, OWNER)).toEqual([]);
    for (const { arn, attributes } of [key, queue, dead])
      expect(world.cloud.get(arn)).toMatchObject({ attributes, tags: { 'cloudctl.io/owner': OWNER } });
    expect([
      world.cloud.get(key.arn)!.policy,
      world.cloud.all('Alias').length,
      world.cloud.all('Queue').length,
    ]).toEqual([key.policy, 1, 2]);
    if (by === 'arn') expect(await allowedCalls(world, OWNER, queue.arn)).toEqual(callsAt('sqs', 'Owner'));
  });

  it.each([
    // The dead-letter queue is listed and is not under the key, so it is adopted by itself.
    ['the key', ['legacy-*'], 'kms:legacy-data', [undefined, OWNER]],
    ['the dead-letter queue', ['legacy-jobs', 'kms:legacy-*'], 'legacy-dead', [undefined, undefined]],
  ])('is not adopted while the settings lack %s', (_, names, missing, owners) => {
    const { world, queue, dead } = account('arn', names);
    const { problems } = world
      .apply(adopting({ adopt: true }))
      .converge()
      .report(OWNER)!;
    expect(problems.find(({ reason }) => reason === 'ExternalNameNotAllowed')?.message).toContain(missing);
    expect([queue, dead].map(({ arn }) => world.cloud.get(arn)!.tags['cloudctl.io/owner'])).toEqual(owners);
    for (const { arn, attributes } of [queue, dead]) expect(world.cloud.get(arn)).toMatchObject({ attributes });
  });

  it.each([
    [{ externalName: 'legacy-typo' }, {}],
    [{ externalName: '00000000-0000-4000-8000-000000000000' }, {}],
    [{}, { dlqExternalName: 'legacy-typo' }],
  ])('makes nothing in place of a name that is wrong: %j %j', (key, fields) => {
    const { world } = account();
    expect(reasons(world.apply(adopting({ adopt: true, ...key }, fields)).converge(), OWNER)).toContain(
      'ExternalResourceNotFound',
    );
    expect([world.cloud.all('Key').length, world.cloud.all('Queue').length]).toEqual([1, 2]);
  });

  it('cannot share its dead-letter queue with another entry', () => {
    const manifest: any = adopting({ adopt: true });
    manifest.spec.sqs.resources.push({
      name: 'other',
      externalName: 'legacy-dead',
      adopt: true,
      deletionPolicy: 'Delete',
    });
    expect(reasons(account().world.apply(manifest).converge(), OWNER)).toContain('NameTaken');
  });
});

describe('an adopted key', () => {
  it('gains our statements beside its own, and is never deleted', async () => {
    const { world, key, queue } = account();
    world.apply(subscribing({ adopt: true, deletionPolicy: 'Delete' })).converge();
    expect(await admits(world, queue.arn, arnOf(world, OWNER, 'sns/events'))).toBe(true);
    const sids = () => JSON.parse(world.cloud.get(key.arn)!.policy!).Statement.map(({ Sid }) => Sid);
    expect(sids()).toEqual(['Root', 'Logs', 'cloudctl-sns-delivery']);
    world
      .apply(adopting({ adopt: true, deletionPolicy: 'Delete' }, { deletionPolicy: 'Delete', force: true }))
      .converge();
    world.apply(app(OWNER, {})).elapse(3 * 3600);
    expect([world.cloud.all('Queue'), sids(), world.cloud.all('Alias').length]).toEqual([[], ['Root', 'Logs'], 1]);
  });

  it('stays managed under its own name while a queue is still under it', () => {
    const { world } = account();
    world
      .apply(adopting({ adopt: true }))
      .converge()
      .apply(adopting({}, { encryption: {} }, { kms: {} }))
      .converge();
    expect([reasons(world, OWNER), world.cloud.all('Key').length]).toEqual([['EncryptionRemovalIgnored'], 1]);
  });
});

describe('a key that is only observed', () => {
  const lacking = (world) =>
    JSON.parse(
      /\[.*\]/.exec(world.report(OWNER).problems.find(({ reason }) => reason === 'KeyPolicyIncomplete').message)![0],
    );

  it('is never written to, and says what its owner must allow until that is there', async () => {
    const { world, key, queue } = account();
    expect(reasons(world.apply(adopting({ observeOnly: true })).converge(), OWNER)).toEqual([]);
    expect(await allowedCalls(world, OWNER, queue.arn)).toEqual(callsAt('sqs', 'Owner'));
    const statements = lacking(world.apply(subscribing({ observeOnly: true })).converge());
    expect([world.isReady(OWNER), world.cloud.all('TopicSubscription'), world.cloud.get(key.arn)]).toEqual([
      false,
      [],
      key,
    ]);

    world.cloud.change(key.arn, { policy: policyOf(ROOT, THEIRS, ...statements) });
    expect([
      reasons(world.converge(), OWNER),
      await admits(world, queue.arn, arnOf(world, OWNER, 'sns/events')),
    ]).toEqual([[], true]);
  });

  // biome-ignore format: a table
  it.each([
    ['any topic', { Action: ['kms:Decrypt', 'kms:GenerateDataKey*'] }, true],
    ['the topics of the account', { Action: 'kms:*', Condition: { ArnLike: { 'aws:SourceArn': `arn:aws:sns:*:${ACCOUNT}:*` } } }, true],
    ['another topic', { Action: 'kms:*', Condition: { ArnEquals: { 'aws:SourceArn': `arn:aws:sns:eu-central-1:${ACCOUNT}:other` } } }, false],
    ['too few actions', { Action: 'kms:Decrypt' }, false],
  ])("is judged as the IAM simulator does, with its owner's statement for %s", async (_, statement, enough) => {
    const { world, key, queue } = account();
    world.cloud.change(key.arn, { policy: policyOf(ROOT, { ...THEIRS, Principal: { Service: 'sns.amazonaws.com' }, ...statement }) });
    world.apply(subscribing({ observeOnly: true })).converge();
    expect([world.isReady(OWNER), await admits(world, queue.arn, arnOf(world, OWNER, 'sns/events'))]).toEqual([enough, enough]);
  });

  it('says so if no role could use it', () => {
    const { world, key } = account();
    world.cloud.change(key.arn, { policy: policyOf(THEIRS) });
    expect(lacking(world.apply(adopting({ observeOnly: true })).converge())).toMatchObject([
      { Principal: ROOT.Principal },
    ]);
  });
});
