#!/usr/bin/env node
import { basename } from 'node:path';
import { CommanderError } from 'commander';
import { CommandError, EXIT } from './exit.ts';
import { buildProgram } from './program.ts';

// `appdeps render … | head` is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

const asPlugin = basename(process.argv[1] ?? '').startsWith('kubectl-');

try {
  await buildProgram(asPlugin ? 'kubectl appdeps' : 'appdeps').parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.fine : EXIT.usage;
  } else if (error instanceof CommandError) {
    const { note } = await import('./cluster/output.ts');
    note(...error.message.split('\n').map((line) => `error: ${line}`));
    process.exitCode = error.exitCode;
  } else {
    throw error;
  }
}
