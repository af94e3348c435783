// Runs the built program in a process of its own, for tests that run side by side or give it an environment or an input.
// The tier needs test/support/build-program.ts among its global setups.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { inject } from 'vitest';
import { ROOT } from './run.ts';

export async function appdepsChild(args: string[], { env = {}, input = '' } = {}) {
  const child = spawn(process.execPath, [inject('program'), ...args], {
    cwd: ROOT,
    env: { PATH: process.env.PATH, AWS_EC2_METADATA_DISABLED: 'true', ...env },
  });
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, code };
}
