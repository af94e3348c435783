import { describe, expect, it } from 'vitest';
import type { ReadEvent } from '../../function/server/aws-reader.ts';
import { ACCOUNT, fakeAws, QUERIES, queueCounts, secretValue } from './fake-aws.ts';

const OTHER = '444455556666';
const emptyTable = { Scan: { json: { Count: 0 } } };

describe('the account guard', () => {
  it("reads nothing with another account's credentials", async () => {
    const aws = await fakeAws({ ...emptyTable, GetCallerIdentity: { xml: `<Account>${OTHER}</Account>` } });
    expect(await aws.reader.emptiness(QUERIES.dynamodb)).toEqual({
      state: 'unknown',
      why: expect.stringMatching(`${OTHER}.*${ACCOUNT}`),
    });
    expect(aws.callsTo('Scan')).toEqual([]);
  });

  it('reads nothing until the account is known, and then asks for it only once', async () => {
    const aws = await fakeAws({ ...emptyTable, GetCallerIdentity: { xml: '' } });
    expect(await aws.reader.emptiness(QUERIES.dynamodb)).toMatchObject({ state: 'unknown' });
    aws.script.GetCallerIdentity = { xml: `<Account>${ACCOUNT}</Account>` };
    for (let pass = 0; pass < 2; pass++) {
      aws.clock.now += 60_000;
      expect(await aws.reader.emptiness(QUERIES.dynamodb)).toMatchObject({ state: 'known' });
    }
    expect(aws.calls.map((call) => call.operation)).toEqual(['GetCallerIdentity', 'GetCallerIdentity', 'Scan', 'Scan']);
  });

  it.each([
    ['account', QUERIES.dynamodb.arn.replace(ACCOUNT, OTHER)],
    ['region', QUERIES.dynamodb.arn.replace('eu-west-1', 'us-east-1')],
    ['name', `${QUERIES.dynamodb.arn}-2`],
    ['service', QUERIES.sqs.arn],
  ])('refuses an ARN of another %s', async (_, arn) => {
    const aws = await fakeAws(emptyTable);
    expect(await aws.reader.emptiness({ ...QUERIES.dynamodb, arn })).toMatchObject({ state: 'unknown' });
    expect(aws.calls).toEqual([]);
  });

  it("refuses another account's secret", async () => {
    const aws = await fakeAws({ GetSecretValue: secretValue('p') });
    const secretArn = QUERIES.secret.secretArn.replace(ACCOUNT, OTHER);
    expect(await aws.reader.credentials({ ...QUERIES.secret, secretArn })).toMatchObject({ state: 'unknown' });
    expect(aws.calls).toEqual([]);
  });
});

describe('a role to assume', () => {
  const roleArn = `arn:aws:iam::${ACCOUNT}:role/reader`;
  const signer = ({ headers }) => /Credential=(\w+)/.exec(headers.authorization)![1];
  const granted = (key: string, expires: string) => ({
    xml: `<Credentials><AccessKeyId>${key}</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>${expires}</Expiration></Credentials>`,
  });

  it('is assumed once, and signs the calls to every service', async () => {
    const aws = await fakeAws({
      ...emptyTable,
      GetQueueAttributes: queueCounts('0', '0', '0'),
      AssumeRole: granted('ROLEKEY', '2999-01-01T00:00:00Z'),
    });
    await Promise.all([
      aws.reader.emptiness({ ...QUERIES.dynamodb, roleArn }),
      aws.reader.emptiness({ ...QUERIES.sqs, roleArn }),
    ]);
    expect(aws.calls.map((call) => `${call.operation} ${signer(call)}`).sort()).toEqual([
      'AssumeRole OWNKEY',
      'GetCallerIdentity ROLEKEY',
      'GetQueueAttributes ROLEKEY',
      'Scan ROLEKEY',
    ]);
    expect(aws.callsTo('AssumeRole')[0]!.input.RoleArn).toBe(roleArn);
  });

  it('is assumed again once its credentials expire', async () => {
    const aws = await fakeAws({ ...emptyTable, AssumeRole: granted('OLDKEY', '2001-01-01T00:00:00Z') });
    await aws.reader.emptiness({ ...QUERIES.dynamodb, roleArn });
    aws.script.AssumeRole = granted('NEWKEY', '2999-01-01T00:00:00Z');
    aws.clock.now += 60_000;
    await aws.reader.emptiness({ ...QUERIES.dynamodb, roleArn });
    expect(aws.callsTo('Scan').map(signer)).toEqual(['OLDKEY', 'NEWKEY']);
  });

  it("is named when denied, and the reader's own answer does not stand in", async () => {
    const aws = await fakeAws({ ...emptyTable, AssumeRole: { error: 'AccessDenied', status: 403 } });
    expect(await aws.reader.emptiness(QUERIES.dynamodb)).toMatchObject({ state: 'known' });
    expect(await aws.reader.emptiness({ ...QUERIES.dynamodb, roleArn })).toEqual({
      state: 'unknown',
      why: expect.stringContaining('denied sts:AssumeRole'),
    });
  });
});

describe('the deadline', () => {
  it.each(['GetCallerIdentity', 'Scan'])('ends a read in which %s hangs', async (operation) => {
    const aws = await fakeAws({ [operation]: 'hang' }, { timeoutMs: 300 });
    expect(await aws.reader.emptiness(QUERIES.dynamodb)).toEqual({
      state: 'unknown',
      why: 'AWS did not answer within 0.3 s',
    });
  });

  it('ends a scan whose empty pages go on and on', async () => {
    let page = 0;
    const aws = await fakeAws(
      { Scan: () => ({ json: { Count: 0, LastEvaluatedKey: { id: { N: `${page++}` } } } }) },
      { timeoutMs: 300 },
    );
    expect(await aws.reader.emptiness(QUERIES.dynamodb)).toEqual({
      state: 'unknown',
      why: 'AWS did not answer within 0.3 s',
    });
  });
});

describe('the cache', () => {
  it('shares one call among concurrent readers', async () => {
    const aws = await fakeAws(emptyTable);
    await Promise.all(Array.from({ length: 20 }, () => aws.reader.emptiness(QUERIES.dynamodb)));
    expect(aws.callsTo('Scan')).toHaveLength(1);
  });

  it('keeps emptiness for five seconds, with the time of the read', async () => {
    const aws = await fakeAws(emptyTable);
    const at = aws.clock.now;
    await aws.reader.emptiness(QUERIES.dynamodb);
    aws.script.Scan = { json: { Count: 1 } };
    aws.clock.now = at + 4_999;
    expect(await aws.reader.emptiness(QUERIES.dynamodb)).toMatchObject({ at, value: { empty: true } });
    aws.clock.now = at + 5_000;
    expect(await aws.reader.emptiness(QUERIES.dynamodb)).toMatchObject({ at: at + 5_000, value: { empty: false } });
  });

  it('follows a rotation within a minute, and tries again sooner after a failure', async () => {
    const aws = await fakeAws({ GetSecretValue: { error: 'AccessDeniedException' } });
    const readAfter = (ms: number) => {
      aws.clock.now += ms;
      return aws.reader.credentials(QUERIES.secret);
    };
    expect(await readAfter(0)).toMatchObject({ state: 'unknown' });
    aws.script.GetSecretValue = secretValue('old');
    expect(await readAfter(5_000)).toMatchObject({ value: { password: 'old' } });
    aws.script.GetSecretValue = secretValue('new');
    expect(await readAfter(59_999)).toMatchObject({ value: { password: 'old' } });
    expect(await readAfter(1)).toMatchObject({ value: { password: 'new' } });
  });

  it("counts an answer's age from when its call began", async () => {
    const aws = await fakeAws({});
    aws.script.Scan = () => {
      aws.clock.now += 3_000;
      return emptyTable.Scan;
    };
    await aws.reader.emptiness(QUERIES.dynamodb);
    aws.clock.now += 2_000;
    await aws.reader.emptiness(QUERIES.dynamodb);
    expect(aws.callsTo('Scan')).toHaveLength(2);
  });

  it('drops the least recently used answer when it is full', async () => {
    const aws = await fakeAws(emptyTable, { maxCacheEntries: 2 });
    for (const name of ['a', 'b', 'a', 'c', 'a', 'b']) {
      await aws.reader.emptiness({ ...QUERIES.dynamodb, name, arn: QUERIES.dynamodb.arn.replace('carts', name) });
    }
    expect(aws.callsTo('Scan').map(({ input }) => input.TableName)).toEqual(['a', 'b', 'c', 'b']);
  });
});

it('reports each answer, and survives a callback that throws', async () => {
  const events: ReadEvent[] = [];
  const onRead = (event: ReadEvent) => {
    events.push(event);
    throw new Error('broken metric');
  };
  const aws = await fakeAws({}, { onRead });
  aws.script.Scan = () => {
    aws.clock.now += 250;
    return emptyTable.Scan;
  };
  await aws.reader.emptiness(QUERIES.dynamodb);
  await aws.reader.emptiness(QUERIES.dynamodb);
  await aws.reader.tags(QUERIES.dynamodb);
  expect(events).toEqual([
    { kind: 'emptiness', service: 'dynamodb', outcome: 'known', cached: false, seconds: 0.25 },
    { kind: 'emptiness', service: 'dynamodb', outcome: 'known', cached: true, seconds: 0 },
    { kind: 'tags', service: 'dynamodb', outcome: 'unknown', cached: false, seconds: 0 },
  ]);
});
