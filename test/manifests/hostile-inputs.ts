// Reads each input, and prints what came of it. limits.test.ts runs this under a memory cap.
import { ManifestError } from '../../function/manifests/errors.ts';
import { readManifests } from '../../function/manifests/read.ts';

const times = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n');
const APP = 'apiVersion: deps.cloudctl.io/v1alpha1\nkind: AppDependencies\nmetadata: {name: a}\n';

const inputs = {
  oversized: () => '#'.repeat(17 << 20),
  'a huge list': () => `[${'1,'.repeat(7_000_000)}]`,
  'a huge mapping': () => times(1_000_000, (index) => `k${index}: 1`),
  'millions of documents': () => '---\n'.repeat(4_000_000),
  'millions of lines': () => `a: |\n${' x\n'.repeat(5_000_000)}`,
  'millions of escapes': () => `a: "${'\\n'.repeat(7_000_000)}"`,
  'millions of quotes': () => `a: '${"''".repeat(7_000_000)}'`,
  'a mistake a byte': () => `[${','.repeat(150_000)}]`,
  'deep brackets': () => '['.repeat(1_000_000),
  'deep lists': () => `${'- '.repeat(1_000_000)}x`,
  'deep mappings': () => times(3000, (index) => `${' '.repeat(index)}a:`),
  'deep aliases': () => `a0: &a0 [x]\n${times(300, (index) => `a${index + 1}: &a${index + 1} [*a${index}]`)}`,
  'an alias bomb': () => `a0: &a0 [x]\n${times(30, (i) => `a${i + 1}: &a${i + 1} [${`*a${i},`.repeat(9)}]`)}`,
  'a merge bomb': () =>
    `a0: &a0 {x: 1}\n${times(40, (i) => `a${i + 1}: &a${i + 1} {l: {<<: *a${i}}, r: {<<: *a${i}}}`)}`,
  'a long text, aliased': () => `a: &a ${'x'.repeat(1_000_000)}\nb: [${'*a,'.repeat(10_000)}]`,
  'many unknown fields': () => `${APP}spec:\n${times(40_000, (index) => `  field${index}: 1`)}`,
  'invalid items, just within the limit': () =>
    `${APP}spec: {sqs: {resources: [{name: a, sharedWith: [${'{},'.repeat(55_000)}]}]}}`,
  'many invalid items': () => `${APP}spec: {sqs: {resources: [{name: a, sharedWith: [${'{},'.repeat(150_000)}]}]}}`,
};

for (const [name, input] of Object.entries(inputs)) {
  try {
    readManifests([{ name: 'input.yaml', text: input() }]);
    console.log(JSON.stringify([name, 'accepted']));
  } catch (error) {
    if (!(error instanceof ManifestError)) throw error;
    console.log(JSON.stringify([name, error.problems[0]!.message]));
  }
}
