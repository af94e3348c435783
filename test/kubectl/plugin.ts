// Runs the cluster commands in this process, and keeps what they print.

import { Command } from 'commander';
import { vi } from 'vitest';
import { registerClusterCommands } from '../../function/cli/cluster/commands.ts';

/** With a kubeconfig always given, no test can reach a cluster of the person who runs it. */
export async function plugin(kubeconfig: string, args: string, env: Record<string, string> = {}) {
  const output = { stdout: '', stderr: '' };
  const spies = (['stdout', 'stderr'] as const).map((name) =>
    vi.spyOn(process[name], 'write').mockImplementation((text) => {
      output[name] += text;
      return true;
    }),
  );
  for (const [name, value] of Object.entries({ KUBECONFIG: kubeconfig, KUBERNETES_SERVICE_HOST: '', ...env })) {
    vi.stubEnv(name, value);
  }
  const program = new Command().exitOverride();
  registerClusterCommands(program);
  try {
    await program.parseAsync(args.split(' '), { from: 'user' });
    return { ...output, code: process.exitCode };
  } finally {
    process.exitCode = undefined;
    vi.unstubAllEnvs();
    for (const spy of spies) spy.mockRestore();
  }
}
