// Text for people. Tenants wrote much of it, so each line is made inert before it gets its colour.

import { inertLine } from './cluster/output.ts';

export type Tone = 'heading' | 'good' | 'bad' | 'warning' | 'faint';

export interface Line {
  readonly text: string;
  readonly tone?: Tone;
}

const SGR: Record<Tone, number> = { heading: 1, faint: 2, bad: 31, good: 32, warning: 33 };
const WIDTH = 100;

export const line = (text = '', tone?: Tone): Line => ({ text, tone });

export function wantsColour(stream: { readonly isTTY?: boolean }, env: NodeJS.ProcessEnv): boolean {
  return stream.isTTY === true && !env.NO_COLOR && env.TERM !== 'dumb';
}

export function forTerminal(lines: readonly Line[], colour: boolean): string {
  return lines
    .map(({ text, tone }) => {
      const safe = inertLine(text);
      return colour && tone ? `\x1b[${SGR[tone]}m${safe}\x1b[0m\n` : `${safe}\n`;
    })
    .join('');
}

export function printLines(lines: readonly Line[]): void {
  process.stdout.write(forTerminal(lines, wantsColour(process.stdout, process.env)));
}

/** Text under an indent, folded between words. Its own lines, which may be YAML to copy, stay apart. */
export function folded(indent: number, text: string, tone?: Tone): Line[] {
  const room = WIDTH - indent;
  const rows = text
    .split('\n')
    .flatMap((row) =>
      row.length > room ? (row.match(new RegExp(`\\S.{0,${room - 1}}(?=\\s|$)|\\S+`, 'gs')) ?? []) : row,
    );
  return rows.map((row) => line(' '.repeat(indent) + row, tone));
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
