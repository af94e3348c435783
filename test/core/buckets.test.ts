// Invariant 9: a bucket's rules and filters do what they say, or a condition says why not.

import { describe, expect, it } from 'vitest';
import { problemsOf } from '../access/scenes.ts';
import { app, converge, HOME, newWorld, settings, share } from '../support/fleet.ts';
import { inAws } from './passes.ts';

const ID = 'shop/cart';
const FIELD = 'spec.s3.resources[it]';
const bucket = (fields) =>
  app(ID, { s3: { resources: [{ name: 'it', ...fields }] }, sqs: { resources: [{ name: 'work' }] } });
const parts = (world) => inAws(world, ID, 's3/it').parts;
const problems = (world) => problemsOf(world, ID);

describe('lifecycle rules', () => {
  const ruled = (lifecycleRules, more = {}) => bucket({ overrides: { lifecycleRules }, ...more });
  const moving = (transitionAfterDays, transitionStorageClass) => ({ transitionAfterDays, transitionStorageClass });
  const RULES = `${FIELD}.overrides.lifecycleRules`;

  it('keep the order in which an adopted bucket has them, so that they are not written again', () => {
    const rules = ['b', 'a'].map((id) => ({ id, prefix: id, expirationAfterDays: 7 }));
    const rule = rules.map(({ id }) => ({
      id,
      status: 'Enabled',
      filter: [{ prefix: id }],
      expiration: [{ days: 7 }],
    }));
    const older = { transitionDefaultMinimumObjectSize: 'varies_by_storage_class' };
    const world = newWorld({}, settings({ externalNames: ['legacy'] }));
    world.provider.seed('Bucket', { ...HOME, externalName: 'legacy', forProvider: {} });
    world.provider.seed('BucketLifecycleConfiguration', {
      ...HOME,
      externalName: 'legacy',
      forProvider: { bucket: 'legacy', rule, ...older },
    });
    const since = world.cloud.log.length;
    world.apply(ruled(rules, { externalName: 'legacy', adopt: true })).converge();
    expect([world.isReady(ID), parts(world).BucketLifecycleConfiguration]).toMatchObject([true, { rule, ...older }]);
    expect(world.cloud.log.slice(since).map(({ by }) => by?.kind)).not.toContain('BucketLifecycleConfiguration');
  });

  it('may move objects on day 0, and to GLACIER_IR', () => {
    const world = converge([
      ruled([
        { id: 'tier', ...moving(0, 'INTELLIGENT_TIERING') },
        { id: 'cold', ...moving(200, 'GLACIER_IR') },
        { id: 'cool', ...moving(30, 'STANDARD_IA') },
      ]),
    ]);
    expect(problems(world)).toEqual([]);
    expect(parts(world).BucketLifecycleConfiguration.rule.flatMap(({ transition }) => transition)).toEqual([
      { days: 200, storageClass: 'GLACIER_IR' },
      { days: 30, storageClass: 'STANDARD_IA' },
      { days: 0, storageClass: 'INTELLIGENT_TIERING' },
    ]);
  });

  it.each([
    ['STANDARD_IA before day 30', moving(10, 'STANDARD_IA')],
    ['ONEZONE_IA before day 30', moving(29, 'ONEZONE_IA')],
    ['an expiry on the day of the transition', { ...moving(90, 'GLACIER'), expirationAfterDays: 90 }],
  ])('with %s are refused before any write, while the other fields apply', (_, rule) => {
    const world = converge([ruled([{ id: 'purge', expirationAfterDays: 400 }], { sharedWith: [share('a/b')] })]);
    const before = parts(world).BucketLifecycleConfiguration;
    const cors = [{ allowedOrigins: ['*'], allowedMethods: ['GET'] }];
    world
      .apply(
        ruled(
          [
            { id: 'bad', ...rule },
            { id: 'purge', expirationAfterDays: 100 },
          ],
          { cors },
        ),
      )
      .converge();
    expect(problems(world)).toEqual([`InvalidSpec ${RULES}[bad]`]);
    expect(parts(world).BucketLifecycleConfiguration).toEqual(before);
    expect(parts(world).BucketCorsConfiguration.corsRule).toEqual(cors);
    expect(inAws(world, ID, 's3/it').policy).not.toContain('a/b');
  });

  it('that expire objects of a versioned bucket warn of the old versions, and add no expiry', () => {
    const purge = { id: 'purge', expirationAfterDays: 14 };
    const backup = { enabled: true };
    const world = converge([ruled([purge], { backup })]);
    expect([problems(world), world.isReady(ID)]).toEqual([[`OldVersionsNeverExpire ${RULES}[purge]`], true]);
    expect(JSON.stringify(parts(world))).not.toContain('noncurrent');
    world.apply(ruled([{ ...purge, noncurrentVersionExpirationAfterDays: 7 }], { backup })).converge();
    expect([problems(world), problems(converge([ruled([purge])]))]).toEqual([[], []]);
  });

  it('warn of an age that another rule never lets objects reach', () => {
    const world = converge([
      ruled([
        { id: 'keep', expirationAfterDays: 365, ...moving(60, 'GLACIER') },
        { id: 'purge', expirationAfterDays: 14 },
      ]),
    ]);
    expect(problems(world)).toEqual(
      ['expirationAfterDays', 'transitionAfterDays'].map((age) => `FieldIgnored ${RULES}[keep].${age}`),
    );
  });
});

describe('CORS rules', () => {
  const rule = (origin, allowedMethods, more = {}) => ({ allowedOrigins: [origin], allowedMethods, ...more });
  const etag = { exposeHeaders: ['ETag'] };
  const APP = 'https://app.example.com';

  it.each([
    ['a named origin beside *', [rule(APP, ['GET', 'PUT'], etag), rule('*', ['GET'])]],
    ['two patterns', [rule('https://*.example.com', ['GET'], etag), rule('https://app.*', ['GET'])]],
    ['a final slash', [rule(`${APP}/`, ['GET'])]],
    ['no scheme', [rule('app.example.com', ['GET'])]],
    ['the default port', [rule(`${APP}:443`, ['GET'])]],
  ])('with %s are refused, and the earlier ones stay', (_, cors) => {
    const earlier = [rule(APP, ['HEAD'])];
    const world = converge([bucket({ cors: earlier })])
      .apply(bucket({ cors }))
      .converge();
    expect(problems(world)).toEqual([`InvalidSpec ${FIELD}.cors`]);
    expect(parts(world).BucketCorsConfiguration.corsRule).toEqual(earlier);
  });

  it.each([
    ['the same exposed headers', [rule(APP, ['GET', 'PUT'], etag), rule('*', ['GET'], { exposeHeaders: ['etag'] })]],
    ['other methods', [rule(APP, ['PUT'], etag), rule('*', ['GET'])]],
    ['other origins', [rule(APP, ['GET'], etag), rule('https://*.example.org', ['GET']), rule('null', ['GET'])]],
    ['a port, and a pattern with no scheme', [rule('http://localhost:3000', ['GET']), rule('*.example.com', ['GET'])]],
  ])('with %s answer the same in any order, and are taken', (_, cors) => {
    const world = converge([bucket({ cors })]);
    expect([problems(world), parts(world).BucketCorsConfiguration.corsRule.length]).toEqual([[], cors.length]);
  });

  it('that overlap and differ only in maxAgeSeconds give a warning', () => {
    const world = converge([bucket({ cors: [rule(APP, ['GET'], { maxAgeSeconds: 60 }), rule('*', ['GET'])] })]);
    expect([problems(world), world.isReady(ID)]).toEqual([[`FieldIgnored ${FIELD}.cors`], true]);
  });
});

describe('notification filters', () => {
  const filtered = (...filters) =>
    converge([
      bucket({ notifications: filters.map((one) => ({ queue: 'work', events: ['s3:ObjectCreated:*'], ...one })) }),
    ]);

  it.each([
    ['events/day=1/', 'events/day%3D1/'],
    ['my files/', 'my+files/'],
    ['größe/🙂', 'gr%C3%B6%C3%9Fe/%F0%9F%99%82'],
    ['100%/', '100%25/'],
    ['events/day%3D1/my+files/', 'events/day%3D1/my+files/'],
    ['a%3Db=c', 'a%3Db%3Dc'],
    ["it's_(1)-2.!/", "it's_(1)-2.!/"],
  ])('%s reaches S3 as %s', (text, sent) => {
    const world = filtered({ prefix: text, suffix: text });
    expect(parts(world).BucketNotification.queue).toMatchObject([{ filterPrefix: sent, filterSuffix: sent }]);
    expect(world.isReady(ID)).toBe(true);
  });

  it.each([
    ['a * in the prefix', [{ prefix: 'uploads/*' }]],
    ['a * in the suffix', [{ suffix: '*.jpg' }]],
    ['too many characters once encoded', [{ prefix: 'ü'.repeat(200) }]],
    ['two spellings of one prefix', [{ prefix: 'a b/' }, { prefix: 'a+b/' }]],
  ])('with %s are refused', (_, filters) => {
    const world = filtered(...filters);
    expect([problems(world), parts(world).BucketNotification.queue]).toEqual([
      [`InvalidSpec ${FIELD}.notifications`],
      [],
    ]);
  });
});
