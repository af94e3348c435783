// Invariant 9, for random specs: after an edit of any one field, the account is as it would be had the app been applied
// with the new value from the start, or a condition names that field. An edit that is applied without end throws.

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { unwrap } from '../../function/api/schema-tree.ts';
import { checkTransition, parseSpec, specSchema } from '../../function/services/index.ts';
import { ACCOUNT, app, newWorld } from '../support/fleet.ts';
import { identityPolicies } from '../support/iam.ts';
import { differences, RUNS, SEED, settingsOf } from './account.ts';
import { FIELDS, ID, ITEMS, LISTS, NEEDS, NOT_EDITED, ONLY_RISING, SWITCHES, surroundings, TOPICS } from './fields.ts';

function leavesOf(wrapped, path = ''): string[] {
  const schema = unwrap(wrapped);
  if (schema instanceof z.ZodArray && unwrap(schema.element) instanceof z.ZodObject)
    return leavesOf(schema.element, `${path}[]`);
  if (!(schema instanceof z.ZodObject)) return [path];
  return Object.entries(schema.shape).flatMap(([key, child]) => leavesOf(child, path ? `${path}.${key}` : key));
}

/** A copy of the spec with the fields set. `[]` stands for the first item of a list. */
function withFields(spec, fields: Record<string, unknown>) {
  const copy = structuredClone(spec);
  for (const [path, value] of Object.entries(fields)) {
    const steps = path.split('.');
    const last = steps.pop()!;
    const parent = steps.reduce((object, step, depth) => {
      const name = step.replace('[]', '');
      object[name] ??=
        name === step ? {} : [structuredClone(ITEMS[depth === 1 && `${steps[0]}.${name}`] ?? ITEMS[name])];
      return name === step ? object[name] : object[name][0];
    }, copy);
    parent[last] = structuredClone(value);
  }
  return JSON.parse(JSON.stringify(copy));
}

const needsOf = (path) => Object.assign({}, ...NEEDS.filter(([pattern]) => pattern.test(path)).map(([, more]) => more));

/** A problem names a field if it is about that, or about the part of an entry that holds it. */
function names(problems: readonly { field: string }[], path: string): boolean {
  const plain = (field) => `${field.replace(/^spec\.|\[[^\]]*\]/g, '')}.`;
  return problems.some(({ field }) => {
    const isWholeEntry = /^spec(\.\w+(\.(resources|stacks)\[[^\]]*\])?)?$/.test(field) && plain(field) !== plain(path);
    return !isWholeEntry && (plain(path).startsWith(plain(field)) || plain(field).startsWith(plain(path)));
  });
}

/** By ARN. A role is what it may do, but for reading under a key, which it keeps for the data that is still there. */
function accountOf(world) {
  const granted = (role) =>
    identityPolicies(world, role)
      .flatMap(({ policy }) => policy.Statement)
      .flatMap(({ Action, Resource, Condition }) =>
        [Action]
          .flat()
          .flatMap((action) => [Resource].flat().map((arn) => `${action} ${arn} ${JSON.stringify(Condition)}`)),
      )
      .filter((line) => !line.startsWith('kms:Decrypt'))
      .sort();
  const described = (resource) => {
    const all = settingsOf(resource);
    if (resource.kind === 'Role') return { ...all, inlinePolicy: granted(resource) };
    // AWS never again shows versioning as off, nor forgets the attribute of an expiry that is off.
    if (all.BucketVersioning?.versioningConfiguration.status === 'Suspended')
      all.BucketVersioning = { versioningConfiguration: { status: 'Disabled' } };
    if (all.ttl?.enabled === false) all.ttl = undefined;
    // A parameter that is not sent has the template's default.
    if (resource.kind === 'Stack' && all.templateBody) all.parameters = { Size: 'small', ...all.parameters };
    // Every rule and subscription that is made gets a new id, and a scope means nothing without a filter.
    if (!/Rule$|Subscription$/.test(resource.kind)) return all;
    return {
      ...all,
      arn: '',
      id: '',
      securityGroupRuleId: '',
      filterPolicyScope: all.filterPolicy && all.filterPolicyScope,
    };
  };
  return Object.fromEntries(world.cloud.all().map((resource) => [resource.arn, described(resource)]));
}

/** What the app's pods see, and what would become of each declared resource. */
function clusterOf(world) {
  const objects = Object.entries<any>(world.composed(ID)).filter(
    ([, { apiVersion }]) => !apiVersion.includes('upbound'),
  );
  const forPods = objects.map(([key, { metadata, data, spec }]) => [key, { name: metadata.name, data, spec }]);
  const inUse = world.report(ID).ledger.filter(({ state }) => state === 'Verified');
  const fates = inUse.map(({ type, name, deletionPolicy, force, onDelete }) => [
    `${type}/${name}`,
    { deletionPolicy, force, onDelete },
  ]);
  return { pods: Object.fromEntries(forPods), ledger: Object.fromEntries(fates) };
}

const pictureOf = (world) => ({ account: accountOf(world), cluster: clusterOf(world) });

/** What an edit leaves behind on purpose: resources that hold data, and what comes with them. */
const isRetained = (world, arn) =>
  world.report(ID).ledger.some((entry) => entry.arn === arn && entry.state !== 'Verified') ||
  /:(alias\/|secret:|subgrp:)/.test(arn);

/** In a world that has the external topics, each open to the app's account. */
function run(objects) {
  const world = newWorld({ prefetch: true });
  for (const Resource of TOPICS) {
    const [, , , region, accountId, externalName] = Resource.split(':');
    const Statement = [
      { Effect: 'Allow', Principal: { AWS: `arn:aws:iam::${ACCOUNT}:root` }, Action: 'sns:Subscribe', Resource },
    ];
    const forProvider = { policy: JSON.stringify({ Version: '2012-10-17', Statement }) };
    world.provider.seed('sns/Topic', { accountId, region, externalName, forProvider });
  }
  return world.apply(...objects).converge();
}

describe('Invariant 9: an edit of one field', () => {
  it('is tried for every field of the spec that asks for something', () => {
    const asking = leavesOf(specSchema).filter((path) => !NOT_EDITED.some(([pattern]) => pattern.test(path)));
    const leaves = Object.keys(FIELDS).filter((path) => !path.endsWith('.allowServices'));
    expect(leaves.sort()).toEqual(asking.sort());
  });

  it.each(Object.entries({ ...FIELDS, ...LISTS }))('%s is applied, or named', (path, values) => {
    const section = path.split('.', 2).join('.');
    const siblings = Object.keys(FIELDS).filter((other) => !other.startsWith(path) && other.startsWith(`${section}.`));
    const sibling = fc
      .constantFrom(...siblings, undefined)
      .chain((other) =>
        other === undefined
          ? fc.constant({})
          : fc.constantFrom(...FIELDS[other]).map((value) => ({ ...needsOf(other), [other]: value })),
      );
    const contexts = fc.sample(fc.array(sibling, { maxLength: 4, size: 'max' }), { seed: SEED, numRuns: 500 });
    const edits = values.flatMap((from, index) =>
      values.filter((_, other) => (ONLY_RISING.test(path) ? other > index : other !== index)).map((to) => [from, to]),
    );

    let effects = 0;
    const switches = [{}, ...SWITCHES.filter(([pattern]) => pattern.test(path)).map(([, name]) => ({ [name]: true }))];
    for (const [from, to, switched] of switches.flatMap((one) => edits.map((edit) => [...edit, one]))) {
      for (let tried = 0; tried < Math.ceil(RUNS / 2); ) {
        const base = withFields({}, Object.assign({}, ...contexts.pop()!, needsOf(path), switched));
        const [before, after] = [from, to].map((value) => withFields(base, { [path]: value }));
        const [old, parsed] = [before, after].map(parseSpec);
        if (old.issues.length + parsed.issues.length > 0) continue;
        const story = JSON.stringify({ before, from, to });
        const refused = checkTransition(old.spec, parsed.spec);
        if (refused.length > 0) {
          expect(names(refused, path), story).toBe(true);
          effects++;
          break;
        }

        const others = surroundings(before, after);
        const world = run([...others, app(ID, before)]);
        // A field that is already refused holds its neighbours, and would hide what the edit does.
        if (world.report(ID)!.problems.some((one) => one.reason === 'InvalidSpec' && !names([one], path))) continue;
        tried++;
        const start = pictureOf(world);
        world.apply(app(ID, after)).settle().elapse(180, 60).converge();
        const end = pictureOf(world);
        // This warning follows an edit that was applied, so it does not excuse one that was not.
        const problems = world.report(ID)!.problems.filter(({ reason }) => reason !== 'RebootMayBeDue');
        const named = names(problems, path);
        if (named || differences(start, end).length > 0) effects++;
        if (named) continue;

        const wanted = pictureOf(run([...others, app(ID, after)]));
        const left = Object.entries(end.account).filter(([arn]) => arn in wanted.account || !isRetained(world, arn));
        const wrong = differences({ ...end, account: Object.fromEntries(left) }, wanted);
        expect(wrong, `${story}: ${JSON.stringify(wrong[0])}`).toEqual([]);
      }
    }
    expect(effects, 'no value of the field changes anything').toBeGreaterThan(0);
  });
});
