import { execFileSync } from 'node:child_process';
import { devNull } from 'node:os';
import { expect, it } from 'vitest';
import { parseDocuments } from '../../function/manifests/documents.ts';
import { lacks, tool } from '../support/tools.ts';

const TEXT = `apiVersion: example.com/v1
kind: Sample
metadata: {name: sample}
spec:
  words: [yes, No, oN, y, off, True, ~, null, nULL]
  numbers: [010, 08, 0o17, 0x1F, 0b11, 1_000, 1e3, .5, 5., +1, -1, -0x1, 17.20, 012345678901, 012345670123]
  nearlyNumbers: [1e, e2, "1", 1:30, 2026-01-01, 2026-01-01T00:00:00Z, ., _1, 1.2.3, 1e999, ._5, +]
  tagged: [!!str 5, !!int "5", !Ref 5]
  keys: {on: a, 010: b, 1.50: c}
  first: &first {a: 1, b: 1}
  second: &second {b: 2, c: 2}
  merged: {own: 0, <<: [*first, *second], a: 3}
`;

it.skipIf(lacks('The comparison with kubectl', { programs: ['kubectl'] }))('reads YAML as kubectl does', () => {
  const offline = ['patch', '--local', '--kubeconfig', devNull, '-f', '-', '--type', 'merge', '-p', '{}', '-o', 'json'];
  const theirs = JSON.parse(execFileSync(tool('kubectl'), offline, { input: TEXT, encoding: 'utf8' }));
  expect([...parseDocuments('sample.yaml', TEXT)].map(({ value }) => value)).toEqual([theirs]);
});
