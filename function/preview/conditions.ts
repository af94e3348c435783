import type { Condition, KubeObject } from '../crossplane/protocol.ts';
import { fieldsOf, listOf, timestamp } from './json.ts';

export interface StatusCondition extends Condition {
  readonly observedGeneration?: number;
  readonly lastTransitionTime?: string;
}

export const conditionsOf = (object: KubeObject | undefined): readonly StatusCondition[] =>
  listOf(fieldsOf(object?.status).conditions) as StatusCondition[];

export const conditionOf = (object: KubeObject | undefined, type: string): StatusCondition | undefined =>
  conditionsOf(object).find((condition) => condition.type === type);

/** Sets a condition as Crossplane does. One that says nothing new keeps its time, and its generation if it gives none. */
export function withCondition(
  conditions: readonly StatusCondition[],
  next: StatusCondition,
  now: Date,
): readonly StatusCondition[] {
  const old = conditions.find(({ type }) => type === next.type);
  const same = old?.status === next.status && old.reason === next.reason && old.message === next.message;
  if (same && (next.observedGeneration ?? old.observedGeneration) === old.observedGeneration) return conditions;
  const stamped = { ...next, lastTransitionTime: same ? old.lastTransitionTime : timestamp(now) };
  return old ? conditions.map((condition) => (condition === old ? stamped : condition)) : [...conditions, stamped];
}
