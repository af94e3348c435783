// A core that does what the composite's spec tells it to, so that tests can reach each path of the server.

import type { FunctionResponse } from '../../function/crossplane/protocol.ts';
import type { Parts } from '../../function/server/server.ts';

export const EMPTY: FunctionResponse = { requirements: {}, desired: {}, conditions: [], results: [], ttlSeconds: 60 };
const TARGET = { region: 'eu-west-1', accountId: '111122223333' };

export function app(spec: object = {}, name = 'shop') {
  return { composite: { metadata: { namespace: 'team', name }, spec } };
}

export const scriptedRun: Parts['run'] = ({ composite, required }, { reads }) => {
  const { metadata, spec }: any = composite;
  if (spec.throw) JSON.parse(JSON.stringify(required).replace('"password":"', '"password":'));
  if (spec.fatal) return { ...EMPTY, results: [{ severity: 'Fatal', reason: spec.fatal, message: 'Told to.' }] };
  if (spec.ask)
    return { ...EMPTY, requirements: { settings: { apiVersion: 'v1', kind: 'ConfigMap', matchName: 'x' } } };
  const answer = spec.secretArn && reads?.credentials({ ...TARGET, secretArn: spec.secretArn });
  const data = { password: answer?.value?.password ?? answer?.why, padding: 'x'.repeat(spec.padding ?? 0) };
  const phase = spec.phase ?? 'Ready';
  return {
    ...EMPTY,
    desired: { secret: { resource: { apiVersion: 'v1', kind: 'Secret', metadata: {}, data }, ready: true } },
    composite: { status: { phase, reason: spec.reason ?? 'AllSectionsReady' }, ready: phase === 'Ready' },
    ttlSeconds: spec.ttl ?? 60,
    report: { app: metadata, ledger: spec.ledger ?? [] } as any,
  };
};
