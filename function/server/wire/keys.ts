// A request repeats the same few hundred field names thousands of times. Looking a name up by its bytes is much
// cheaper than making a new string, which V8 would then have to look up again to use it as a property name.

export interface Key {
  readonly name: string;
  /** Orders keys as their names do, except that names with the same first six characters tie. */
  readonly rank: number;
}

interface CachedKey extends Key {
  readonly bytes: Uint8Array;
}

const SLOTS = 4096;
const LONGEST = 64;
const cache = new Array<CachedKey | undefined>(SLOTS).fill(undefined);

/** The key spelt by these bytes. The cache has a fixed size: a newcomer replaces whatever had its slot. */
export function keyAt(bytes: Buffer, start: number, end: number): Key {
  const length = end - start;
  if (length === 0 || length > LONGEST) return newKey(bytes.toString(undefined, start, end), new Uint8Array());
  let hash = length;
  for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + (bytes[at] as number)) | 0;
  const slot = (hash ^ (hash >>> 15)) & (SLOTS - 1);
  const cached = cache[slot];
  if (cached?.bytes.length === length) {
    const known = cached.bytes;
    let same = 0;
    while (same < length && known[same] === bytes[start + same]) same++;
    if (same === length) return cached;
  }
  const key = newKey(bytes.toString(undefined, start, end), new Uint8Array(bytes.subarray(start, end)));
  cache[slot] = key;
  return key;
}

function newKey(name: string, bytes: Uint8Array): CachedKey {
  let rank = 0;
  let ascii = true;
  for (let index = 0; index < 6; index++) {
    const code = index < name.length ? name.charCodeAt(index) : 0;
    ascii &&= code < 0x80;
    rank = rank * 0x100 + (ascii ? code : 0xff);
  }
  return { name, rank, bytes };
}

export function comesAfter(a: Key, b: Key): boolean {
  return a.rank > b.rank || (a.rank === b.rank && a.name > b.name);
}
