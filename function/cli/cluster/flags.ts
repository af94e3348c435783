// The flags that the cluster commands share. It is loaded with every command, so it imports nothing heavy.

import { ClusterError } from './errors.ts';

export interface ConnectionFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespace?: string;
  readonly requestTimeout?: string;
}

export interface OutputFlags {
  readonly output: 'table' | 'wide' | 'json' | 'yaml';
  readonly headers?: boolean;
}

export const DEFAULT_REQUEST_TIMEOUT = '30s';

const UNITS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** As kubectl reads a duration: `1m30s`, or a bare number of seconds. Zero means no limit. */
export function milliseconds(flag: string, text: string): number {
  const spelt = /^\d+$/.test(text) ? `${text}s` : text;
  if (!/^(\d+(\.\d+)?(ms|s|m|h))+$/.test(spelt)) {
    throw new ClusterError(`${flag} ${JSON.stringify(text)} is not a duration: write one such as 30s, 5m or 1h`, 2);
  }
  const parts = [...spelt.matchAll(/([\d.]+)(ms|s|m|h)/g)];
  const total = parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNITS[unit] ?? 0), 0);
  // Node's timers overflow beyond this, which is 24 days.
  const longest = 2 ** 31 - 1;
  return total === 0 ? longest : Math.min(Math.ceil(total), longest);
}

/** Names go into request paths, so anything that Kubernetes would not accept as a name stops here. */
export function checkedName(what: 'app' | 'namespace', name: string): string {
  if (/^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/.test(name)) return name;
  const hint = what === 'app' && name.includes('/') ? 'give the name alone, and the namespace with -n' : undefined;
  const remedy = hint ?? 'use lower-case letters, digits and hyphens';
  throw new ClusterError(`${JSON.stringify(name)} is not a valid ${what} name: ${remedy}`, 2);
}
