/**
 * A failure that the user can mend. Its message names the cause and the remedy.
 * `usage` is a wrong call (exit 2); `no-evidence` means that nothing could be read (exit 3).
 */
export class FirstfaultError extends Error {
  override readonly name = 'FirstfaultError';

  constructor(
    readonly code: 'usage' | 'no-evidence',
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' ? code : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function systemError(code: string, message: string): Error {
  return Object.assign(new Error(message), { code });
}

/** For a `catch` around work that a diagnosis can do without. Any other kind of error is thrown again. */
export function tolerated(error: unknown): undefined {
  if (!(error instanceof FirstfaultError)) throw error;
}
