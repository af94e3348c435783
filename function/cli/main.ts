#!/usr/bin/env node
import { basename } from 'node:path';
import { runProgram } from './program.ts';

// `appdeps render … | head` is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

const asPlugin = basename(process.argv[1] ?? '').startsWith('kubectl-');
await runProgram(asPlugin ? 'kubectl appdeps' : 'appdeps', process.argv.slice(2));
