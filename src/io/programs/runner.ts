import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { errorCode, errorMessage } from '../../model/errors.js';
import { clip } from '../../model/format.js';
import { PROGRAMS } from '../../platforms/traits.js';
import type { Query, QueryResult } from './query.js';

const MOST_OUTPUT_BYTES = 256 << 20;
const STDERR_KEPT = 4096;

type Failure = Extract<QueryResult, { ok: false }>['why'];

export function assertAllowed(program: string): void {
  if (!PROGRAMS.includes(program)) throw new Error(`${program} is not among the programs that firstfault runs`);
}

/** The only place that starts a process. Aborting `signal` kills it. */
export async function startProgram(
  { program, args, env, unset = [] }: Omit<Query, 'timeoutSeconds'>,
  signal?: AbortSignal,
): Promise<ChildProcessWithoutNullStreams> {
  if (program !== 'ssh') assertAllowed(program);
  const { spawn } = await import('node:child_process');
  const hidden = Object.fromEntries(unset.map((name) => [name, undefined]));
  return spawn(program, args, { env: { ...process.env, ...hidden, ...env }, signal, killSignal: 'SIGKILL' });
}

export async function runQuery(query: Query, signal?: AbortSignal): Promise<QueryResult> {
  signal?.throwIfAborted();
  const child = await startProgram(query, signal);
  const result = await collectOutput(child, query);
  signal?.throwIfAborted();
  return result;
}

function collectOutput(child: ChildProcessWithoutNullStreams, query: Query): Promise<QueryResult> {
  const { program, timeoutSeconds } = query;
  const chunks: Buffer[] = [];
  let size = 0;
  let stderr = '';
  return new Promise((resolve) => {
    // Does not wait for the exit: a process stuck on a dead file system outlives SIGKILL.
    const fail = (why: Failure, problem: string): void => {
      clearTimeout(timer);
      child.kill('SIGKILL');
      child.stdout.destroy();
      child.stderr.destroy();
      child.unref();
      resolve({ ok: false, why, problem, stdout: Buffer.concat(chunks).toString() });
    };
    const timer = setTimeout(
      () => fail('timed-out', `${program} did not answer within ${timeoutSeconds}s`),
      timeoutSeconds * 1000,
    );
    child.stdin.on('error', () => {}).end();
    child.stdout.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > MOST_OUTPUT_BYTES) fail('too-large', `${program} printed more than 256 MB`);
      else chunks.push(chunk);
    });
    child.stderr.on('data', (chunk: Buffer) => {
      if (stderr.length < STDERR_KEPT) stderr += chunk.toString();
    });
    child.on('error', (error) => {
      if (errorCode(error) === 'ENOENT') fail('absent', `${program} is not installed or not on the PATH`);
      else fail('failed', `${program} could not be run (${errorMessage(error)})`);
    });
    child.on('close', (status) => {
      if (status !== 0) return fail('failed', describeFailure(program, status, stderr));
      clearTimeout(timer);
      resolve({ ok: true, stdout: Buffer.concat(chunks).toString() });
    });
  });
}

export function describeFailure(program: string, status: number | null, stderr: string): string {
  const reason = stderr.trim().split('\n')[0];
  return reason ? `${program} failed: ${clip(reason, 200)}` : `${program} exited with status ${status}`;
}
