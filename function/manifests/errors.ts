/** One thing wrong with the input. */
export interface InputProblem {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
  readonly field?: string;
  /** What is wrong, and the remedy. */
  readonly message: string;
}

const MAX_SHOWN = 50;

export function formatProblem({ file, line, column, field, message }: InputProblem): string {
  const place = [file, line, column].filter((part) => part !== undefined).join(':');
  return [place, field, message]
    .filter(Boolean)
    .join(': ')
    .replace(/\p{Cc}/gu, ' ');
}

/** Input that cannot be used. Its message has one line a problem. */
export class ManifestError extends Error {
  override readonly name = 'ManifestError';
  readonly problems: readonly InputProblem[];

  constructor(problems: readonly InputProblem[]) {
    const lines = problems.slice(0, MAX_SHOWN).map(formatProblem);
    if (problems.length > MAX_SHOWN) lines.push(`and ${problems.length - MAX_SHOWN} more`);
    super(lines.join('\n'));
    this.problems = problems;
  }
}
