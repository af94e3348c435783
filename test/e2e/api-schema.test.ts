import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { withoutCrossplaneFields } from '../../function/api/parse-spec.ts';
import { checkTransition, parseSpec } from '../../function/services/index.ts';
import { ACCEPTED, EDITS, EVERYTHING, REFUSED } from '../api/cases.ts';
import { mutatedSpecs } from '../api/mutated-specs.ts';
import { SAMPLES_DIR } from '../support/samples.ts';
import { lacks } from '../support/tools.ts';
import { APP, app } from './harness/apps.ts';
import { type Kube, KubeError } from './harness/kube.ts';
import { ROOT, readManifests, yamlFiles } from './harness/manifests.ts';
import { CONTROL_PLANE, FLAVOURS, sharedStack } from './harness/shared.ts';

const NAMESPACE = 'api-schema';
/** Fewer would not meet the counts below, which show that both verdicts were tried. */
const RUNS = Math.max(400, Number(process.env.APPDEPS_FUZZ_RUNS ?? 0));
const skip = lacks('The API schema tests', CONTROL_PLANE);

/** The spec as the API server would store it, or its reason for refusing. */
async function verdict(request: Promise<any>): Promise<{ spec?: unknown; refusal?: string }> {
  try {
    return { spec: withoutCrossplaneFields((await request).spec) };
  } catch (error) {
    if (error instanceof KubeError && [400, 422].includes(error.status)) return { refusal: error.message };
    throw error;
  }
}

describe.skipIf(skip).each(FLAVOURS)('the API server, in the %s flavour', (flavour) => {
  let kube: Kube;
  beforeAll(async () => {
    ({ kube } = await sharedStack(flavour));
    await kube.namespace(NAMESPACE);
  });

  const path = `/apis/${APP.apiVersion}/namespaces/${NAMESPACE}/appdependencies`;
  const trial = '?dryRun=All&fieldValidation=Strict';
  const tryCreate = (spec, name = 'trial') => verdict(kube.request('POST', path + trial, app(NAMESPACE, name, spec)));
  const tryEdit = (name, spec) => {
    const patch = JSON.stringify([{ op: 'replace', path: '/spec', value: spec }]);
    return verdict(kube.request('PATCH', `${path}/${name}${trial}`, Buffer.from(patch), 'application/json-patch+json'));
  };
  async function withApp(name, spec, use) {
    const paused = app(NAMESPACE, name, spec, { 'crossplane.io/paused': 'true' });
    await kube.create(paused);
    try {
      await use();
    } finally {
      await kube.delete(paused);
    }
  }

  it('serves the kinds with all their CEL rules, which it does only within its cost budget', async () => {
    const crd = await kube.get({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'appdependencies.deps.cloudctl.io' },
    });
    const rulesIn = (object) => JSON.stringify(object.spec.versions[0].schema).match(/"rule":/g)!.length;
    expect(crd.status.conditions).toContainEqual(expect.objectContaining({ type: 'Established', status: 'True' }));
    expect(crd.status.acceptedNames.shortNames).toEqual(['appdeps']);
    expect(rulesIn(crd)).toBeGreaterThanOrEqual(rulesIn(readManifests(join(ROOT, `apis/${flavour}.yaml`))[0]));
  });

  it('accepts every sample and example', async () => {
    const objects = [SAMPLES_DIR, join(ROOT, 'examples')].flatMap(yamlFiles).flatMap(readManifests);
    expect(objects.filter(({ kind }) => kind === APP.kind).length).toBeGreaterThan(7);
    const served = ({ apiVersion, kind }) => kind && kind !== 'Function' && !apiVersion.startsWith('keda.sh/');
    for (const object of objects.filter(served)) {
      const metadata = {
        ...object.metadata,
        name: 'trial',
        ...(object.metadata.namespace && { namespace: NAMESPACE }),
      };
      expect(await kube.apply({ ...object, metadata }, { dryRun: true })).toMatchObject({ ...object, metadata });
    }
  });

  it('accepts full lists within the CEL budget of one request', async () => {
    const many = (count, make) => Array.from({ length: count }, (_, n) => make(`item${n}`));
    const sharedWith = many(20, (name) => ({ namespace: 'other', name }));
    const indexes = many(20, (name) => ({ name, partitionKey: name, sortKey: `${name}-at`, sortKeyType: 'Number' }));
    const full = (section, count, more = {}) => ({
      resources: many(count, (name) => ({ ...EVERYTHING[section].resources[0], name, sharedWith, ...more })),
    });
    const spec = {
      sqs: full('sqs', 50),
      sns: full('sns', 50),
      s3: full('s3', 50),
      dynamodb: full('dynamodb', 50, { indexes }),
      rds: full('rds', 20),
      secretsmanager: full('secretsmanager', 50),
      elasticache: full('elasticache', 20, { sharedWith: sharedWith.map((one) => ({ ...one, access: 'ReadWrite' })) }),
      opensearch: full('opensearch', 10),
    };
    expect((await tryCreate(spec)).refusal).toBeUndefined();
  });

  it('takes a name of 63 characters and no more', async () => {
    expect((await tryCreate({}, 'a'.repeat(63))).refusal).toBeUndefined();
    expect((await tryCreate({}, 'a'.repeat(64))).refusal).toMatch(/metadata.name.*63/);
  });

  it.each(ACCEPTED)('accepts %s, with the defaults that zod gives', async (_, spec) => {
    expect(await tryCreate(spec)).toEqual({ spec: parseSpec(spec).spec });
  });

  it.each(REFUSED)('refuses %s', async (_, spec, field, words = '') => {
    const { refusal } = await tryCreate(spec);
    expect(refusal).toContain(field);
    expect(refusal).toContain(words);
    expect(refusal).not.toMatch(/evaluating rule|no such key/);
  });

  it.each(EDITS)('judges an edit: %s', async (why, before, after, field) => {
    const name = why.toLowerCase().replaceAll(' ', '-');
    await withApp(name, before, async () => {
      const { refusal } = await tryEdit(name, after);
      if (field) expect(refusal).toMatch(new RegExp(`\\.${field}: .*${field} cannot (be changed|decrease)`));
      else expect(refusal).toBeUndefined();
    });
  });

  const seed = FLAVOURS.indexOf(flavour);

  it('agrees with zod on what is valid, and on its defaults', async () => {
    let accepted = 0;
    const agree = fc.asyncProperty(mutatedSpecs, async (raw) => {
      const { spec, issues } = parseSpec(raw);
      expect(await tryCreate(raw), JSON.stringify(issues)).toEqual(
        issues.length ? { refusal: expect.any(String) } : { spec },
      );
      if (issues.length === 0) accepted++;
    });
    await fc.assert(agree, { seed, numRuns: RUNS });
    expect(accepted).toBeGreaterThan(RUNS / 5);
    expect(accepted).toBeLessThan((RUNS * 4) / 5);
  });

  it('agrees with checkTransition on which edits are refused', async () => {
    const before = parseSpec(EVERYTHING).spec;
    let refused = 0;
    const valid = mutatedSpecs.filter((raw) => parseSpec(raw).issues.length === 0);
    const agree = fc.asyncProperty(valid, async (raw) => {
      const issues = checkTransition(before, parseSpec(raw).spec);
      const { refusal } = await tryEdit('everything', raw);
      expect(refusal !== undefined, refusal ?? JSON.stringify(issues)).toBe(issues.length > 0);
      for (const { message } of issues) expect(refusal).toContain(message);
      if (refusal) refused++;
    });
    await withApp('everything', EVERYTHING, () => fc.assert(agree, { seed, numRuns: Math.ceil(RUNS / 2) }));
    expect(refused).toBeGreaterThan(5);
  });
});
