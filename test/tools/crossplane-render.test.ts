import { execFile, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { appdeps } from '../cli/run.ts';
import { parseManifests, ROOT, readManifests, yamlFiles } from '../e2e/harness/manifests.ts';
import { launch } from '../server/launch.ts';
import { lacks, tool } from '../support/tools.ts';

const needs = { programs: ['crossplane', 'crossplane-core'], folders: ['APPDEPS_CRDS_DIR'] };
const apps = yamlFiles(join(ROOT, 'examples'))
  .filter((file) => readManifests(file)[0]?.kind === 'AppDependencies')
  .map((file) => relative(ROOT, file));

/** The arguments of the command in the docs, so that what is tested is what a user types. */
function documentedArguments(): string[] {
  const page = readFileSync(join(ROOT, 'docs/crossplane-render.md'), 'utf8');
  const [, line] = /^\.tools\/bin\/crossplane (render (?:.*\\\n)*.*)$/m.exec(page)!;
  return line.split(/[\s\\]+/);
}

describe.skipIf(lacks("previews with Crossplane's CLI", needs))('crossplane render', () => {
  let home;
  afterAll(() => home && rmSync(home, { recursive: true, force: true }));

  function scratch(name, text) {
    home ??= mkdtempSync(join(tmpdir(), 'appdeps-render-'));
    writeFileSync(join(home, name), text);
    return join(home, name);
  }

  const options = () =>
    ({ cwd: ROOT, env: { HOME: dirname(scratch('empty', '')) }, encoding: 'utf8', maxBuffer: 2 ** 26 }) as const;

  /** Starts `appdeps serve` for this test, and gives a way to run the command with some of its words replaced. */
  async function renderer() {
    const { port } = await launch(join(ROOT, 'function/main.ts'), ['serve', '--insecure']).listening();
    return async (replacements: Record<string, string>) => {
      const words = { ...replacements, '.tools/bin/crossplane-core': tool('crossplane-core') };
      const args = [
        ...documentedArguments().map((word) => words[word] ?? word),
        `--function-annotations=render.crossplane.io/runtime-development-target=127.0.0.1:${port}`,
        '--timeout=5m',
      ];
      const { stdout } = await promisify(execFile)(tool('crossplane'), args, options());
      return parseManifests(stdout);
    };
  }

  function validate(flavour, objects) {
    const crds = join(process.env.APPDEPS_CRDS_DIR!, 'provider-aws-v2.6.0', flavour === 'claim' ? 'cluster' : flavour);
    const operator = join(process.env.APPDEPS_CRDS_DIR!, 'external-secrets-v2.9.0');
    // EKS brings this one kind, and there is no schema of it here.
    const known = objects.filter(({ kind }) => kind !== 'SecurityGroupPolicy');
    const file = scratch('rendered.yaml', known.map((object) => stringify(object, { version: '1.1' })).join('---\n'));
    const offline = ['--crossplane-image=', '--error-on-missing-schemas', '--skip-success-results'];
    const args = ['resource', 'validate', `apis/${flavour}.yaml,${crds},${operator}`, file, ...offline];
    return spawnSync(tool('crossplane'), args, options());
  }

  function expectConverged([composite, ...composed], label) {
    expect(composite.status, label).toMatchObject({ phase: 'Ready', message: '' });
    expect(Object.keys(composed.find(({ kind }) => kind === 'ConfigMap').data ?? {}), label).not.toEqual([]);
    expect(
      composed.flatMap(({ spec }) => spec?.managementPolicies),
      label,
    ).toContain('Update');
  }

  it('shows every example converged, and the CLI finds its output valid', async () => {
    const render = await renderer();
    const output = [];
    expect(apps.length).toBeGreaterThan(10);
    const waiting = apps.values();
    const work = async () => {
      for (const file of waiting) {
        const objects = await render({ 'examples/checkout/app.yaml': file, 'examples/checkout': dirname(file) });
        expect(objects[0].metadata.name).toBe(readManifests(join(ROOT, file))[0].metadata.name);
        expectConverged(objects, file);
        output.push(...objects);
      }
    };
    await Promise.all(Array.from({ length: Math.min(availableParallelism(), 4) }, work));
    const { status, stdout } = validate('namespaced', output);
    expect(stdout).toMatch(/^Total \d{3,} resources: 0 missing schemas, \d+ success cases, 0 failure cases$/m);
    expect(status).toBe(0);

    const queue = output.find(({ kind }) => kind === 'Queue');
    queue.spec.forProvider.visibilityTimeout = 30;
    expect(validate('namespaced', [queue])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('visibilityTimeout'),
    });
  });

  it('is one short command', () => {
    const args = ['run', '--silent', 'crossplane-render', '--', 'examples/checkout/app.yaml', '--timeout=5m'];
    const { status, stdout, stderr } = spawnSync('npm', args, { cwd: ROOT, encoding: 'utf8' });
    expect(status, stderr).toBe(0);
    expectConverged(parseManifests(stdout) as any, 'checkout');
  });

  it('says why, when that command cannot start the function', () => {
    const args = ['run', '--silent', 'crossplane-render', '--', 'examples/checkout/app.yaml'];
    const env = { ...process.env, APPDEPS_TTL: 'soon' };
    expect(spawnSync('npm', args, { cwd: ROOT, encoding: 'utf8', env })).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/the function did not start:\n.*APPDEPS_TTL/s),
    });
  });

  it('shows the composite of a claim converged', async () => {
    const [{ apiVersion, kind, metadata, spec }] = readManifests(join(ROOT, 'examples/checkout/app.yaml'));
    const composite = {
      apiVersion,
      kind: 'XAppDependencies',
      metadata: { name: `${metadata.name}-x7k2p` },
      spec: { ...spec, claimRef: { apiVersion, kind, ...metadata } },
    };
    const render = await renderer();
    const objects = await render({
      'examples/checkout/app.yaml': scratch('composite.yaml', stringify(composite)),
      'apis/namespaced.yaml': 'apis/claim.yaml',
      'compositions/namespaced.yaml': 'compositions/claim.yaml',
    });
    expectConverged(objects, 'claim');
    expect(objects.find((object) => object.kind === 'Queue').spec.deletionPolicy).toBe('Orphan');
    const { status, stdout } = validate('claim', objects);
    expect(status, stdout).toBe(0);
  });

  it.each(['aurora', 'replicas'])('finds the cluster-scoped kinds of the example %s valid', async (name) => {
    const { stdout: list } = await appdeps('render', join(ROOT, 'examples', name), '--flavour', 'claim', '-o', 'json');
    const managed = JSON.parse(list).items.filter(({ apiVersion }) => apiVersion.startsWith('rds.'));
    expect(validate('claim', managed).stdout).toMatch(
      /^Total [3-9] resources: 0 missing schemas, \d success cases, 0 failure/m,
    );
  });

  it('shows only probes without the preview key', async () => {
    const render = await renderer();
    const objects = await render({ 'deps.cloudctl.io/preview=true': 'deps.cloudctl.io/preview=false' });
    const managed = objects.filter(({ apiVersion }) => apiVersion.includes('.upbound.io/'));
    expect(managed.length).toBeGreaterThan(0);
    for (const { spec } of managed) expect(spec.managementPolicies).toEqual(['Observe']);
  });
});
