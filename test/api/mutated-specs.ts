// Specs on either side of the line between valid and invalid: one part of a valid spec, with a few random edits.
import fc from 'fast-check';
import { specSchema } from '../../function/services/index.ts';
import { type JsonSchema, toJsonSchema } from '../../scripts/generate/json-schema.ts';
import { EVERYTHING, WORKLOADS } from './cases.ts';

const TEXTS = [
  ...['', 'a', 'A', 'abc', 'a.b', 'a..b', 'a-', 'a--b', '-a', '1a', 'a_b', 'a/b', 'a b', 'a,b', 'a\n', 'é', '😀', '*'],
  ...['a$', '${a}', '$ {', 'a?', 'main', 'old', 'old.fifo', 'id', 'at', 'user', 'RDSAdmin', '17', '17.', 'db.a.b'],
  ...['AWS:a', 'awſ:a', 'crossplane-a', 'Team', 'a\u00a0b', 'https://a/b', 'http://a', 'https://a/$b'],
];
const WRONG_TYPES = [null, true, 1, 1.5, 'text', [], [null], {}];

function edges(node: JsonSchema, current: any): unknown[] {
  const around = (bound?: number) => (bound === undefined ? [] : [bound - 1, bound, bound + 1]);
  if (node.enum) return [...node.enum, 'other'];
  switch (node.type) {
    case 'boolean':
      return [true, false];
    case 'integer':
      return [...around(node.minimum), ...around(node.maximum), ...around(current)];
    case 'string':
      return [...TEXTS, ...around(node.maxLength).flatMap((length) => ['a'.repeat(length), '𝐚'.repeat(length)])];
    case 'array': {
      const [first] = Array.isArray(current) ? current : [];
      const key = node.listKeys?.at(-1);
      const nth = (n) => (key ? { ...first, [key]: `item${n}` } : node.uniqueItems ? `item${n}` : first);
      const lengths = first === undefined ? [] : around(node.maxItems);
      return [[], [first ?? {}, first ?? {}], ...lengths.map((length) => Array.from({ length }, (_, n) => nth(n)))];
    }
    default:
      if (node.properties) return [{}, { ...current, unknown: 1 }];
      return [{}, ...TEXTS.flatMap((text) => [{ ...current, [text]: 'a' }, { a: text }])];
  }
}

/** Every property and item that is there, and every known property that could be. */
function slots(node: JsonSchema, value: any): { parent: any; key: string | number; node: JsonSchema }[] {
  if (typeof value !== 'object' || value === null) return [];
  const children = Array.isArray(value)
    ? value.flatMap((_, index) => (node.items ? [[index, node.items] as const] : []))
    : Object.entries(node.properties ?? {});
  return children.flatMap(([key, child]) => [{ parent: value, key, node: child }, ...slots(child, value[key])]);
}

const SCHEMA = toJsonSchema(specSchema);
const { serviceAccountName, networkServiceAccountName, tags, alarms, kms } = EVERYTHING;
const TOP = [{ serviceAccountName, networkServiceAccountName, tags, alarms, kms }, WORKLOADS];
const sections = Object.entries(EVERYTHING).filter(([key]) => !TOP.some((part) => key in part));
const PARTS = [...TOP, ...sections.map(([key, value]) => ({ [key]: value }))];

const copy = (value) => JSON.parse(JSON.stringify(value));
const choice = fc.noBias(fc.nat(1_000_000));

export const mutatedSpecs = fc
  .tuple(fc.constantFrom(...PARTS), fc.array(fc.tuple(choice, choice, choice), { minLength: 1, maxLength: 2 }))
  .map(([part, edits]) => {
    const spec = copy(part);
    for (const [where, how, which] of edits) {
      const all = slots(SCHEMA, spec).filter(({ parent, key }) => parent !== spec || key in part);
      const { parent, key, node } = all[where % all.length]!;
      const values = how % 8 === 1 ? WRONG_TYPES : edges(node, parent[key]);
      if (how % 8 !== 0) parent[key] = copy(values[which % values.length]);
      else if (Array.isArray(parent)) parent.splice(Number(key), 1);
      else delete parent[key];
    }
    return spec;
  });
