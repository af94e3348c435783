// The default actions of ordinary clients, and the `extraActions` and `tags` of an entry.

import { describe, expect, it } from 'vitest';
import { arnOf } from '../access/calls.ts';
import { reconcileOnce } from '../access/scenes.ts';
import { database, inAws, rolePolicies } from '../core/passes.ts';
import { ROLE_ACTIONS } from '../support/actions.ts';
import { app, ref, settings, share } from '../support/fleet.ts';
import { appMay } from '../support/iam.ts';
import { config, edit, ID, messages, problems, run } from './scenes.ts';

const OWNER = 'billing/invoicer';

describe('the listings of a bucket', () => {
  const owner = (access, prefix?, versioned = true) =>
    app(OWNER, {
      s3: {
        resources: [
          { name: 'files', backup: { enabled: versioned }, sharedWith: [share(ID, access, prefix && { prefix })] },
        ],
      },
    });
  const consumer = { s3: { consumes: [ref(`${OWNER}/files`)] } };
  async function listings(world) {
    const calls = {
      location: ['GetBucketLocation'],
      uploads: ['ListBucketMultipartUploads'],
      versions: ['ListBucketVersions'],
      inside: ['ListBucketVersions', 'in/a'],
      outside: ['ListBucketVersions', 'out/'],
    };
    const allowed: string[] = [];
    for (const [name, [action, prefix]] of Object.entries(calls))
      if (
        await appMay(world, ID, `s3:${action}`, arnOf(world, OWNER, 's3/files'), prefix ? { 's3:prefix': prefix } : {})
      )
        allowed.push(name);
    return allowed.join(' ');
  }

  it.each([
    ['ReadOnly', undefined, 'location uploads versions inside outside'],
    ['ReadWrite', 'in/', 'location inside'],
    ['WriteOnly', undefined, 'location'],
    ['WriteOnly', 'in/', 'location'],
  ])('at %s under %s are given, and enforced on a paused consumer that had more', async (access, prefix, expected) => {
    expect(await listings(run(consumer, [owner(access, prefix)]))).toBe(expected);
    const world = run(consumer, [owner('ReadWrite')]).pause(ID);
    expect(await listings(reconcileOnce(world.apply(owner(access, prefix)), OWNER))).toBe(expected);
  });

  it('have no versions on a bucket that keeps none', async () => {
    expect(await listings(run(consumer, [owner('ReadOnly', undefined, false)]))).toBe('location uploads');
  });
});

describe('extraActions', () => {
  const entries = (more) => ({
    sqs: { resources: [{ name: 'it', ...more('sqs') }] },
    sns: { resources: [{ name: 'it', ...more('sns') }] },
    dynamodb: { resources: [{ name: 'it', partitionKey: 'id', ...more('dynamodb') }] },
    s3: { resources: [{ name: 'it', ...more('s3') }] },
  });
  const EXTRA = {
    sqs: 'PurgeQueue',
    sns: 'ListSubscriptionsByTopic',
    dynamodb: 'PartiQLDelete',
    s3: 'DeleteObjectVersion',
  };

  it.each(['ReadOnly', 'ReadWrite'])(
    "are the owner's, and denied at %s to a grantee whose role allows everything",
    async (level) => {
      const everything = settings({
        permissionSets: [{ name: 'all', statements: [{ actions: ROLE_ACTIONS, resources: ['*'] }] }],
      });
      const owner = app(
        OWNER,
        entries((type) => ({ extraActions: [`${type}:${EXTRA[type]}`], sharedWith: [share(ID, level)] })),
      );
      const world = run({ permissions: [{ name: 'all' }] }, [everything, owner]);
      for (const [type, name] of Object.entries(EXTRA)) {
        const arn = arnOf(world, OWNER, `${type}/it`);
        const may = (id, on) => appMay(world, id, `${type}:${name}`, on + (type === 's3' ? '/a' : ''));
        // The role may make the call on a resource with no policy, so it is the owner's policy that denies it.
        expect([await may(OWNER, arn), await may(ID, arn), await may(ID, `${arn}-other`)], type).toEqual([
          true,
          false,
          true,
        ]);
      }
    },
  );

  it('let the app send to its dead-letter queue, also while the entry cannot be read', async () => {
    const spec = (more) => ({ sqs: { resources: [{ name: 'it', dlq: true, ...more }] } });
    const world = run(spec({}));
    const sends = (more) => appMay(edit(world, spec(more)), ID, 'sqs:SendMessage', arnOf(world, ID, 'sqs/it#dlq'));
    expect([
      await sends({}),
      await sends({ extraActions: ['sqs:SendMessage'] }),
      await sends({ fifo: 7 }),
      await sends({}),
    ]).toEqual([false, true, true, false]);
  });

  it.each([
    ['sqs:PurgeQeue', 'InvalidSpec', 'Did you mean sqs:PurgeQueue?'],
    ['sqs:*', 'InvalidSpec', 'Use one of sqs:PurgeQueue, sqs:SendMessage'],
    ['s3:PutBucketPolicy', 'InvalidSpec', 'or a permission set'],
    ['sqs:ReceiveMessage', 'FieldIgnored', 'without asking'],
  ])('%s is reported, and holds up nothing', (action, reason, remedy) => {
    const world = run({ sqs: { resources: [{ name: 'it', extraActions: [action, 'sqs:PurgeQueue'] }] } });
    expect([problems(world), messages(world)]).toEqual([
      [`${reason} spec.sqs.resources[it].extraActions[${action}]`],
      expect.stringContaining(remedy),
    ]);
    expect(rolePolicies(world, ID)).toEqual(
      rolePolicies(run({ sqs: { resources: [{ name: 'it', extraActions: ['sqs:PurgeQueue'] }] } }), ID),
    );
    expect(config(world)).toHaveProperty('SQS_IT_URL');
  });
});

describe('the tags of an entry', () => {
  const own = (world, id) =>
    Object.fromEntries(
      Object.entries(inAws(world, ID, id).tags).filter(([key]) => !/^(cloudctl|crossplane)/.test(key)),
    );

  it("win over the app's, on the resource and on what comes with it", () => {
    const tags = { Tier: 'gold' };
    const world = run({
      tags: { tier: 'plain', team: 'a' },
      sqs: { resources: [{ name: 'a', dlq: true, encryption: { enabled: true }, tags }, { name: 'b' }] },
      rds: { resources: [database('main', { tags })] },
    });
    for (const id of ['sqs/a', 'sqs/a#dlq', 'kms/sqs#a#key', 'rds/main', 'ec2-securitygroup/main#securitygroup'])
      expect(own(world, id), id).toEqual({ Tier: 'gold', team: 'a' });
    expect(own(world, 'sqs/b')).toEqual({ tier: 'plain', team: 'a' });
  });

  it.each([
    [{ 'Cloudctl.io/Owner': 'billing/invoicer' }, 'InvalidSpec'],
    [{ 'a,b': 'c' }, 'InvalidSpec'],
    [{ k: 'a', K: 'b' }, 'InvalidSpec'],
    [{ a: 'aws:b' }, 'InvalidSpec'],
    [{ ENV: 'dev' }, 'InvalidTags'],
    [{ centre: '' }, 'InvalidTags'],
  ])('leave out %j, and the others apply', (tags, reason) => {
    const platform = settings({
      tags: { env: 'prod', centre: '7' },
      lockedTagKeys: ['env'],
      requiredTagKeys: ['centre'],
    });
    const world = run({ sqs: { resources: [{ name: 'a', tags: { ...tags, fine: 'yes' } }] } }, [platform]);
    expect([own(world, 'sqs/a'), problems(world)[0]]).toEqual([
      { env: 'prod', centre: '7', fine: 'yes' },
      expect.stringContaining(`${reason} spec.sqs.resources[a].tags`),
    ]);
  });

  it('stop at the number that AWS takes', () => {
    const many = (start) => Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`${start}${index}`, 'x']));
    const world = run({ tags: many('a'), sqs: { resources: [{ name: 'a', tags: many('b') }] } });
    expect([own(world, 'sqs/a'), problems(world)]).toEqual([many('a'), ['InvalidSpec spec.sqs.resources[a].tags']]);
  });
});
