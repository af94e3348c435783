// Child processes that log to files, and never outlive the tests.

import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Hopeless, until } from './until.ts';

const running = new Set<ChildProcess>();
process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
});

export interface Program {
  readonly pid: number;
  readonly logFile: string;
  /** Like `until`, but gives up with the end of the log as soon as the program exits. */
  until(what: string, check: () => unknown): Promise<void>;
  kill(): Promise<void>;
}

/** The program sees none of our environment, so no proxy, cloud credentials or kubeconfig of the user's. */
export function launch(name: string, dir: string, command: string[], env: Record<string, string> = {}): Program {
  const logFile = join(dir, `${name}.log`);
  const log = openSync(logFile, 'a');
  const child = spawn(command[0]!, command.slice(1), {
    stdio: ['ignore', log, log],
    // Processor time is scarcer than memory, so Go programs collect garbage less often.
    env: { PATH: process.env.PATH, HOME: dir, GOGC: '300', AWS_EC2_METADATA_DISABLED: 'true', ...env },
  });
  closeSync(log);
  running.add(child);
  const exited = new Promise((resolve) => child.once('exit', resolve).once('error', resolve)).then(() => {
    running.delete(child);
  });
  const tail = () => readFileSync(logFile, 'utf8').split('\n').slice(-20).join('\n');
  return {
    pid: child.pid!,
    logFile,
    async until(what, check) {
      const alive = () => {
        if (!running.has(child)) throw new Hopeless(`${name} exited while we waited for ${what}:\n${tail()}`);
        return check();
      };
      await until(what, alive, { explain: tail });
    },
    async kill() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}
