// The server as a child process, on loopback ports that the system picks.

import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { onTestFinished, vi } from 'vitest';

export const MAIN = fileURLToPath(new URL('../../function/server/main.ts', import.meta.url));
export const SCRIPTED = fileURLToPath(new URL('./scripted-main.ts', import.meta.url));
export const PATIENCE = { timeout: 120_000, interval: 50 };

export function launch(entry: string, args: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, ['--import', 'tsx', entry, ...args], {
    env: { PATH: process.env.PATH, APPDEPS_ADDRESS: '127.0.0.1:0', AWS_EC2_METADATA_DISABLED: 'true', ...env },
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].on('data', (chunk) => {
      output[name] += chunk;
    });
  }
  const exited = new Promise<number | null>((resolve) => child.on('close', resolve));
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });
  const logs = () =>
    output.stderr
      .split('\n')
      .slice(0, -1)
      .filter((line) => line.startsWith('{'))
      .map((line) => JSON.parse(line));
  const logged = (msg: string) =>
    vi.waitFor(() => {
      const line = logs().find((each) => each.msg === msg);
      if (!line) throw new Error(`"${msg}" is not in the log:\n${output.stderr}`);
      return line;
    }, PATIENCE);
  return {
    child,
    output,
    exited,
    logs,
    logged,
    async listening() {
      const died = exited.then((code) => Promise.reject(new Error(`Exit ${code}:\n${output.stderr}`)));
      const { address, metricsAddress, healthAddress } = await Promise.race([logged('listening'), died]);
      return {
        port: Number(address.split(':')[1]),
        metrics: `http://${metricsAddress}`,
        health: `http://${healthAddress}`,
      };
    },
  };
}
