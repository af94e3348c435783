// The protobuf wire format, read in place. https://protobuf.dev/programming-guides/encoding/

/** A request that is not valid protobuf. The message never quotes the request. */
export class MalformedError extends Error {
  override readonly name = 'MalformedError';
}

/** The tag of a field whose value is a string, bytes or a message. */
export function delimited(field: number): number {
  return (field << 3) | 2;
}

/** The tag of a field whose value is an integer, an enum or a boolean. */
export function varint(field: number): number {
  return field << 3;
}

/**
 * A cursor over one message. Each read takes the `end` of the enclosing message, so that no length can reach past it.
 */
export class Reader {
  readonly bytes: Buffer;
  position = 0;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  /** A varint. Values past 2^53 lose precision, which no tag, length or enum of ours reaches. */
  integer(end: number): number {
    const first = this.bytes[this.position] as number;
    if (first < 0x80 && this.position < end) {
      this.position++;
      return first;
    }
    let value = 0;
    for (let scale = 1; scale <= 2 ** 63 && this.position < end; scale *= 0x80) {
      const byte = this.bytes[this.position++] as number;
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
    throw new MalformedError(`an integer is cut short or too long at byte ${this.position}`);
  }

  /** Reads a length, and returns where the bytes that it covers end. */
  enter(end: number): number {
    const length = this.integer(end);
    if (length > end - this.position) {
      throw new MalformedError(`a field is longer than its message at byte ${this.position}`);
    }
    return this.position + (length | 0);
  }

  string(end: number): string {
    const stop = this.enter(end);
    const start = this.position;
    this.position = stop;
    return this.bytes.toString(undefined, start, stop);
  }

  /** The bytes of a delimited field, not copied. */
  slice(end: number): Buffer {
    const stop = this.enter(end);
    const start = this.position;
    this.position = stop;
    return this.bytes.subarray(start, stop);
  }

  double(end: number): number {
    this.advance(8, end);
    return this.bytes.readDoubleLE(this.position - 8);
  }

  /** Steps over the value of a field. A message of any size or depth takes one step. */
  skip(tag: number, end: number): void {
    const type = tag >= 8 && tag <= 0xffffffff ? tag & 7 : undefined;
    if (type === 0) this.integer(end);
    else if (type === 1) this.advance(8, end);
    else if (type === 2) this.position = this.enter(end);
    else if (type === 5) this.advance(4, end);
    else throw new MalformedError(`a field has an invalid tag at byte ${this.position}`);
  }

  private advance(length: number, end: number): void {
    if (length > end - this.position) throw new MalformedError(`a number is cut short at byte ${this.position}`);
    this.position += length;
  }
}

const NOTHING = Buffer.alloc(0);

/** Every occurrence of one delimited field of a message. */
export function repeatedField(message: Buffer, field: number): Buffer[] {
  const reader = new Reader(message);
  const found: Buffer[] = [];
  while (reader.position < message.length) {
    const tag = reader.integer(message.length);
    if (tag === delimited(field)) found.push(reader.slice(message.length));
    else reader.skip(tag, message.length);
  }
  return found;
}

/** One delimited field of a message. An absent field reads as empty, as protobuf has it. */
export function singleField(message: Buffer, field: number): Buffer {
  return repeatedField(message, field).at(-1) ?? NOTHING;
}

/** One integer field of a message, or 0. */
export function integerField(message: Buffer, field: number): number {
  const reader = new Reader(message);
  let value = 0;
  while (reader.position < message.length) {
    const tag = reader.integer(message.length);
    if (tag === varint(field)) value = reader.integer(message.length);
    else reader.skip(tag, message.length);
  }
  return value;
}

/** A map field from strings to messages, with each value left as bytes. */
export function mapField(message: Buffer, field: number): Map<string, Buffer> {
  const entries = repeatedField(message, field);
  return new Map(entries.map((entry) => [singleField(entry, 1).toString(), singleField(entry, 2)]));
}
