// `sharedWithExternal` and `allowServices`.

import { describe, expect, it } from 'vitest';
import { parseSettings } from '../../function/api/settings.ts';
import { runInPreview } from '../../function/preview/stack-outputs.ts';
import { ENCRYPT } from '../conformance/fixture.ts';
import { bucketCalls } from '../conformance/fixtures/s3.ts';
import { fixture as secrets } from '../conformance/fixtures/secretsmanager.ts';
import { OWNER, owning, problems, start } from '../services/scenes.ts';
import { ABROAD, ACCOUNT, abroad, app, ref, settings, share } from '../support/fleet.ts';
import { serviceMay } from '../support/iam.ts';
import { allowedCalls, arnOf, CALLS, callsAt, keyOf, levelAllows } from './calls.ts';
import { encryption, reconcileOnce } from './scenes.ts';

const PARTNER = 'arn:aws:iam::999988887777:role/team/reader';
const principals = [
  { name: 'partner', arns: [PARTNER] },
  { name: 'company', arns: [`arn:aws:iam::${ABROAD}:root`] },
  { name: 'auditor', namespaces: ['books'], arns: ['arn:aws:iam::999988887777:user/auditor'] },
];
const DATA = { principals, allowedServices: ['events', 's3', 'ses', 'cloudfront', 'logs'] };
const entry = (type, fields, spec?) =>
  owning(type, { name: 'it', ...(type === 'dynamodb' && { partitionKey: 'id' }) })(fields, spec);
const opened = (type, fields, data = {}) =>
  start({ ...DATA, ...data })
    .apply(entry(type, fields))
    .settle();
const to = (principal, access?, more = {}) => ({ encryption, sharedWithExternal: [{ principal, access, ...more }] });
const it_ = (world, type) => arnOf(world, OWNER, `${type}/it`);

describe('sharedWithExternal', () => {
  const levels = Object.keys(CALLS).flatMap((type) =>
    ['ReadOnly', 'ReadWrite', ...(type === 'dynamodb' ? [] : ['WriteOnly'])].map((level) => [type, level]),
  );

  it.each(levels)('gives the named role the calls of a %s at %s, and its neighbours none', async (type, level) => {
    const world = opened(type, to('partner', level));
    expect(problems(world)).toEqual([]);
    // It may be an app of another cluster, which has the tag too.
    for (const who of [PARTNER, `${PARTNER} other/app`])
      expect(await allowedCalls(world, who, it_(world, type))).toEqual(callsAt(type, level));
    expect(await allowedCalls(world, `${PARTNER}2 ${OWNER}`, it_(world, type))).toEqual([]);
  });

  it('shares a secret only under a key of its own', async () => {
    const world = opened('secretsmanager', { ...to('partner'), encryption: undefined });
    const calls = () => allowedCalls(world, PARTNER, it_(world, 'secretsmanager'), secrets.calls);
    expect([problems(world), await calls()]).toEqual([['CrossAccountGrant sharedWithExternal[partner]'], []]);
    world
      .apply(entry('secretsmanager', to('partner')))
      .settle()
      .elapse(300, 60);
    const reading = Object.keys(secrets.calls).filter((name) => levelAllows('ReadOnly', secrets.calls[name]));
    expect([problems(world), await calls()]).toEqual([[], reading]);
  });

  it('confines an outsider to its prefix', async () => {
    const world = opened('s3', to('partner', 'ReadWrite', { prefix: 'in/' }));
    const under = (path) => allowedCalls(world, PARTNER, it_(world, 's3'), bucketCalls(path));
    expect(await under('in/a')).toEqual(expect.arrayContaining(['GetObject', 'PutObject', 'ListObjectsV2']));
    expect((await under('out/a')).filter((name) => name !== 'GetBucketLocation')).toEqual([]);
  });

  it('admits a whole account, but no app of it that has lost its own grant', async () => {
    const data = {
      shareWithAccounts: [ABROAD],
      namespaceOverrides: [abroad(['far'], { shareWithAccounts: [ACCOUNT] })],
    };
    const world = opened('sqs', { ...to('company', 'ReadWrite'), sharedWith: [share('far/app', 'ReadWrite')] }, data);
    world
      .apply(app('far/app', { sqs: { consumes: [ref(`${OWNER}/it`)] } }))
      .settle()
      .pause('far/app');
    const calls = (who) => allowedCalls(world, who, it_(world, 'sqs'));
    expect(await calls('far/app')).toEqual(callsAt('sqs', 'ReadWrite'));
    world.apply(entry('sqs', to('company', 'ReadWrite'))).settle();
    expect([await calls('far/app'), await calls(`arn:aws:iam::${ABROAD}:user/anyone`)]).toEqual([
      [],
      callsAt('sqs', 'ReadWrite'),
    ]);
  });

  it.each([
    ['a name that the settings lack', 'partners', 'Did you mean partner?'],
    ['a name that is for other namespaces', 'auditor', 'setting principals'],
  ])('refuses %s, and makes the queue all the same', (_, name, remedy) => {
    const world = opened('sqs', to(name));
    expect([problems(world), world.isReady(OWNER)]).toEqual([
      [`PrincipalNotAllowed sharedWithExternal[${name}]`],
      false,
    ]);
    expect(world.report(OWNER)!.problems[0].message.toLowerCase()).toContain(remedy.toLowerCase());
    expect(world.cloud.get(it_(world, 'sqs'))!.policy).not.toContain('999988887777');
  });

  it.each([
    '*',
    'arn:aws:iam::*:root',
    'arn:aws:iam::999988887777:role/*',
    '999988887777',
    'arn:aws-cn:iam::999988887777:root',
  ])('cannot be made public or unusable by a principal %s', (arn) => {
    const { issues } = parseSettings(settings({ principals: [{ name: 'all', arns: [arn] }] }).data) as any;
    expect(issues[0].field).toContain('data.principals[all]');
  });
});

const RULE = `arn:aws:events:eu-central-1:${ACCOUNT}:rule/karpenter-spot`;
const SITE = `arn:aws:cloudfront::${ACCOUNT}:distribution/E1`;
const from = (service, sourceArn, more = {}) => ({ allowServices: [{ service, sourceArn }], ...more });
const acts = (world, principal, action, arn, source, context = {}) =>
  serviceMay(world, `${principal}.amazonaws.com`, action, arn, source, { 'aws:SourceAccount': ACCOUNT, ...context });

describe('allowServices', () => {
  // biome-ignore format: a table
  it.each([
    ['sqs', 'events', RULE, 'events', 'sqs:SendMessage', ENCRYPT],
    ['sqs', 's3', 'arn:aws:s3:::uploads', 's3', 'sqs:SendMessage', ENCRYPT],
    ['sns', 's3', 'arn:aws:s3:::uploads', 's3', 'sns:Publish', ENCRYPT],
    ['sns', 'ses', `arn:aws:ses:eu-central-1:${ACCOUNT}:configuration-set/mail`, 'ses', 'sns:Publish', ENCRYPT],
    ['s3', 'cloudfront', SITE, 'cloudfront', 's3:GetObject', ['kms:Decrypt']],
    ['s3', 'logs', 'arn:aws:s3:::uploads', 'logging.s3', 's3:PutObject', []],
    ['s3', 'logs', `arn:aws:logs:us-east-1:${ACCOUNT}:delivery-source:site`, 'delivery.logs', 's3:PutObject', []],
    ['s3', 'logs', `arn:aws:elasticloadbalancing:eu-central-1:${ACCOUNT}:loadbalancer/app/web/1`, 'logdelivery.elasticloadbalancing', 's3:PutObject', []],
  ])('lets %s admit %s for %s and no other source', async (type, service, source, principal, action, onKey) => {
    const world = opened(type, from(service, source, onKey.length > 0 && { encryption }));
    const arn = it_(world, type);
    const ask = (asked, one = source, context = {}) => acts(world, principal, asked, type === 's3' ? `${arn}/a` : arn, one, context);
    const others = [ask(action, `${source}2`), ask(action, source, { 'aws:SourceAccount': ABROAD })];
    if (type === 's3') others.push(ask(action === 's3:GetObject' ? 's3:PutObject' : 's3:GetObject'));
    expect([problems(world), await ask(action), (await Promise.all(others)).includes(true)]).toEqual([[], true, false]);
    for (const use of onKey.length > 0 ? ENCRYPT : []) {
      const answers = [source, `${source}2`].map((one) => acts(world, principal, use, keyOf(world, arn), one));
      expect(await Promise.all(answers)).toEqual([onKey.includes(use), false]);
    }
  });

  it("binds EventBridge to a topic's key by encryption context, since it sends no source", async () => {
    const world = opened('sns', from('events', RULE, { encryption }));
    const topic = it_(world, 'sns');
    const statement = JSON.parse(world.cloud.get(keyOf(world, topic)!)!.policy!).Statement.at(-1);
    expect(statement).toMatchObject({ Principal: { Service: 'events.amazonaws.com' } });
    expect(statement.Condition).toEqual({ StringEquals: { 'kms:EncryptionContext:aws:sns:topicArn': topic } });
    expect([problems(world), await acts(world, 'events', 'sns:Publish', topic, RULE)]).toEqual([[], true]);
  });

  it('takes wildcards, and the keys of the app', async () => {
    const logs = { name: 'logs', ...from('logs', '$(S3_IT_ARN)') };
    const spec = { s3: { resources: [{ name: 'it' }, logs] } };
    const pattern = 'arn:aws:events:$(AWS_REGION):$(AWS_ACCOUNT_ID):rule/karpenter-*';
    const world = start(DATA)
      .apply(entry('sqs', from('events', pattern), spec))
      .settle();
    expect([problems(world), await acts(world, 'events', 'sqs:SendMessage', it_(world, 'sqs'), RULE)]).toEqual([
      [],
      true,
    ]);
    expect(
      await acts(world, 'logging.s3', 's3:PutObject', `${arnOf(world, OWNER, 's3/logs')}/a`, it_(world, 's3')),
    ).toBe(true);
  });

  it('presumes in a preview that the output of a stack is a source', () => {
    const template = JSON.stringify({
      Resources: { A: { Type: 'AWS::SNS::Topic' } },
      Outputs: { Id: { Value: { Ref: 'A' } } },
    });
    const data = { ...DATA, cloudformationRoleArns: [`arn:aws:iam::${ACCOUNT}:role/stacks`] };
    const world = start(data, { run: runInPreview });
    for (const source of [
      '$(CLOUDFORMATION_CDN_ID)',
      'arn:aws:cloudfront::$(AWS_ACCOUNT_ID):distribution/$(CLOUDFORMATION_CDN_ID)',
    ]) {
      world
        .apply(entry('s3', from('cloudfront', source), { cloudformation: { stacks: [{ name: 'cdn', template }] } }))
        .settle();
      expect([problems(world), world.cloud.get(it_(world, 's3'))!.policy]).toEqual([
        [],
        expect.stringContaining(':distribution/'),
      ]);
    }
  });

  // biome-ignore format: a table
  it.each([
    ['anything', 'sqs', from('events', '*'), 'InvalidSpec'],
    ['any account', 'sqs', from('events', 'arn:aws:events:*:*:rule/a'), 'InvalidSpec'],
    ['a pattern that swallows the account', 'sqs', from('events', 'arn:aws:events:*'), 'InvalidSpec'],
    ['another account', 'sqs', from('events', RULE.replace(ACCOUNT, ABROAD)), 'InvalidSpec'],
    ['the ARN of another service', 'sqs', from('events', `arn:aws:sns:eu-central-1:${ACCOUNT}:topic`), 'InvalidSpec'],
    ['a key that the app lacks', 'sqs', from('events', '$(SQS_OTHER_ARN)'), 'InvalidSpec'],
    ['logs under a key', 's3', from('logs', 'arn:aws:s3:::uploads', { encryption }), 'NotSupported'],
    ['a bucket for a FIFO queue', 'sqs', from('s3', 'arn:aws:s3:::uploads', { fifo: true }), 'FIFOMismatch'],
  ])('Invariant 4: refuses %s', (_, type, fields, reason) => {
    const world = opened(type, fields);
    expect(problems(world)).toEqual([expect.stringMatching(`^${reason} allowServices\\[`)]);
    expect(world.cloud.get(it_(world, type))!.policy).not.toContain('"Allow"');
  });
});

describe('Invariant 5: what was granted to outsiders ends', () => {
  const open = { ...to('partner', 'ReadWrite'), ...from('events', RULE) };
  const closed = settings({ principals: [], allowedServices: [] });
  const invalid = (fields) => entry('sqs', { ...fields, deletionPolicy: 'Never' });
  const unreadable = app(OWNER, { sqs: { resources: 'none' } });
  const access = async (world, queue) => [
    (await allowedCalls(world, PARTNER, queue)).length > 0,
    await acts(world, 'events', 'sqs:SendMessage', queue, RULE),
  ];

  it.each([
    ['with the items', [entry('sqs', { encryption })], [false, false]],
    ['with the entry', [app(OWNER, {})], [false, false]],
    ['with the names in the settings', [closed], [false, false]],
    [
      'with an ARN in the settings',
      [settings({ ...DATA, principals: [{ name: 'partner', arns: [`${PARTNER}2`] }] })],
      [false, true],
    ],
    ['with the items of an invalid entry', [invalid({ encryption })], [false, false]],
    ['with the settings, for an invalid entry', [invalid(open), closed], [false, false]],
    ['with the settings, for a section that cannot be read', [unreadable, closed], [false, false]],
    ['but not because the entry is invalid', [invalid(open)], [true, true]],
    ['nor because its section cannot be read', [unreadable], [true, true]],
  ])('%s', async (_, edits, left) => {
    const world = opened('sqs', open);
    const queue = it_(world, 'sqs');
    expect(await access(world, queue)).toEqual([true, true]);
    expect(await access(reconcileOnce(world.apply(...edits), OWNER), queue)).toEqual(left);
    const key = world.settle().cloud.get(keyOf(world, queue)!)!.policy!;
    // The key of an entry that cannot be read stays as it is.
    const held = problems(world).some((one) => one.startsWith('InvalidSpec'));
    expect([key.includes(`${PARTNER}"`), key.includes(RULE)]).toEqual(held ? [true, true] : left);
  });
});
