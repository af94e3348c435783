// What the cluster commands print. Much of it was written by tenants, so all of it is made inert first.

import { stringify } from 'yaml';
import type { OutputFlags } from './flags.ts';

const SCHEMA_VERSION = 'appdeps.cloudctl.io/v1';

/** Control characters, line separators, and the marks that reorder or hide text. */
const ACTIVE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

const escaped = (character: string) =>
  character
    .split('')
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .join('');

/** One line that a terminal only displays. */
export function inert(text: string): string {
  return text.replace(/[\t\n]/g, ' ').replace(ACTIVE, escaped);
}

/** A message keeps its lines, which may be YAML to copy, under an indent that none of them can leave. */
export function labelled(label: string, text: string): string[] {
  return text.split('\n').map((line, index) => `${index === 0 ? label : ' '.repeat(label.length)}${line}`);
}

export function table(headings: readonly string[], rows: readonly (readonly string[])[], headers = true): string[] {
  const cells = [...(headers ? [headings] : []), ...rows].map((row) => row.map((cell) => inert(cell) || '-'));
  const widths = headings.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('   ')
      .trimEnd(),
  );
}

export const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

export function age(since: string | undefined, now = Date.now()): string {
  const seconds = Math.max(0, Math.floor((now - Date.parse(since ?? '')) / 1000));
  if (Number.isNaN(seconds)) return '';
  if (seconds < 120) return `${seconds}s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)}m`;
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}

/** GitHub Actions obeys a log line that starts with two colons, and Azure Pipelines one with ##vso[. */
export function inertLine(line: string): string {
  return inert(line)
    .trimEnd()
    .replace(/^(\s*):(?=:)/, '$1\\u003a')
    .replace(/#(?=#(vso)?\[)/g, '\\u0023');
}

const joined = (lines: readonly string[]) => lines.map((line) => `${inertLine(line)}\n`).join('');

export function print(lines: readonly string[]): void {
  process.stdout.write(joined(lines));
}

export function note(...lines: readonly string[]): void {
  process.stderr.write(joined(lines));
}

/** With every active character as an escape, which both formats read back as the same text. */
export function serialise(format: 'json' | 'yaml', document: object): string {
  const text =
    format === 'json'
      ? `${JSON.stringify(document, null, 2)}\n`
      : stringify(document, {
          defaultStringType: 'QUOTE_DOUBLE',
          defaultKeyType: 'PLAIN',
          lineWidth: 0,
          doubleQuotedAsJSON: true,
        });
  return text.replace(ACTIVE, (character) => (character === '\n' ? character : escaped(character)));
}

/** Prints the document, or the lines for people, as -o asks. */
export function show({ output }: OutputFlags, kind: string, document: object, lines: () => readonly string[]): void {
  if (output === 'json' || output === 'yaml') {
    process.stdout.write(serialise(output, { schemaVersion: SCHEMA_VERSION, kind, ...document }));
  } else {
    print(lines());
  }
}

/** As kubectl does, an empty table is a sentence on stderr. */
export function listing(
  flags: OutputFlags,
  headings: readonly string[],
  rows: readonly (readonly string[])[],
  ifEmpty: string,
): string[] {
  if (rows.length > 0) return table(headings, rows, flags.headers);
  note(ifEmpty);
  return [];
}
