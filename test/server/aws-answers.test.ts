import { expect, test, vi } from 'vitest';
import { MAX_ROUNDS, withAnswers } from '../../function/server/aws-answers.ts';

const queue = (name) => ({ region: 'eu-west-1', accountId: '111122223333', type: 'sqs' as const, arn: name, name });
const known = (value) => ({ state: 'known', value, at: 0 });
const using = (reader) => async () => reader;

test('a pass that asks nothing runs once', async () => {
  const pass = vi.fn(() => 'done');
  expect(await withAnswers(using({}), pass)).toBe('done');
  expect(pass).toHaveBeenCalledOnce();
});

test('an answer may lead to another question, and each is asked once', async () => {
  const reader = {
    tags: vi.fn(async () => known({ owner: 'us' })),
    emptiness: vi.fn(async () => known({ empty: true })),
  };
  const result = await withAnswers(using(reader), (reads) => {
    reads.tags(queue('a'));
    return reads.tags(queue('a')).state === 'known' && reads.emptiness(queue('a'));
  });
  expect(result).toEqual(known({ empty: true }));
  expect([reader.tags.mock.calls.length, reader.emptiness.mock.calls.length]).toEqual([1, 1]);
});

test('answers are not mixed up between resources', async () => {
  const reader = { emptiness: async ({ name }) => known({ empty: name === 'a' }) };
  const result = await withAnswers(using(reader), (reads) => ['a', 'b'].map((name) => reads.emptiness(queue(name))));
  expect(result).toEqual([known({ empty: true }), known({ empty: false })]);
});

test('a pass that never stops asking ends, with its last question unknown', async () => {
  let passes = 0;
  const result = await withAnswers(using({ tags: async () => known({}) }), (reads) =>
    reads.tags(queue(`q${passes++}`)),
  );
  expect([result.state, passes]).toEqual(['unknown', MAX_ROUNDS + 1]);
});

test('a read that hangs, throws or rejects is unknown, and the others still count', async () => {
  const behaviours = {
    hangs: () => new Promise(() => {}),
    throws: () => JSON.parse('secret'),
    rejects: () => Promise.reject(new Error('secret')),
    answers: async () => known({ empty: true }),
  };
  const pass = (reads) => Object.keys(behaviours).map((name) => reads.emptiness(queue(name)));
  const result = await withAnswers(using({ emptiness: ({ name }) => behaviours[name]() }), pass, 20);
  expect(result.map(({ state }) => state)).toEqual(['unknown', 'unknown', 'unknown', 'known']);
  expect(JSON.stringify(result)).not.toContain('secret');
});
