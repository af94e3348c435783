export interface Run {
  /** A temporary folder, removed at the end. */
  readonly folder: string;
  readonly calls: number;
  readonly rounds: number;
}

/** One of the project's goals, and how the run did against it. */
export interface Goal {
  readonly figure: string;
  readonly measured: string;
  readonly must: string;
  readonly aim: string;
  readonly verdict: 'aim met' | 'must met' | 'MISSED';
}

/** A goal that lower values meet. */
export function atMost(
  figure: string,
  value: number,
  must: number,
  aim: number,
  show: (value: number) => string,
): Goal {
  const verdict = value <= aim ? 'aim met' : value <= must ? 'must met' : 'MISSED';
  return { figure, measured: show(value), must: show(must), aim: show(aim), verdict };
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

export const ratio = (value: number): string => `${value.toFixed(2)}×`;
export const ms = (value: number): string => `${value.toFixed(value < 10 ? 2 : 0)} ms`;
export const kb = (bytes: number): string => `${Math.round(bytes / 1e3)} kB`;
export const mb = (bytes: number): string => `${Math.round(bytes / 1e6)} MB`;

export function printTable(head: readonly string[], rows: readonly (readonly unknown[])[]): void {
  const lines = [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  console.log(`${lines.join('\n')}\n`);
}
