// RunFunctionRequest of Crossplane's apiextensions.fn.proto.v1.

import type { Fields, FunctionRequest } from '../../crossplane/protocol.ts';
import { delimited, integerField, mapField, singleField } from './reader.ts';
import { type Omissions, StructReader } from './struct-reader.ts';

/** What earlier steps of the pipeline made. It goes back out as the bytes that came in. */
export interface Pipeline {
  readonly tag: string;
  /** A Struct, if there is a context. */
  readonly context: Buffer | undefined;
  /** Resource messages, by composed-resource key. */
  readonly resources: ReadonlyMap<string, Buffer>;
  /** A Resource message, empty if no step has desired anything of the composite. */
  readonly composite: Buffer;
}

export interface Call {
  readonly request: FunctionRequest;
  readonly pipeline: Pipeline;
  /** Whether the context asks for the converged picture. */
  readonly preview: boolean;
}

export const PREVIEW_KEY = 'deps.cloudctl.io/preview';

/** Field ownership is most of the bytes of a request, and the core never reads it. */
const UNREAD: Omissions = new Map([['metadata', new Map([['managedFields', 'all' as const]])]]);

const FIRST = delimited(1);
const SECOND = delimited(2);
const DESIRED = delimited(3);
const CONTEXT = delimited(5);
const REQUIRED = delimited(8);
const NOTHING: Buffer = Buffer.alloc(0);

/** Credentials, connection details, schemas and the step's input are stepped over, and never become strings. */
export function decodeRequest(bytes: Buffer): Call {
  const reader = new StructReader(bytes);
  const end = bytes.length;
  let meta = NOTHING;
  let desired = NOTHING;
  let context: Buffer | undefined;
  let state: State = { composite: undefined, resources: [] };
  const required: Entry<Fields[]>[] = [];
  while (reader.position < end) {
    const tag = reader.integer(end);
    if (tag === FIRST) meta = reader.slice(end);
    else if (tag === SECOND) state = readState(reader, reader.enter(end));
    else if (tag === DESIRED) desired = reader.slice(end);
    else if (tag === CONTEXT) context = reader.slice(end);
    else if (tag === REQUIRED) required.push(readEntry(reader, reader.enter(end), readResources));
    else reader.skip(tag, end);
  }
  return {
    request: { composite: state.composite, observed: byKey(state.resources), required: byKey(required) },
    pipeline: {
      tag: singleField(meta, 1).toString(),
      context,
      resources: mapField(desired, 2),
      composite: singleField(desired, 1),
    },
    preview: context !== undefined && isTrue(mapField(context, 1).get(PREVIEW_KEY) ?? NOTHING),
  };
}

/** Whether a Value is true, or the string "true", which is what careless quoting on a command line makes of it. */
function isTrue(value: Buffer): boolean {
  return integerField(value, 4) !== 0 || singleField(value, 3).toString() === 'true';
}

type Entry<Value> = readonly [key: string, value: Value | undefined];

interface State {
  composite: Fields | undefined;
  readonly resources: Entry<Fields>[];
}

function readState(reader: StructReader, end: number): State {
  const state: State = { composite: undefined, resources: [] };
  while (reader.position < end) {
    const tag = reader.integer(end);
    if (tag === FIRST) state.composite = readResource(reader, reader.enter(end));
    else if (tag === SECOND) state.resources.push(readEntry(reader, reader.enter(end), readResource));
    else reader.skip(tag, end);
  }
  return state;
}

function readResource(reader: StructReader, end: number): Fields | undefined {
  let object: Fields | undefined;
  while (reader.position < end) {
    const tag = reader.integer(end);
    if (tag === FIRST) object = reader.struct(reader.enter(end), UNREAD);
    else reader.skip(tag, end);
  }
  return object;
}

function readResources(reader: StructReader, end: number): Fields[] {
  const items: Fields[] = [];
  while (reader.position < end) {
    const tag = reader.integer(end);
    if (tag === FIRST) items.push(readResource(reader, reader.enter(end)) ?? {});
    else reader.skip(tag, end);
  }
  return items;
}

/** An entry with no value has the empty one: that is how Crossplane may say that a requirement matched nothing. */
function readEntry<Value>(
  reader: StructReader,
  end: number,
  readValue: (reader: StructReader, end: number) => Value | undefined,
): Entry<Value> {
  let key = '';
  let value = readValue(reader, reader.position);
  while (reader.position < end) {
    const tag = reader.integer(end);
    if (tag === FIRST) key = reader.string(end);
    else if (tag === SECOND) value = readValue(reader, reader.enter(end));
    else reader.skip(tag, end);
  }
  return [key, value];
}

/** Sorted, and with no prototype, so that a key such as `constructor` or `__proto__` is a key like any other. */
function byKey<Value>(entries: Entry<Value>[]): Record<string, Value> {
  const record: Record<string, Value> = Object.create(null);
  entries.sort(([a], [b]) => (a < b ? -1 : Number(a > b)));
  for (const [key, value] of entries) if (value !== undefined) record[key] = value;
  return record;
}
