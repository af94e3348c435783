// Finds the programs and folders that the slow test tiers need.

import { accessSync, constants, existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Where `npm run tools` installs. */
export const TOOLS_DIR = resolve(
  process.env.APPDEPS_TOOLS_DIR ?? fileURLToPath(new URL('../../.tools', import.meta.url)),
);

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The path of a program in .tools/bin or, failing that, on PATH. */
export function findTool(name: string): string | undefined {
  const folders = [join(TOOLS_DIR, 'bin'), ...(process.env.PATH ?? '').split(delimiter).filter(Boolean)];
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

/** The path of a program that `lacks` has already vouched for. */
export function tool(name: string): string {
  const path = findTool(name);
  if (!path) throw new Error(`${name} is not in .tools/bin or on PATH. Run \`npm run tools\`.`);
  return path;
}

export interface Needs {
  readonly programs?: readonly string[];
  /** Environment variables that must each name an existing folder. */
  readonly folders?: readonly string[];
  /** One sentence for each other need that the caller has found unmet. */
  readonly unmet?: readonly string[];
}

/** One sentence for each need that this machine does not meet. */
export function missing({ programs = [], folders = [], unmet = [] }: Needs): string[] {
  return [
    ...programs.filter((name) => !findTool(name)).map((name) => `${name} is not installed (run \`npm run tools\`)`),
    ...folders.filter((name) => !existsSync(process.env[name] ?? '')).map((name) => `${name} does not name a folder`),
    ...unmet,
  ];
}

/**
 * For `describe.skipIf(lacks('the alert rules', { programs: ['promtool'] }))`. It says why it skips.
 * With CI=true it throws instead, so that a broken install cannot pass as a green run.
 */
export function lacks(what: string, needs: Needs): boolean {
  const reasons = missing(needs).join('; ');
  if (!reasons) return false;
  if (process.env.CI === 'true') throw new Error(`Cannot test ${what}: ${reasons}.`);
  // Vitest drops console output from a file whose tests are all skipped.
  process.stderr.write(`Skipping ${what}: ${reasons}.\n`);
  return true;
}
