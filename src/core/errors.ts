const EXIT_CODES = {
  usage: 2,
  config: 2,
  plan: 2,
  repository: 2,
  locked: 2,
  journal: 2,
  sandbox: 2,
  engine: 3,
  git: 1,
  disk: 1,
  failed: 1,
} as const;

export type ErrorCode = keyof typeof EXIT_CODES;

/** A fault that Ralph can explain. Expected outcomes, such as a red gate, are values instead. */
export class RalphError extends Error {
  override readonly name = 'RalphError';
  readonly code: ErrorCode;
  /** What the user can do about it. */
  readonly next: string;

  constructor(code: ErrorCode, message: string, { next, cause }: { next: string; cause?: unknown }) {
    super(message, { cause });
    this.code = code;
    this.next = next;
  }

  get exitCode(): number {
    return EXIT_CODES[this.code];
  }
}

/** The user asked for something that cannot be done. */
export const usageError = (message: string, next: string): RalphError => new RalphError('usage', message, { next });

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The `ENOENT` of a system error. */
export const errnoOf = (error: unknown): string | undefined =>
  error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;

export const diskFull = (detail: string, cause?: unknown): RalphError =>
  new RalphError('disk', `The disk is full (${detail})`, {
    next: 'Free some space, then start Ralph again. The work so far is kept.',
    cause,
  });

export function asFault(cause: unknown): RalphError {
  if (cause instanceof RalphError) return cause;
  if (['ENOSPC', 'EDQUOT', 'EFBIG'].includes(errnoOf(cause) ?? '')) return diskFull(messageOf(cause), cause);
  return new RalphError('failed', messageOf(cause), {
    next: 'To see where this came from, run it again with RALPH_DEBUG=1.',
    cause,
  });
}
