import { mostThreads } from '../io/thread-limits.js';
import { errorMessage, FirstfaultError } from '../model/errors.js';
import { maskSecrets } from '../privacy/secrets.js';
import { printable } from '../render/printable.js';
import { printDiagnosis } from './diagnosis.js';

const EXIT = { usage: 2, 'no-evidence': 3, internal: 70, interrupted: 130 };

export async function main(args: readonly string[]): Promise<void> {
  // Node aborts if it cannot start all four threads of its pool.
  if (mostThreads() === 1) process.env.UV_THREADPOOL_SIZE ??= '1';
  try {
    if (areAllTargets(args)) await printDiagnosis(args);
    else if (!(await (await import('./program.js')).runProgram(args))) process.exitCode = EXIT.usage;
  } catch (error) {
    process.exitCode = reportFailure(error);
  }
}

/** With no flag, and no first word that could be a command, there is nothing to load the parser for. */
function areAllTargets(args: readonly string[]): boolean {
  return !args.some((arg) => arg.startsWith('-')) && !/^[a-z]+$/.test(args[0] ?? '');
}

function reportFailure(error: unknown): number {
  if (error instanceof Error && error.name === 'AbortError') return EXIT.interrupted;
  const isExpected = error instanceof FirstfaultError;
  const detail = !isExpected && process.env.FIRSTFAULT_DEBUG && error instanceof Error ? error.stack : undefined;
  const message = isExpected
    ? error.message
    : `internal error: ${detail ?? errorMessage(error)}. Please report it; FIRSTFAULT_DEBUG=1 shows where it arose.`;
  process.stderr.write(`firstfault: ${printable(maskSecrets(message))}\n`);
  return isExpected ? EXIT[error.code] : EXIT.internal;
}
