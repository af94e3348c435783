import { describe, expect, it } from 'vitest';
import { ACCOUNT, type Call, fakeAws, QUERIES, queueCounts, REGION, type Reply, secretValue } from './fake-aws.ts';

const subscriptions = (arns: string[], next = '') => ({
  xml: `<Subscriptions>${arns.map((arn) => `<member><SubscriptionArn>${arn}</SubscriptionArn></member>`).join('')}</Subscriptions>${next && `<NextToken>${next}</NextToken>`}`,
});
const versions = (content: string, truncated = false) => ({
  xml: `<Name>files</Name><IsTruncated>${truncated}</IsTruncated>${content}`,
});
const version = (latest: boolean) => `<Version><Key>private-name</Key><IsLatest>${latest}</IsLatest></Version>`;
const lastKey = { id: { S: 'private-name' } };

const EMPTINESS = {
  sqs: 'GetQueueAttributes',
  sns: 'ListSubscriptionsByTopic',
  s3: 'ListObjectVersions',
  dynamodb: 'Scan',
};
type Case = [reason: string, type: keyof typeof EMPTINESS, reply: Reply | ((call: Call) => Reply), detail?: string];

async function emptiness(type: Case[1], reply: Case[2]) {
  return (await fakeAws({ [EMPTINESS[type]]: reply })).reader.emptiness(QUERIES[type]);
}

describe('emptiness', () => {
  it.each<Case>([
    ['a queue with three zero counts', 'sqs', queueCounts('0', '0', '0')],
    ['a topic with no subscription', 'sns', subscriptions([])],
    ['a topic whose only subscription was cancelled', 'sns', subscriptions(['Deleted'])],
    ['a bucket that lists nothing', 's3', versions('')],
    ['a table whose scan ends', 'dynamodb', { json: { Count: 0 } }],
    [
      'a table whose second page ends the scan',
      'dynamodb',
      ({ input }) => ({ json: { Count: 0, LastEvaluatedKey: input.ExclusiveStartKey ? undefined : lastKey } }),
    ],
  ])('%s is empty', async (_, type, reply) => {
    expect(await emptiness(type, reply)).toMatchObject({ state: 'known', value: { empty: true } });
  });

  it.each<Case>([
    ['a visible message', 'sqs', queueCounts('1', '0', '0'), '1 message waiting'],
    ['messages in flight', 'sqs', queueCounts('0', '2', '0'), '2 messages in flight'],
    ['a delayed message', 'sqs', queueCounts('0', '0', '1'), '1 message delayed'],
    [
      'a pending subscription',
      'sns',
      subscriptions(['PendingConfirmation']),
      '1 subscription, 1 awaiting confirmation',
    ],
    [
      'a subscription after an empty page',
      'sns',
      ({ input }) => (input.NextToken ? subscriptions(['arn:1']) : subscriptions([], 'more')),
      '1 subscription',
    ],
    ['pages of subscriptions', 'sns', subscriptions(Array(100).fill('arn:1'), 'more'), 'at least 100 subscriptions'],
    ['an object', 's3', versions(version(true)), 'objects'],
    ['an old version', 's3', versions(version(false)), 'old versions'],
    ['a delete marker', 's3', versions('<DeleteMarker><Key>private-name</Key></DeleteMarker>'), 'delete markers'],
    [
      'an object after an empty page',
      's3',
      ({ input }) =>
        input['key-marker'] ? versions(version(true)) : versions('<NextKeyMarker>k</NextKeyMarker>', true),
      'objects',
    ],
    ['an item', 'dynamodb', { json: { Count: 1, LastEvaluatedKey: lastKey } }, 'at least 1 item'],
    [
      'an item after an empty page',
      'dynamodb',
      ({ input }) => ({ json: input.ExclusiveStartKey ? { Count: 1 } : { Count: 0, LastEvaluatedKey: lastKey } }),
      'at least 1 item',
    ],
  ])('%s is not empty', async (_, type, reply, detail) => {
    expect(await emptiness(type, reply)).toMatchObject({ state: 'known', value: { empty: false, detail } });
  });

  it.each<Case>([
    ['a count is absent', 'sqs', queueCounts('0', '0', undefined)],
    ['a count is blank', 'sqs', queueCounts('', '0', '0')],
    ['a count is negative', 'sqs', queueCounts('-1', '0', '0')],
    ['the counts are of another queue', 'sqs', queueCounts('0', '0', '0', `${QUERIES.sqs.arn}-dlq`)],
    ['the list of subscriptions is absent', 'sns', { xml: '' }],
    ['the subscription pages never end', 'sns', subscriptions([], 'again')],
    ['the listing is of another bucket', 's3', { xml: '<Name>other</Name><IsTruncated>false</IsTruncated>' }],
    ['the listing is cut short with no marker', 's3', versions('', true)],
    ['the scan has no count', 'dynamodb', { json: {} }],
    ['the scan never ends', 'dynamodb', { json: { Count: 0, LastEvaluatedKey: lastKey } }],
    [
      'a later page is denied',
      'dynamodb',
      ({ input }) =>
        input.ExclusiveStartKey
          ? { error: 'AccessDeniedException' }
          : { json: { Count: 0, LastEvaluatedKey: lastKey } },
    ],
  ])('is unknown when %s', async (_, type, reply) => {
    expect(await emptiness(type, reply)).toMatchObject({ state: 'unknown' });
  });

  it('asks for a consistent count, and for no item', async () => {
    const aws = await fakeAws({ Scan: { json: { Count: 0 } } });
    await aws.reader.emptiness(QUERIES.dynamodb);
    expect(aws.callsTo('Scan')[0]!.input).toEqual({
      TableName: 'carts',
      Select: 'COUNT',
      Limit: 1,
      ConsistentRead: true,
    });
  });

  it('tells S3 and SQS whose resource is meant', async () => {
    const aws = await fakeAws({});
    await Promise.all([
      aws.reader.emptiness(QUERIES.s3),
      aws.reader.tags(QUERIES.s3),
      aws.reader.emptiness(QUERIES.sqs),
    ]);
    expect(aws.callsTo('ListObjectVersions')[0]!.headers['x-amz-expected-bucket-owner']).toBe(ACCOUNT);
    expect(aws.callsTo('GetBucketTagging')[0]!.headers['x-amz-expected-bucket-owner']).toBe(ACCOUNT);
    expect(aws.callsTo('GetQueueAttributes')[0]!.input.QueueUrl).toBe(
      `https://sqs.${REGION}.amazonaws.com/${ACCOUNT}/jobs`,
    );
  });

  it("names a queue under its partition's domain", async () => {
    const arn = `arn:aws-cn:sqs:cn-north-1:${ACCOUNT}:jobs`;
    const aws = await fakeAws({ GetQueueAttributes: queueCounts('0', '0', '0', arn) });
    expect(await aws.reader.emptiness({ ...QUERIES.sqs, region: 'cn-north-1', arn })).toMatchObject({ state: 'known' });
    expect(aws.callsTo('GetQueueAttributes')[0]!.input.QueueUrl).toBe(
      `https://sqs.cn-north-1.amazonaws.com.cn/${ACCOUNT}/jobs`,
    );
  });
});

const enabledKey = { json: { KeyMetadata: { KeyState: 'Enabled' } } };

describe('tags', () => {
  const pair = (element: string) =>
    `<${element}><Key>a</Key><Value>1</Value></${element}><${element}><Key>b</Key><Value></Value></${element}>`;
  it.each(['sqs', 'sns', 's3', 'dynamodb', 'kms'] as const)('reads every page for %s', async (type) => {
    const { reader } = await fakeAws({
      ListQueueTags: { json: { Tags: { a: '1', b: '' } } },
      ListTagsForResource: { xml: `<Tags>${pair('member')}</Tags>` },
      GetBucketTagging: { xml: `<TagSet>${pair('Tag')}</TagSet>` },
      ListTagsOfResource: ({ input }) => ({
        json: input.NextToken
          ? { Tags: [{ Key: 'b', Value: '' }] }
          : { Tags: [{ Key: 'a', Value: '1' }], NextToken: 'n' },
      }),
      DescribeKey: enabledKey,
      ListResourceTags: ({ input }) => ({
        json: input.Marker
          ? { Tags: [{ TagKey: 'b', TagValue: '' }] }
          : { Tags: [{ TagKey: 'a', TagValue: '1' }], Truncated: true, NextMarker: 'n' },
      }),
    });
    expect(await reader.tags(QUERIES[type])).toEqual({
      state: 'known',
      value: { a: '1', b: '' },
      at: expect.any(Number),
    });
  });

  it('reads an untagged bucket or queue as having none', async () => {
    const { reader } = await fakeAws({
      GetBucketTagging: { error: 'NoSuchTagSet', status: 404 },
      ListQueueTags: { json: {} },
    });
    for (const type of ['s3', 'sqs'] as const) {
      expect(await reader.tags(QUERIES[type])).toEqual({ state: 'known', value: {}, at: expect.any(Number) });
    }
  });

  it('counts a key that is scheduled for deletion as missing', async () => {
    const { reader } = await fakeAws({ DescribeKey: { json: { KeyMetadata: { KeyState: 'PendingDeletion' } } } });
    expect(await reader.tags(QUERIES.kms)).toMatchObject({ state: 'missing' });
  });
});

describe('credentials', () => {
  it('gives the current username and password, and no other field', async () => {
    const aws = await fakeAws({
      GetSecretValue: { json: { SecretString: '{"username":"admin","password":"p\\"é","host":"h"}' } },
    });
    expect(await aws.reader.credentials(QUERIES.secret)).toEqual({
      state: 'known',
      value: { username: 'admin', password: 'p"é' },
      at: aws.clock.now,
    });
    expect(aws.callsTo('GetSecretValue')[0]!.input).toEqual({
      SecretId: QUERIES.secret.secretArn,
      VersionStage: 'AWSCURRENT',
    });
  });

  it.each<[string, Reply]>([
    ['is not JSON', { json: { SecretString: 'hunter2' } }],
    ['is null', { json: { SecretString: 'null' } }],
    ['has no username', { json: { SecretString: '{"password":"hunter2"}' } }],
    ['has a blank password', secretValue('')],
    ['is binary', { json: { SecretBinary: btoa('hunter2') } }],
    ['arrives cut short', { raw: '{"SecretString":hunter2' }],
    ['is quoted in an error', { error: 'InternalServiceError', message: 'hunter2' }],
  ])('is unknown, and not quoted, when the secret %s', async (_, reply) => {
    const answer = await (await fakeAws({ GetSecretValue: reply })).reader.credentials(QUERIES.secret);
    expect(answer.state).toBe('unknown');
    expect(JSON.stringify(answer)).not.toContain('hunter2');
  });
});

describe.each([
  ['emptiness', 'sqs', 'GetQueueAttributes', 'QueueDoesNotExist'],
  ['emptiness', 'sns', 'ListSubscriptionsByTopic', 'NotFound'],
  ['emptiness', 's3', 'ListObjectVersions', 'NoSuchBucket'],
  ['emptiness', 'dynamodb', 'Scan', 'ResourceNotFoundException'],
  ['tags', 'sqs', 'ListQueueTags', 'QueueDoesNotExist'],
  ['tags', 'sns', 'ListTagsForResource', 'ResourceNotFound'],
  ['tags', 's3', 'GetBucketTagging', 'NoSuchBucket'],
  ['tags', 'dynamodb', 'ListTagsOfResource', 'ResourceNotFoundException'],
  ['tags', 'kms', 'ListResourceTags', 'NotFoundException'],
  ['credentials', 'secret', 'GetSecretValue', 'ResourceNotFoundException'],
])('failures of %s for %s', (kind, type, operation, missingCode) => {
  const read = async (reply: Reply) =>
    (await fakeAws({ DescribeKey: enabledKey, [operation]: reply })).reader[kind](QUERIES[type]);

  it("takes the service's own code as missing", async () => {
    expect(await read({ error: missingCode })).toMatchObject({ state: 'missing' });
  });

  it.each<[string, Reply, RegExp]>([
    ['a denial', { error: 'AccessDenied', status: 403 }, /^AWS denied \w+:\w+ .*IAM policy$/],
    ['throttling', { error: 'ThrottlingException' }, /throttled/],
    ['a server error', { error: 'InternalError', status: 500 }, /failed/],
    ["a proxy's 404", { raw: '', status: 404 }, /failed/],
    ["a proxy's page", { raw: '<html><body>Sign in</body></html>' }, /malformed|failed/],
    ['a dropped connection', 'reset', /failed/],
  ])('takes %s as unknown', async (_, reply, why) => {
    expect(await read(reply)).toEqual({ state: 'unknown', why: expect.stringMatching(why) });
  });

  if (kind === 'emptiness') {
    it('takes a blank answer as unknown', async () => {
      expect(await read({ raw: '' })).toMatchObject({ state: 'unknown' });
    });
  }
});
