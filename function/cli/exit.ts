export const EXIT = {
  fine: 0,
  /** An app is not Ready, or a check failed. */
  failed: 1,
  /** Bad usage or input. */
  usage: 2,
  /** The cluster or AWS gave an error. */
  remote: 3,
} as const;

/** A failure that its message explains in full, a line for each problem. */
export class CommandError extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode: number = EXIT.usage) {
    super(message);
    this.exitCode = exitCode;
  }
}
