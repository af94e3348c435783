// The protobuf wire format, written from the last byte to the first. A message's length precedes it, so going
// backwards knows every length when it is needed, in one pass. Callers write a message's last field first.

import { delimited, varint } from './reader.ts';

/** A google.protobuf.Value that is already encoded. */
export class EncodedValue {
  readonly bytes: Buffer;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }
}

/** Room for a tag and a length, or a tag and a double. */
const HEADER = 16;
/** Below this length a loop beats the call into Node. */
const SHORT = 48;

// One buffer serves every response of ordinary size. Encoding never yields, so no two writers overlap.
const scratch = Buffer.allocUnsafeSlow(256 * 1024);

export class Writer {
  private bytes = scratch;
  private position = scratch.length;

  /** How many bytes are written. Take it before a message's fields, and pass it to `close` after them. */
  get size(): number {
    return this.bytes.length - this.position;
  }

  /** A copy of what was written. */
  finish(): Buffer {
    return Buffer.from(this.bytes.subarray(this.position));
  }

  /** Makes everything written since `mark` the value of a delimited field. */
  close(field: number, mark: number): void {
    this.reserve(HEADER);
    this.varint(this.size - mark);
    this.bytes[--this.position] = delimited(field);
  }

  integer(field: number, value: number): void {
    this.reserve(HEADER);
    this.varint(value);
    this.bytes[--this.position] = varint(field);
  }

  /** A delimited field whose value is already encoded. */
  encoded(field: number, bytes: Buffer): void {
    const mark = this.size;
    this.copy(bytes);
    this.close(field, mark);
  }

  string(field: number, text: string): void {
    const mark = this.size;
    if (text.length >= SHORT || !this.ascii(text)) {
      const length = Buffer.byteLength(text);
      this.reserve(length);
      this.position -= length;
      this.bytes.write(text, this.position, length);
    }
    this.close(field, mark);
  }

  /** The fields of a google.protobuf.Struct, sorted by name. As in JSON, a field that is undefined is left out. */
  struct(object: object): void {
    const names = sortedKeys(object);
    for (let index = names.length - 1; index >= 0; index--) {
      const name = names[index] as string;
      const value = (object as Record<string, unknown>)[name];
      if (value === undefined) continue;
      const mark = this.size;
      this.value(value);
      this.close(2, mark);
      this.string(1, name);
      this.close(1, mark);
    }
  }

  private value(value: unknown): void {
    if (typeof value === 'string') this.string(3, value);
    else if (typeof value === 'boolean') this.integer(4, value ? 1 : 0);
    else if (typeof value === 'number') this.double(2, value);
    else if (value === null || value === undefined) this.integer(1, 0);
    else if (Array.isArray(value)) this.list(value);
    else if (value instanceof EncodedValue) this.copy(value.bytes);
    else if (typeof value === 'object') {
      const mark = this.size;
      this.struct(value);
      this.close(5, mark);
    } else throw new TypeError(`A ${typeof value} has no JSON form.`);
  }

  private list(items: readonly unknown[]): void {
    const mark = this.size;
    for (let index = items.length - 1; index >= 0; index--) {
      const item = this.size;
      this.value(items[index]);
      this.close(1, item);
    }
    this.close(6, mark);
  }

  private double(field: number, value: number): void {
    this.reserve(HEADER);
    this.position -= 8;
    this.bytes.writeDoubleLE(value, this.position);
    this.bytes[--this.position] = (field << 3) | 1;
  }

  /** Writes the text if it is ASCII, and says whether it was. */
  private ascii(text: string): boolean {
    const { length } = text;
    this.reserve(length);
    const { bytes } = this;
    const start = this.position - length;
    let seen = 0;
    for (let index = 0; index < length; index++) {
      const code = text.charCodeAt(index);
      seen |= code;
      bytes[start + index] = code;
    }
    if (seen >= 0x80) return false;
    this.position = start;
    return true;
  }

  /** Values below 2^32 only. */
  private varint(value: number): void {
    if (value < 0x80) {
      this.bytes[--this.position] = value;
      return;
    }
    this.position -= Math.ceil((32 - Math.clz32(value)) / 7);
    let at = this.position;
    let rest = value;
    for (; rest >= 0x80; rest >>>= 7) this.bytes[at++] = (rest & 0x7f) | 0x80;
    this.bytes[at] = rest;
  }

  private copy(bytes: Buffer): void {
    this.reserve(bytes.length);
    this.position -= bytes.length;
    this.bytes.set(bytes, this.position);
  }

  private reserve(length: number): void {
    if (length > this.position) this.grow(length);
  }

  private grow(length: number): void {
    const { size } = this;
    const larger = Buffer.allocUnsafeSlow(2 * this.bytes.length + length);
    this.bytes.copy(larger, larger.length - size, this.position);
    this.bytes = larger;
    this.position = larger.length - size;
  }
}

/** Most objects have a handful of keys, for which insertion is several times faster than `sort`. */
export function sortedKeys(object: object): string[] {
  const names = Object.keys(object);
  if (names.length > 16) return names.sort();
  for (let next = 1; next < names.length; next++) {
    const name = names[next] as string;
    let at = next;
    for (; at > 0 && (names[at - 1] as string) > name; at--) names[at] = names[at - 1] as string;
    names[at] = name;
  }
  return names;
}
