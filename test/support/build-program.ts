// A global setup that builds the program for `appdepsChild`. From its source, it would take seconds to start each time.

import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';

export default function setup(project: TestProject) {
  const folder = mkdtempSync(join(tmpdir(), 'appdeps-program-'));
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts', folder], { cwd: project.config.root });
  project.provide('program', join(folder, 'appdeps.js'));
  return () => rmSync(folder, { recursive: true });
}

declare module 'vitest' {
  interface ProvidedContext {
    program: string;
  }
}
