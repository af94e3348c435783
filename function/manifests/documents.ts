import { isAlias, isScalar, isSeq, LineCounter, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { printable } from '../api/faults.ts';
import { isObject } from '../api/schema-tree.ts';
import { ManifestError } from './errors.ts';
import { MAX_ALIASED_VALUES, MAX_DEPTH } from './limits.ts';
import { resolvePlain } from './scalars.ts';
import { NO_BREAK_SPACE, syntaxTrees, TEMPLATE_REMEDY, TOO_DEEP, Unreadable } from './syntax.ts';

/** Where a value was written. For a property, that is where its key is. */
export interface Place {
  offset: number;
  /** The text of a scalar that was read as a number or a boolean. */
  readonly source?: string;
  readonly children?: Map<string, Place> | Place[];
}

export interface Located {
  readonly value: unknown;
  readonly place: Place;
}

export interface ParsedDocument extends Located {
  readonly file: string;
  readonly lines: LineCounter;
}

/** The documents of one file as plain data, with aliases and merge keys expanded. Empty ones are skipped. */
export function* parseDocuments(file: string, text: string): Generator<ParsedDocument> {
  const lines = new LineCounter();
  lines.addNewLine(0);
  const budget = { aliasedValues: MAX_ALIASED_VALUES };
  try {
    for (const { contents } of syntaxTrees(text, lines.addNewLine)) {
      const located = contents && convert(contents, { anchors: new Map(), budget }, 0);
      if (located && located.value !== null) yield { ...located, file, lines };
    }
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const { line, col } = lines.linePos(error.offset);
    throw new ManifestError([{ file, line, column: col, message: error.message }]);
  }
}

interface Scope {
  /** An anchor is entered when its value is complete, so nothing can contain itself. */
  readonly anchors: Map<string, Located>;
  readonly budget: { aliasedValues: number };
}

function convert(node: ParsedNode, scope: Scope, depth: number): Located {
  const [offset] = node.range;
  if (depth > MAX_DEPTH) throw new Unreadable(offset, TOO_DEEP);
  if (isAlias(node)) {
    const anchored = scope.anchors.get(node.source);
    if (!anchored) {
      const name = printable(node.source);
      throw new Unreadable(offset, `*${name} has no anchor: put &${name} earlier in this document, or quote the value`);
    }
    return { value: copy(anchored.value, scope, depth, offset), place: { ...anchored.place, offset } };
  }
  let located: Located;
  if (isScalar(node)) {
    located = convertScalar(node);
  } else if (isSeq(node)) {
    const items = node.items.map((item) => convert(item, scope, depth + 1));
    located = { value: items.map(({ value }) => value), place: { offset, children: items.map(({ place }) => place) } };
  } else {
    located = convertMap(node, scope, depth);
  }
  if (node.anchor) scope.anchors.set(node.anchor, located);
  return located;
}

function convertScalar(node: Scalar.Parsed): Located {
  const [offset] = node.range;
  const { source, tag } = node;
  if (source.includes('\uFFFD'))
    throw new Unreadable(offset, 'has a character that is not UTF-8: save the file as UTF-8');
  const typed = tag === undefined ? node.type === 'PLAIN' : /^tag:yaml\.org,2002:(int|float|bool|null)$/.test(tag);
  const value = typed ? resolvePlain(source) : source;
  return { value, place: typeof value === 'string' ? { offset } : { offset, source } };
}

function convertMap(node: YAMLMap.Parsed, scope: Scope, depth: number): Located {
  const properties = new Map<string, unknown>();
  const children = new Map<string, Place>();
  const merges: Located[] = [];
  for (const pair of node.items) {
    const [offset] = pair.key.range;
    const key = convert(pair.key, scope, depth + 1);
    if (key.place.children) throw new Unreadable(offset, `has a mapping or a list as a key: ${TEMPLATE_REMEDY}`);
    const name = key.place.source ?? String(key.value);
    if (name.startsWith('\u00a0')) throw new Unreadable(offset, NO_BREAK_SPACE);
    const { value, place } = pair.value ? convert(pair.value, scope, depth + 1) : { value: null, place: { offset } };
    if (name === '<<' && isScalar(pair.key) && pair.key.type === 'PLAIN') {
      merges.push(...mergedMappings({ value, place }));
      continue;
    }
    if (properties.has(name)) {
      const remedy = name === 'apiVersion' ? 'put --- between two objects' : 'merge the two, or remove one';
      throw new Unreadable(offset, `${printable(name)} is given twice in one mapping: ${remedy}`);
    }
    properties.set(name, value);
    children.set(name, { ...place, offset });
  }
  for (const { value, place } of merges) {
    for (const [name, itsPlace] of place.children as Map<string, Place>) {
      if (properties.has(name)) continue;
      properties.set(name, Reflect.get(value as object, name));
      children.set(name, itsPlace);
    }
  }
  return { value: Object.fromEntries(properties), place: { offset: node.range[0], children } };
}

function mergedMappings({ value, place }: Located): Located[] {
  const all = Array.isArray(place.children)
    ? place.children.map((itsPlace, index) => ({ value: (value as unknown[])[index], place: itsPlace }))
    : [{ value, place }];
  if (all.length <= MAX_DEPTH && all.every((merged) => isObject(merged.value))) return all;
  throw new Unreadable(
    place.offset,
    '<< takes a mapping or a short list of them: point it at one, as in <<: *defaults',
  );
}

/** Each alias gets a copy of its own, paid for from the budget, so that a few bytes cannot stand for gigabytes. */
function copy(value: unknown, scope: Scope, depth: number, offset: number): unknown {
  if (depth > MAX_DEPTH) throw new Unreadable(offset, TOO_DEEP);
  scope.budget.aliasedValues -= typeof value === 'string' ? 1 + (value.length >> 5) : 1;
  if (scope.budget.aliasedValues < 0) {
    throw new Unreadable(offset, 'the aliases of this file expand to too much: use fewer, or do not nest them');
  }
  const inner = (item: unknown) => copy(item, scope, depth + 1, offset);
  if (Array.isArray(value)) return value.map(inner);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [inner(key), inner(item)]));
}
