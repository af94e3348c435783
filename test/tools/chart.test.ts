// What Helm makes of the chart. test/e2e/chart.test.ts installs it.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseManifests, readManifests } from '../../scripts/package/documents.ts';
import { functionImage, objectName, ROOT, VERSION } from '../../scripts/package/release.ts';
import { kustomize } from '../package/kustomize.ts';
import { FLAVOURS } from '../support/fleet.ts';
import { lacks, tool } from '../support/tools.ts';

const role = (name) => ({ roleArn: `arn:aws:iam::111122223333:role/appdeps-${name}` });
const [{ data: settings }]: any[] = readManifests('package/install/example/settings.yaml');

function template(values = {}, namespace = 'crossplane-system'): any[] {
  const args = ['template', 'appdeps', join(ROOT, 'package/install'), '-n', namespace, '--values=-'];
  const input = JSON.stringify({ repository: 'ghcr.io/appdeps', settings, ...values });
  return parseManifests(execFileSync(tool('helm'), args, { input, encoding: 'utf8', stdio: 'pipe' }));
}

const idOf = ({ kind, metadata }) => `${kind}/${metadata.name}`;
const providersOf = (values) =>
  template(values).flatMap(({ kind, spec }) =>
    kind === 'Provider' ? (/aws-(\w+):/.exec(spec.package)?.[1] ?? []) : [],
  );

/** Without what only one of the two tools adds, such as the empty lines that kustomize puts in a folded text. */
function essence({ metadata: { labels = {}, annotations = {}, ...metadata }, ...object }: any) {
  const { 'app.kubernetes.io/part-of': _label, ...otherLabels } = labels;
  const { 'helm.sh/resource-policy': _policy, ...otherAnnotations } = annotations;
  const { skipDependencyResolution: _skip, ...spec } = JSON.parse(
    JSON.stringify(object.spec ?? {}).replace(/(\\n)+/g, '\\n'),
  );
  return [idOf({ ...object, metadata }), { ...object, spec, metadata, otherLabels, otherAnnotations }];
}

describe.skipIf(lacks('the chart', { programs: ['helm', 'kubectl'] }))('the chart', () => {
  it.each([
    ...FLAVOURS.map((flavour) => [flavour, { flavour }] as const),
    ['example', { providers: role('provider'), reader: role('reader') }] as const,
  ])('has every object of the folder %s, as that has it', (folder, values) => {
    const chart = Object.fromEntries(template(values).map(essence));
    const objects = kustomize(folder);
    expect(objects).not.toEqual([]);
    for (const [id, object] of objects.map(essence)) expect(chart[id as string], `${id}`).toEqual(object);
  });

  it('has the version of the packages, and names them as Crossplane does', () => {
    expect(readManifests('package/install/Chart.yaml')).toMatchObject([
      { version: VERSION.slice(1), appVersion: VERSION },
    ]);
    for (const repository of ['127.0.0.1:5000/a_b/c.d', `registry.example.com/${'long/'.repeat(9)}path`]) {
      const { metadata, spec } = template({ repository }).find(({ kind }) => kind === 'Function');
      expect([metadata.name, spec.package]).toEqual([objectName(spec.package), functionImage({ repository })]);
    }
  });

  it('installs only the providers of the chosen services', () => {
    const always = ['cloudwatch', 'iam', 'kms'];
    expect(providersOf({ services: ['s3'] })).toEqual([...always, 's3']);
    expect(providersOf({ services: ['elasticache'] })).toEqual([...always, 'ec2', 'elasticache', 'rds'].sort());
    const namespaceOverrides = [{ namespaces: ['a'], identity: 'both' }];
    expect(providersOf({ services: ['s3'], settings: { ...settings, namespaceOverrides } })).toContain('eks');
    expect(template({ providers: { install: false } }).map(({ kind }) => kind)).not.toContain('Provider');
  });

  it('pins the family provider before those that depend on it, unless they come from a mirror', () => {
    const first = template().find(({ kind }) => kind === 'Provider');
    expect(first.spec.package).toContain('crossplane-contrib/provider-family-aws:v2.6.0');
    expect(JSON.stringify(template({ providers: { repository: 'mirror.example.com/aws' } }))).not.toContain('family');
  });

  it("follows Crossplane's namespace and the admins' group", () => {
    const text = JSON.stringify(template({ adminGroup: 'platform', providers: role('provider') }, 'upbound-system'));
    expect(text).not.toMatch(/crossplane-system|appdeps:admins/);
    expect(text).toContain("'platform'");
  });

  it("leaves all but the teams' roles when it is uninstalled", () => {
    const removed = template({ providers: role('provider') }).filter(
      ({ metadata: { annotations = {} } }) =>
        annotations['helm.sh/resource-policy'] !== 'keep' && !annotations['helm.sh/hook'],
    );
    expect(removed.map(idOf).sort()).toEqual(
      ['auditor', 'tenant', 'viewer'].map((name) => `ClusterRole/appdeps:${name}`),
    );
  });

  it.each([
    ['repository', { repository: '' }],
    ['services/0', { services: ['lambda'] }],
    ['accountId', { settings: { ...settings, accountId: 111122223333 } }],
    ['regoin', { settings: { ...settings, regoin: 'eu-west-1' } }],
    ['providers/version', { providers: { version: 'v2.7.0' } }],
  ])('refuses a wrong %s by name', (field, values) => {
    expect(() => template(values)).toThrow(field);
  });
});
