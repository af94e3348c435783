import type { Command } from 'commander';
import { addServeFlags, type GivenFlags } from '../server/options.ts';

export function registerServe(program: Command): void {
  addServeFlags(program.command('serve'))
    .description('serve the composition function to Crossplane over gRPC')
    .action(async (flags: GivenFlags) => {
      // Loaded here, so that the other commands never pay for gRPC.
      const { serve } = await import('../server/serve.ts');
      await serve(flags);
    });
}
