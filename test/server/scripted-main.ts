// The real server process round the scripted core. The secret "slow" is not answered until stdin says so.

import { once } from 'node:events';
import { Command } from 'commander';
import { addServeFlags } from '../../function/server/options.ts';
import { serveUntilStopped } from '../../function/server/process.ts';
import { EMPTY, scriptedRun } from './scripted.ts';

await serveUntilStopped(addServeFlags(new Command()).parse().opts(), {
  run: scriptedRun,
  preview: async () => EMPTY,
  createReader: async (onRead) =>
    ({
      async credentials({ secretArn }) {
        if (secretArn === 'slow') {
          process.stdout.write('reading\n');
          await once(process.stdin, 'data');
        }
        const outcome = secretArn === 'denied' ? 'unknown' : 'known';
        onRead?.({
          kind: 'credentials',
          service: 'secretsmanager',
          outcome,
          cached: secretArn === 'cached',
          seconds: 0.05,
        });
        if (outcome === 'unknown') return { state: 'unknown', why: 'denied' };
        return { state: 'known', value: { username: 'app', password: 'from-aws-hunter2' }, at: Date.now() };
      },
    }) as any,
});
