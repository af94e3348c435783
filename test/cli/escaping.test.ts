import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { app, settings } from '../support/fleet.ts';
import { HOSTILE, hostileFleet } from './hostile.ts';
import { appdeps, folder } from './run.ts';

const ACTIVE = /[^\n\P{Cc}]|[\p{Cf}\p{Zl}\p{Zp}]/u;
const written = (objects) =>
  folder({ 'apps.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }) });
const hostile = () => written(hostileFleet(HOSTILE));
const planning = () => ['plan', '--from', written([settings(), app('shop/stock')]), '--to', hostile()];

describe('tenant text', () => {
  it.each([
    ['render', () => ['render', hostile()]],
    ['render -o yaml', () => ['render', hostile(), '-o', 'yaml']],
    ['render -o json', () => ['render', hostile(), '-o', 'json']],
    ['plan', planning],
    ['plan -o json', () => [...planning(), '-o', 'json']],
    ['plan -o markdown', () => [...planning(), '-o', 'markdown']],
    ['graph', () => ['graph', hostile()]],
    ['graph -o dot', () => ['graph', hostile(), '-o', 'dot']],
    ['access', () => ['access', hostile(), '--resource', 'shop/stock/sqs/levels']],
  ])('cannot steer a terminal or a CI runner through %s', async (_, args) => {
    const { stdout, stderr } = await appdeps(...args());
    expect(stdout).toContain('forged');
    expect(stdout + stderr).not.toMatch(ACTIVE);
    expect(stdout + stderr).not.toMatch(/^\s*(::|##vso\[|# Approved)/m);
  });

  it('cannot steer a terminal through an error', async () => {
    const { code, stderr } = await appdeps(
      'render',
      written([app('shop/stock', Object.fromEntries(HOSTILE.map((key) => [key, 1])))]),
    );
    expect(code).toBe(2);
    expect(stderr).not.toMatch(ACTIVE);
    expect(stderr).not.toMatch(/^(?!error: )./m);
  });

  it('reads back unchanged from YAML', async () => {
    const apps = parseAllDocuments((await appdeps('render', hostile(), '-o', 'yaml')).stdout).map((document) =>
      document.toJS(),
    );
    const { spec } = apps.find(({ kind, metadata }) => kind === 'AppDependencies' && metadata.name === 'stock');
    expect(spec.sns.consumes.map(({ name }) => name)).toEqual(HOSTILE);
  });

  it('stays inside the fences of the markdown', async () => {
    const { stdout } = await appdeps(...planning(), '-o', 'markdown');
    // As CommonMark reads it: only a line of as many backticks or more, and nothing else, closes a fence.
    const outside = stdout.replace(/^(`{3,})diff\n[\s\S]*?^ {0,3}\1`* *$/gm, '');
    expect(outside.split('\n').filter(Boolean)).toEqual([
      '### AppDependencies plan',
      expect.stringMatching(/^- \*\*Access widens for \d+ apps.\*\*$/),
      '- No data is deleted.',
      expect.stringMatching(/^- (Nothing is refused.|\*\*Refused: \d+ edits?.\*\*)$/),
      '#### `shop/other` (new)',
      '#### `shop/stock`',
    ]);
  });

  it.each([
    ['mermaid', /"(?:[A-Za-z0-9 ./,()-]|#\d+;|<br>)*"/g],
    ['dot', /"(?:[^"\\\n]|\\["\\n])*"/g],
  ])('changes nothing but the labels of the %s', async (format, label) => {
    const skeleton = async (texts) => {
      const { stdout } = await appdeps('graph', written(hostileFleet(texts)), '-o', format);
      return stdout.replace(label, '""').replace(/\d+/g, '0').split('\n').sort();
    };
    expect(await skeleton(HOSTILE)).toEqual(await skeleton(HOSTILE.map((_, index) => `plain-${index}`)));
  });
});
