// The three indexes of the services agree with each other, and the traits with what is really composed.

import { fromJson, toBinary } from '@bufbuild/protobuf';
import { StructSchema } from '@bufbuild/protobuf/wkt';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { idOf } from '../../function/model/desired.ts';
import { RECORD_ANNOTATION } from '../../function/model/record.ts';
import { MR_KINDS, parseSpec, REGISTRY, SERVICES } from '../../function/services/index.ts';
import { modelFor, PREVIEWS } from '../../function/services/previews.ts';
import { READERS } from '../../function/services/readers.ts';
import { ACCOUNT, app, FLAVOURS, REGION, reasons } from '../support/fleet.ts';
import { CONSUMER, declared, hasFixture, having, OWNER, SUBJECTS, type Subject, stage } from './subjects.ts';

test.each(REGISTRY.entryTypes)('the type $type has a fixture', (type) => {
  const remedy = `Add test/conformance/fixtures/${type.type}.ts, which exports a Fixture (see ../fixture.ts) as \`fixture\`: an example entry, an invalid one, and the IAM calls to allow and to deny`;
  expect(hasFixture(type), remedy).toBe(true);
});

test.each(MR_KINDS)('the preview has a model of $group/$name', ({ group, name }) => {
  expect(modelFor(group, name), 'Add it to `kinds` in the preview.ts of its service').toBeDefined();
});

describe.each(SUBJECTS)('the type $type', (subject) => {
  const { type, traits, has } = subject;

  test('has the traits that the fields of its entry promise', () => {
    expect({
      encryption: typeof traits.encryption === 'object',
      consumes: REGISTRY.shareableTypes.some((one) => one.type === type),
      force: ['empty', 'forced'].includes(traits.deletion.when),
    }).toEqual({ encryption: has('encryption'), consumes: has('sharedWith'), force: has('force') });
  });

  test('has a preview that knows it to hold data, and has a verb for what its owner may do', () => {
    const preview = PREVIEWS[type];
    expect(preview, `Add ${type} to function/services/previews.ts`).toBeDefined();
    expect(modelFor(traits.kinds.primary.group, traits.kinds.primary.name)?.plan?.holdsData).toBe(true);
    if (has('externalName')) expect(preview.presume, 'a preview of an entry with externalName').not.toBe('none');
    const { access } = declared(subject).world.report(OWNER)!;
    const actions = access.flatMap(({ permissions }) => permissions.flatMap((permission) => permission.actions));
    expect(actions.some((action) => action in preview.verbs)).toBe(traits.access !== 'none');
  });

  if (traits.deletion.when === 'empty' || traits.encryption === 'key') {
    test('has a reader for what is asked before its deletion', async () => {
      expect(READERS[type], `Add ${type} to function/services/readers.ts`).toBeDefined();
      const { arnPrefix, load } = READERS[type];
      const { tags, emptiness } = await load();
      expect([typeof tags, emptiness !== undefined]).toEqual(['function', traits.deletion.when === 'empty']);
      const prefix = `arn:aws:${arnPrefix.replace('REGION', REGION).replace('ACCOUNT', ACCOUNT)}`;
      expect(declared(subject).arn.replace(/[^:/]+$/, '')).toBe(prefix);
    });
  }
});

const ALARMS = { alarms: { enabled: true } };

test('every resource that a service desires is among the ids that were fetched first', () => {
  const spies = SERVICES.map((service) => vi.spyOn(service, 'desire'));
  onTestFinished(() => void vi.restoreAllMocks());
  const specs = SUBJECTS.map((one) =>
    one.spec({ ...one.encrypted, ...one.extras, ...(one.has('sharedWith') && one.sharedAt('ReadWrite')) }),
  );
  const consumes = having('sharedWith').map(({ consumer }) => consumer().spec);
  const world = stage().apply(
    app(OWNER, Object.assign({}, ALARMS, ...specs)),
    app(CONSUMER, Object.assign({}, ...consumes)),
  );
  expect([reasons(world.settle(), OWNER), reasons(world, CONSUMER)]).toEqual([[], []]);

  const [desired, unlisted] = [new Set<string>(), new Set<string>()];
  for (const { mock } of spies) {
    mock.calls.forEach(([context], call) => {
      const ids = SERVICES.flatMap((service) => service.ids(context.app.spec, REGISTRY));
      for (const id of mock.results[call].value.map(idOf)) (ids.includes(id) ? desired : unlisted).add(id);
    });
  }
  expect([...unlisted]).toEqual([]);
  expect([...desired]).toEqual(expect.arrayContaining(SUBJECTS.map(({ id }) => id)));
});

describe.each(SUBJECTS)('the size trait is not under the real size, for a $noun and what comes with it', (subject) => {
  const bytesOf = (object) => toBinary(StructSchema, fromJson(StructSchema, JSON.parse(JSON.stringify(object)))).length;

  /** A name much over 200 characters makes a key that a ConfigMap cannot have. */
  function longestName({ spec }: Subject): string {
    let name = 'n'.repeat(200);
    while (parseSpec(spec({ name })).issues.length > 0) name = name.slice(1);
    return name;
  }

  test.each(FLAVOURS)('%s', (flavour) => {
    for (const name of ['n', longestName(subject)]) {
      const spec = subject.spec({ ...subject.encrypted, ...subject.extras, name });
      const world = stage({ flavour })
        .apply(app(OWNER, { ...ALARMS, ...spec }))
        .settle();
      expect(reasons(world, OWNER)).toEqual([]);
      const { desired, report } = world.lastCall(OWNER)!.response;
      const keys = Object.keys(desired);
      const parents = keys.filter((key) => /^[^:]+\/[^:]+$/.test(key) && !key.startsWith('iam/'));
      expect(parents).toContain(`${subject.type}/${name}`);
      // The estimate has separate terms for roles, for the children that give access, and for the text of the entry.
      for (const id of parents) {
        const { size, kinds } = REGISTRY.typeOf(id)!;
        const givesAccess = ({ kind }) =>
          kinds.children.some((one) => one.name === kind && one.deleted === 'withEntry');
        const own = keys.filter((key) => key.split(':')[0] === id && !givesAccess(desired[key].resource));
        const ledger = report!.ledger.filter((one) => `${one.type}/${one.name}` === id);
        const { awsName } = JSON.parse(desired[id].resource.metadata.annotations![RECORD_ANNOTATION]);
        const entryBytes = id === `${subject.type}/${name}` ? 2 * JSON.stringify(spec).length : 0;
        const real = bytesOf({ ...Object.fromEntries(own.map((key) => [key, desired[key]])), ledger });
        expect(real, id).toBeLessThanOrEqual(size.bytes + size.nameRepeats * awsName.length + entryBytes);
      }
    }
  });
});
