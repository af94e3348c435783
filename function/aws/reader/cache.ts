// A bounded cache of asynchronous answers, in which callers of the same key share one call.

export interface Lookup<Value> {
  readonly value: Promise<Value>;
  /** True if no new call was made: the value was stored, or already on its way. */
  readonly cached: boolean;
}

/** `load` must not reject. `lifetimeMs` counts from when the load began, as the answer is at least that old. */
export type Cache<Value> = (
  key: string,
  load: () => Promise<Value>,
  lifetimeMs: (value: Value) => number,
) => Lookup<Value>;

interface Entry<Value> {
  readonly value: Promise<Value>;
  expires: number;
}

export function createCache<Value>(maxEntries: number, now: () => number): Cache<Value> {
  // A Map iterates in insertion order, so its first entries are the oldest.
  const entries = new Map<string, Entry<Value>>();

  function makeRoom(): void {
    for (const [key, { expires }] of entries) {
      if (entries.size < maxEntries && expires > now()) return;
      entries.delete(key);
    }
  }

  return (key, load, lifetimeMs) => {
    const began = now();
    const stored = entries.get(key);
    if (stored && stored.expires > began) return { value: stored.value, cached: true };

    entries.delete(key);
    makeRoom();
    const entry: Entry<Value> = {
      expires: Number.POSITIVE_INFINITY,
      value: load().then((value) => {
        entry.expires = began + lifetimeMs(value);
        return value;
      }),
    };
    entries.set(key, entry);
    return { value: entry.value, cached: false };
  };
}
