import type { ConditionType, Reason } from './reasons.ts';

/** One thing that is wrong or not there yet. Problems become conditions. */
export interface Problem {
  readonly condition: ConditionType;
  readonly reason: Reason;
  /** The field at fault. List entries go by name, so order does not matter: `spec.sqs.resources[orders].dlq`. */
  readonly field: string;
  /** What is wrong, and what to do about it. */
  readonly message: string;
}

/** A problem whose condition and field default to those of the resource that has it. */
export type Fault = Pick<Problem, 'reason' | 'message'> & Partial<Pick<Problem, 'condition' | 'field'>>;
