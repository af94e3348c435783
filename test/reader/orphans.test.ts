import { expect, it } from 'vitest';
import { AwsReadError, listTaggedResources } from '../../function/aws/reader/orphans.ts';
import { ACCOUNT, fakeAws, QUERIES, REGION, type Script } from './fake-aws.ts';

const OWNER = 'cloudctl.io/owner';
const page = (Key: string, arns: string[], PaginationToken = '') => ({
  json: {
    PaginationToken,
    ResourceTagMappingList: arns.map((ResourceARN) => ({ ResourceARN, Tags: [{ Key, Value: 'shop/api' }] })),
  },
});
const list = async (script: Script, options = {}) =>
  listTaggedResources({ ...(await fakeAws(script)).connection, region: REGION, ...options });

it('lists what carries either tag, across pages, once each and in order', async () => {
  const database = `arn:aws:rds:${REGION}:${ACCOUNT}:db:main`;
  const stack = `arn:aws:cloudformation:${REGION}:${ACCOUNT}:stack/cache/0a1b`;
  const found = await list({
    GetResources: ({ input: { TagFilters, PaginationToken } }) => {
      const [{ Key }] = TagFilters;
      if (Key !== OWNER) return page(Key, [QUERIES.s3.arn, QUERIES.sqs.arn]);
      if (!PaginationToken) return page(Key, [QUERIES.sqs.arn, database], 'empty');
      return PaginationToken === 'empty' ? page(Key, [], 'last') : page(Key, [QUERIES.dynamodb.arn, stack]);
    },
  });
  expect(found.map(({ service, name }) => `${service} ${name}`)).toEqual([
    'cloudformation cache',
    'dynamodb carts',
    'rds main',
    's3 files',
    'sqs jobs',
  ]);
  expect(found[3]).toEqual({
    arn: QUERIES.s3.arn,
    service: 's3',
    name: 'files',
    tags: { 'cloudctl.io/released-from': 'shop/api' },
  });
});

it.each<[string, Script, object, RegExp]>([
  [
    'a later page is denied',
    {
      GetResources: ({ input }) =>
        input.PaginationToken ? { error: 'AccessDeniedException' } : page(OWNER, [QUERIES.sqs.arn], 'n'),
    },
    {},
    /denied tag:GetResources/,
  ],
  ['the answer is blank', { GetResources: { json: {} } }, {}, /malformed/],
  ['AWS hangs', { GetResources: 'hang' }, { timeoutMs: 200 }, /did not answer/],
  [
    "the credentials are another account's",
    { GetResources: page(OWNER, []) },
    { accountId: '444455556666' },
    /for account 111122223333/,
  ],
])('gives one line and no partial list when %s', async (_, script, options, message) => {
  const error = await list(script, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(AwsReadError);
  expect(error.message).toMatch(message);
});
