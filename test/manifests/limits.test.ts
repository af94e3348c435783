import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { readManifests } from '../../function/manifests/read.ts';

it('refuses oversized, deep and alias-bombed input by name, within a 192 MB heap', () => {
  const script = fileURLToPath(new URL('hostile-inputs.ts', import.meta.url));
  const output = execFileSync(process.execPath, ['--max-old-space-size=192', '--import', 'tsx', script], {
    encoding: 'utf8',
  });
  const lines = output.trim().split('\n');
  const [large, deep, aliases] = [/too large|larger than/, /levels deep/, /aliases .* too much/].map((pattern) =>
    expect.stringMatching(pattern),
  );
  expect(Object.fromEntries(lines.map((line) => JSON.parse(line)))).toEqual({
    oversized: large,
    'a huge list': large,
    'a huge mapping': large,
    'millions of documents': large,
    'millions of lines': large,
    'millions of escapes': large,
    'millions of quotes': large,
    'a mistake a byte': expect.stringMatching(/invalid YAML/),
    'deep brackets': deep,
    'deep lists': deep,
    'deep mappings': deep,
    'deep aliases': deep,
    'an alias bomb': aliases,
    'a merge bomb': aliases,
    'a long text, aliased': aliases,
    'many unknown fields': expect.stringMatching(/not a known field/),
    'invalid items, just within the limit': expect.stringMatching(/keep at most 20/),
    'many invalid items': large,
  });
});

const fleet = Array.from({ length: 1000 }, (_, index) => ({
  apiVersion: 'deps.cloudctl.io/v1alpha1',
  kind: 'AppDependencies',
  metadata: { name: `app-${index}`, namespace: 'fleet' },
  spec: {
    sqs: {
      resources: [
        { name: 'jobs', sharedWith: [1, 2, 3].map((n) => ({ namespace: 'fleet', name: `app-${index + n}` })) },
      ],
      consumes: [1, 2, 3].map((n) => ({ namespace: 'fleet', name: `app-${index - n}`, resourceName: 'jobs' })),
    },
  },
}));

it.each([
  ['a stream', () => fleet.map((app) => stringify(app)).join('---\n')],
  ['a List', () => stringify({ kind: 'List', items: fleet })],
  ['indented JSON', () => JSON.stringify({ kind: 'List', items: fleet }, null, 4)],
])('takes 1,000 apps with 3,000 grants as %s', (_, text) => {
  expect(readManifests([{ name: 'fleet', text: text() }]).apps).toHaveLength(1000);
});
