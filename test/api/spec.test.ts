import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseSubnetGroupGrant } from '../../function/api/subnet-group-grant.ts';
import { checkTransition, examineSpec, parseSpec, REGISTRY, specSchema } from '../../function/services/index.ts';
import { ACCEPTED, bucket, database, EDITS, EVERYTHING, queue, REF, REFUSED } from './cases.ts';
import { mutatedSpecs } from './mutated-specs.ts';

describe('the schema', () => {
  it.each(ACCEPTED)('accepts %s', (_, spec) => {
    expect(parseSpec(spec)).toMatchObject({ spec, issues: [] });
  });

  it.each(REFUSED)('refuses %s', (_, spec, field, words = '') => {
    expect(parseSpec(spec).issues).toEqual([
      expect.objectContaining({ field: expect.stringContaining(field), message: expect.stringContaining(words) }),
    ]);
  });

  it.each(EDITS)('judges an edit: %s', (_, before, after, field) => {
    const issues = checkTransition(specSchema.parse(before), specSchema.parse(after));
    expect(issues.map((issue) => issue.field.split('[main].')[1])).toEqual(field ? [field] : []);
  });

  it('defaults to Retain, ReadOnly and no key, and leaves the rest absent', () => {
    const { spec } = parseSpec(queue({ encryption: {}, overrides: {}, sharedWith: [{ namespace: 'a', name: 'b' }] }));
    expect(spec.sqs!.resources).toStrictEqual([
      {
        name: 'main',
        fifo: false,
        deletionPolicy: 'Retain',
        encryption: { enabled: false },
        overrides: {},
        sharedWith: [{ namespace: 'a', name: 'b', access: 'ReadOnly' }],
      },
    ]);
  });

  it("does not default a database's encryption or backup to off", () => {
    const [instance] = parseSpec(database({ encryption: {}, backup: {} })).spec.rds!.resources!;
    expect([instance!.encryption, instance!.backup]).toStrictEqual([{}, {}]);
  });

  it('tells an empty list of lifecycle rules from none', () => {
    const rules = (lifecycleRules) =>
      parseSpec(bucket({ overrides: { lifecycleRules } })).spec.s3!.resources![0]!.overrides;
    expect([rules([]), rules(null)]).toStrictEqual([{ lifecycleRules: [] }, {}]);
  });
});

describe('invariant 7: one bad entry does not freeze the rest', () => {
  const names = (spec) => spec.sqs?.resources?.map(({ name }) => name);
  const good = { name: 'good' };
  const inResources = { section: 'sqs', list: 'resources' };

  it.each([
    [
      'an invalid entry is held by name',
      { resources: [{ name: 'bad', dlq: 'yes' }, good] },
      { ...inResources, entry: 'bad', field: 'spec.sqs.resources[bad].dlq' },
    ],
    [
      'a fault deep in an entry drops that entry',
      { resources: [good, { name: 'bad', sharedWith: [{ namespace: 'a', name: 'b', access: 'All' }] }] },
      { ...inResources, entry: 'bad', field: 'spec.sqs.resources[bad].sharedWith[a/b].access' },
    ],
    [
      'every copy of a duplicate goes',
      { resources: [{ name: 'twice' }, good, { name: 'twice', deletionPolicy: 'Delete' }] },
      { ...inResources, entry: 'twice', field: 'spec.sqs.resources[twice]' },
    ],
    [
      'an entry with no name holds the section',
      { resources: [good, null] },
      { ...inResources, field: 'spec.sqs.resources[1]' },
    ],
    [
      'a reference goes by its three parts',
      { resources: [good], consumes: [{ ...REF, access: 'ReadWrite' }] },
      {
        section: 'sqs',
        list: 'consumes',
        entry: 'other/app/thing',
        field: 'spec.sqs.consumes[other/app/thing].access',
      },
    ],
    [
      'a misspelt list holds the section',
      { resources: [good], consume: [] },
      { section: 'sqs', field: 'spec.sqs.consume' },
    ],
  ])('%s', (_, sqs, issue) => {
    const { spec, issues } = parseSpec({ sqs });
    expect(names(spec)).toEqual(['good']);
    expect(issues).toStrictEqual([{ ...issue, message: expect.any(String) }]);
  });

  it('drops the valid copy of a duplicate whose other copy is invalid', () => {
    expect(names(parseSpec({ sqs: { resources: [{ name: 'a' }, { name: 'a', dlq: 1 }] } }).spec)).toEqual([]);
  });

  it('keeps the other sections beside a broken or unknown one', () => {
    const { spec, issues } = parseSpec({ sqs: { resources: [good] }, sns: [], alarms: { enabled: 1 }, dynamo: {} });
    expect(Object.keys(spec)).toEqual(['sqs']);
    expect(issues).toMatchObject([
      { section: 'alarms', field: 'spec.alarms.enabled' },
      { field: 'spec.dynamo', message: expect.stringContaining('did you mean dynamodb?') },
      { section: 'sns', field: 'spec.sns', message: expect.stringContaining('under resources') },
    ]);
  });

  it.each([undefined, null, 'text', []])('never takes %j for an empty spec', (raw) => {
    expect(parseSpec(raw)).toMatchObject({ spec: {}, issues: [{ field: 'spec' }] });
  });

  it("ignores Crossplane's own fields", () => {
    const raw = { crossplane: { resourceRefs: [] }, claimRef: {}, resourceRefs: [], compositionRef: { name: 'a' } };
    expect(parseSpec(raw)).toStrictEqual({ spec: {}, issues: [] });
  });

  it('gives __proto__ and constructor no meaning', () => {
    const { spec, issues } = parseSpec(
      JSON.parse('{"__proto__": {"sns": {}}, "constructor": 1, "sqs": {"resources": [{"name": "__proto__"}]}}'),
    );
    expect(spec.sns).toBeUndefined();
    expect(names(spec)).toEqual(['__proto__']);
    expect(issues.map(({ field }) => field)).toEqual(['spec.__proto__', 'spec.constructor']);
  });

  it('returns a valid spec for any input, and an issue for every entry that it leaves out', () => {
    const junkInside = fc.tuple(fc.constantFrom(...Object.keys(EVERYTHING)), fc.jsonValue());
    const inputs = fc.oneof(
      { arbitrary: mutatedSpecs, weight: 4 },
      fc.anything(),
      junkInside.map(([key, junk]) => ({ ...EVERYTHING, [key]: { resources: [junk, good], consumes: junk } })),
    );
    const holds = fc.property(inputs, (raw: any) => {
      const { spec, issues } = examineSpec(raw);
      expect(specSchema.parse(spec)).toEqual(spec);
      for (const { type: section, entries } of REGISTRY.entryTypes) {
        const { list } = entries as { list: string };
        const declared = raw?.[section]?.[list];
        for (const entry of Array.isArray(declared) ? declared : []) {
          const kept = spec[section]?.[list]?.some(({ name }) => name === entry?.name);
          const held = issues.some(
            (issue) => issue.section === section && [undefined, entry?.name].includes(issue.entry),
          );
          expect(kept || held).toBe(true);
        }
      }
    });
    fc.assert(holds, { seed: 7, numRuns: 1500 });
  });
});

it('reads a subnet group grant, and takes an invalid one for none', () => {
  const spec = { dbSubnetGroupName: 'private', allowedNamespaces: ['crm'] };
  expect(parseSubnetGroupGrant({ ...spec, crossplane: {} })).toEqual(spec);
  expect(parseSubnetGroupGrant({ ...spec, allowedNamespaces: 'crm' })).toBeUndefined();
});
