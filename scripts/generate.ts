// Writes every generated file. With --check it writes nothing, and fails if one is out of date.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { ROOT, staleFiles } from './generate/all.ts';

const { values } = parseArgs({ options: { check: { type: 'boolean' } } });

for (const [path, text] of staleFiles(ROOT)) {
  if (values.check) {
    console.error(`${path} is out of date: run npm run generate`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(join(ROOT, path)), { recursive: true });
    writeFileSync(join(ROOT, path), text);
    console.error(`wrote ${path}`);
  }
}
