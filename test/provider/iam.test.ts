// The check that ends this tier passes when it finds nothing. These show that it does find what it should.

import { describe, expect, it } from 'vitest';
import type { AwsCall } from '../support/moto.ts';
import { deniedCalls } from './iam.ts';

const ACCOUNT = '111122223333';
const QUEUE = `arn:aws:sqs:eu-central-1:${ACCOUNT}:orders`;
const ROLE = `arn:aws:iam::${ACCOUNT}:role/without-path`;
const OWNED = { 'cloudctl.io/owner': 'shop/cart' };

function call(name: string, resource: object, more: Partial<AwsCall> = {}): AwsCall {
  const [service, operation] = name.split(':') as [string, string];
  const resources = [{ arn: QUEUE, exists: true, tags: OWNED, ...resource }];
  const place = { accountId: ACCOUNT, region: 'eu-central-1' };
  const outcome = { index: 7, at: '', write: true, status: 200 };
  return { ...place, ...outcome, caller: 'provider', service, operation, params: {}, resources, ...more };
}

const createStack = (params: object) =>
  call(
    'cloudformation:CreateStack',
    { arn: `arn:aws:cloudformation:eu-central-1:${ACCOUNT}:stack/extra/*`, exists: false, tags: {} },
    { params: { RoleARN: `arn:aws:iam::${ACCOUNT}:role/appdeps-stacks/runner`, ...params } },
  );
const templateIn = (bucket: string) => ({ TemplateURL: `https://${bucket}.s3.eu-central-1.amazonaws.com/a.yaml` });
const denyAll = JSON.stringify({ Statement: { Effect: 'Deny', Principal: '*', Action: 'sqs:*', Resource: QUEUE } });

describe('deniedCalls', () => {
  it('passes what the policies allow, and the calls of the tests themselves', async () => {
    const calls = [
      call('sqs:DeleteQueue', {}),
      call('sqs:ListQueueTags', {}, { caller: 'reader' }),
      call('sqs:PurgeQueue', {}, { caller: 'test' }),
      createStack(templateIn(`appdeps-templates-${ACCOUNT}`)),
    ];
    expect(await deniedCalls(calls)).toEqual([]);
  });

  describe('on a resource that is missing', () => {
    const inPath = { arn: ROLE.replace('role/', 'role/appdeps/') };
    const missing = (name, arn, more?) => call(name, { arn, exists: false, tags: {} }, { status: 404, ...more });

    it.each([
      ['iam:PutRolePolicy', 'iam:DeleteRole', ROLE, inPath],
      ['iam:AttachRolePolicy', 'iam:DeleteRole', ROLE, inPath],
      ['iam:DeleteRolePolicy', 'iam:DeleteRole', ROLE, inPath],
      ['iam:DetachRolePolicy', 'iam:DeleteRole', ROLE, inPath],
      ['sqs:DeleteQueue', 'sqs:DeleteQueue', QUEUE, {}],
    ])(
      'passes %s that fails after %s, and reports it if the resource is yet to come',
      async (name, deletion, arn, was) => {
        const [deleted, failed] = [call(deletion, was), missing(name, arn)];
        expect(await deniedCalls([deleted, failed])).toEqual([]);
        expect(await deniedCalls([failed, deleted])).toEqual([expect.stringContaining(`${name} on ${arn} is denied`)]);
      },
    );

    it.each([
      ['a read', missing('iam:ListRolePolicies', ROLE, { write: false })],
      ['a write that succeeds', missing('iam:CreateRole', ROLE, { status: 200 })],
    ])('reports %s after the deletion', async (_, denied) => {
      expect(await deniedCalls([call('iam:DeleteRole', inPath), denied])).toEqual([
        expect.stringContaining('is denied'),
      ]);
    });
  });

  it.each([
    ['an action that no policy names', call('sqs:ReceiveMessage', {}), `sqs:ReceiveMessage on ${QUEUE} is denied`],
    ['a resource that lacked its tag', call('sqs:DeleteQueue', { tags: {} }), `sqs:DeleteQueue on ${QUEUE} is denied`],
    ["a resource's own Deny", call('sqs:DeleteQueue', { policy: denyAll }), `sqs:DeleteQueue on ${QUEUE} is denied`],
    ['a role outside the path', call('iam:DeleteRolePolicy', { arn: ROLE }), `on ${ROLE} is denied`],
    ['a write by the reader', call('sqs:DeleteQueue', {}, { caller: 'reader' }), 'reader: sqs:DeleteQueue'],
    [
      'an action that a parameter brings',
      createStack(templateIn('other')),
      's3:GetObject on arn:aws:s3:::other/a.yaml',
    ],
    ['an operation that it cannot map', call('sqs:Unheard', {}), 'sqs:Unheard is not mapped'],
    ['an unknown caller', call('sqs:DeleteQueue', {}, { caller: 'stranger' }), 'stranger: no policy is shipped'],
  ])('reports %s, once', async (_, denied, line) => {
    expect(await deniedCalls([denied, denied])).toEqual([expect.stringContaining(line)]);
  });
});
