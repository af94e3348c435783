import { show } from '../cluster/output.ts';
import { convergeFleet, type FleetFlags } from '../fleet.ts';
import { asDot, asMermaid } from './formats.ts';
import { graphOf } from './model.ts';

export interface GraphFlags extends FleetFlags {
  readonly output: 'mermaid' | 'dot' | 'json';
}

export async function graph(paths: readonly string[], flags: GraphFlags): Promise<void> {
  const model = graphOf(await convergeFleet(paths, flags));
  if (flags.output === 'json') show({ output: 'json' }, 'Graph', model, () => []);
  else process.stdout.write(flags.output === 'dot' ? asDot(model) : asMermaid(model));
}
