// What Argo CD and Flux make of an app: the shipped script in Lua, and Flux's library and CEL in Go.

import { execFileSync } from 'node:child_process';
import { readManifests } from '../../scripts/package/documents.ts';
import { tool } from '../support/tools.ts';

export const HEALTH_PROGRAMS = ['lua', 'kstatus'];

function luaLiteral(value: any): string {
  if (value === null || value === undefined) return 'nil';
  if (typeof value === 'string') return `"${[...Buffer.from(value)].map((byte) => `\\${byte}`).join('')}"`;
  if (Array.isArray(value)) return `{${value.map(luaLiteral)}}`;
  if (typeof value !== 'object') return String(value);
  return `{${Object.entries(value).map(([key, item]) => `[${luaLiteral(key)}]=${luaLiteral(item)}`)}}`;
}

export function argoHealth(object: object): { status: string; message: string } {
  const [{ data }]: any[] = readManifests('package/gitops/argocd-cm.yaml');
  const script = data['resource.customizations.health.deps.cloudctl.io_AppDependencies'];
  // Stricter than Argo CD's sandbox: `obj` and `ipairs` are all that the script can see.
  const input = `
    local check = assert(loadstring(${luaLiteral(script)}))
    getmetatable("").__index = nil
    local health = setfenv(check, { obj = ${luaLiteral(object)}, ipairs = ipairs })()
    io.write(health.status, " ", health.message)`;
  const [status, ...words] = execFileSync(tool('lua'), ['-'], { input, encoding: 'utf8' }).split(' ');
  return { status: status!, message: words.join(' ') };
}

/** `kstatus` is Flux's verdict with no set-up, and `expressions` that with the shipped healthCheckExprs. */
export function fluxHealth(object: object): { kstatus: string; message: string; expressions: string } {
  const [{ spec }]: any[] = readManifests('package/gitops/flux-kustomization.yaml');
  const { inProgress, failed, current } = spec.healthCheckExprs[0];
  const inOrder = { InProgress: inProgress, Failed: failed, Current: current };
  const expressions = Object.entries(inOrder).map(([status, cel]) => ({ status, cel }));
  const input = JSON.stringify({ expressions, objects: [object] });
  return JSON.parse(execFileSync(tool('kstatus'), { input, encoding: 'utf8' }))[0];
}
