import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { errorCode, errorMessage, FirstfaultError } from '../../model/errors.js';
import { clip, shellQuote } from '../../model/format.js';
import { startProgram } from '../programs/runner.js';
import { FrameSplitter } from './frames.js';
import { type Operation, remoteScript } from './remote-script.js';

/** Whatever the user's configuration says: no terminal, agent, X11, tunnels or other command. Logs compress well. */
const SSH_OPTIONS = ['-T', '-a', '-x', '-C', '-o', 'ClearAllForwardings=yes', '-o', 'RemoteCommand=none'];
/** Reads the same in sh, csh and fish, so the login shell does not matter. */
const REMOTE_COMMAND = 'exec /bin/sh';
const PATIENCE_SECONDS = 120;
const MOST_ANSWER_BYTES = 256 << 20;
const STDERR_KEPT = 4096;
/** How long ssh gets for its last words. A ControlPersist master keeps the pipes open, so their end may never come. */
const LAST_WORDS_MS = 200;

export interface Answer {
  output: Buffer;
  status: number;
  errors: string;
}

interface Request {
  silenceSeconds: number;
  output?: Buffer;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

/** One `ssh` process. Requests are sent at once and answered in order, so concurrent callers share round trips. */
export class Connection {
  private readonly requests: Request[] = [];
  private readonly frames: FrameSplitter;
  private isLoggedIn = false;
  private stderr = '';
  private watchdog?: NodeJS.Timeout;
  private ending?: Error;
  /** The error that some caller got in place of an answer. */
  loss?: Error;

  static async open(host: string, signal?: AbortSignal): Promise<Connection> {
    if (!/^[^-\s\p{Cc}][^\s\p{Cc}]*$/u.test(host)) {
      throw new FirstfaultError('usage', `--ssh takes a host such as login1 or me@login1, not ${shellQuote(host)}.`);
    }
    signal?.throwIfAborted();
    const args = [...SSH_OPTIONS, '--', host, REMOTE_COMMAND];
    return new Connection(host, await startProgram({ program: 'ssh', args }, signal), signal);
  }

  private constructor(
    private readonly host: string,
    private readonly ssh: ChildProcessWithoutNullStreams,
    private readonly signal?: AbortSignal,
  ) {
    // Random, so that no file can hold it.
    const boundary = `firstfault-${randomBytes(16).toString('hex')}`;
    this.frames = new FrameSplitter(Buffer.from(boundary));
    ssh.stdout.on('data', (chunk: Buffer) => this.receive(chunk));
    ssh.stderr.setEncoding('utf8').on('data', (text: string) => this.overhear(text));
    ssh.on('error', (error) => this.end(this.describeStartFailure(error)));
    ssh.on('exit', () => setTimeout(() => this.end(this.describeExit()), LAST_WORDS_MS).unref());
    ssh.on('close', () => this.end(this.describeExit()));
    ssh.stdin.on('error', () => {}).write(remoteScript(boundary));
  }

  /** `words` are shell words, quoted by the caller. */
  ask(operation: Operation, words: readonly string[], silenceSeconds = 0): Promise<Answer> {
    if (this.ending) {
      this.loss = this.ending;
      return Promise.reject(this.ending);
    }
    return new Promise((resolve, reject) => {
      this.requests.push({ silenceSeconds: silenceSeconds + PATIENCE_SECONDS, resolve, reject });
      if (this.requests.length === 1) this.watch();
      this.ssh.stdin.write(`answer ${operation} ${words.join(' ')}\n`);
    });
  }

  close(): void {
    this.end(failure(`The connection to ${this.host} is closed.`));
  }

  private receive(chunk: Buffer): void {
    for (const frame of this.frames.push(chunk)) {
      const [request] = this.requests;
      if (!this.isLoggedIn) {
        this.isLoggedIn = true;
        this.stderr = '';
      } else if (request && !request.output) request.output = frame;
      else if (request?.output) {
        const [, status, errors = ''] = /^(\d+) (.*)$/s.exec(frame.toString()) ?? [];
        this.requests.shift();
        request.resolve({ output: request.output, status: Number(status), errors });
      }
    }
    if (this.frames.size <= MOST_ANSWER_BYTES) this.watch();
    else this.end(failure(`${this.host} sent more than 256 MB in one answer; ask for fewer jobs at a time.`));
  }

  /** The login has no limit, since a person may be typing a password. */
  private watch(): void {
    clearTimeout(this.watchdog);
    const seconds = this.requests[0]?.silenceSeconds;
    if (seconds === undefined || !this.isLoggedIn) return;
    const problem = `${this.host} sent nothing for ${seconds}s; check the network and its file systems, then try again.`;
    this.watchdog = setTimeout(() => this.end(failure(problem)), seconds * 1000);
  }

  /** ssh prompts on the terminal by itself, but a second factor's instructions come on its stderr. */
  private overhear(text: string): void {
    const plain = text.replace(/[^\P{Cc}\n]/gu, '');
    this.stderr = (this.stderr + plain).slice(-STDERR_KEPT);
    if (!this.isLoggedIn && process.stderr.isTTY) process.stderr.write(plain);
  }

  private end(error: Error): void {
    if (this.ending) return;
    this.ending = this.signal?.aborted ? this.signal.reason : error;
    clearTimeout(this.watchdog);
    for (const request of this.requests.splice(0)) {
      this.loss = this.ending;
      request.reject(this.ending);
    }
    for (const pipe of [this.ssh.stdin, this.ssh.stdout, this.ssh.stderr]) pipe.destroy();
    this.ssh.kill();
    this.ssh.unref();
  }

  private describeStartFailure(error: Error): Error {
    const why = errorCode(error) === 'ENOENT' ? 'it is not on the PATH' : errorMessage(error);
    return failure(`--ssh cannot run ssh (${why}); install an OpenSSH client.`);
  }

  private describeExit(): Error {
    const said = this.stderr.trim() || (this.isLoggedIn ? '' : this.frames.unfinished().toString().trim());
    const why = said ? ` (${clip(said.slice(said.lastIndexOf('\n') + 1), 200)})` : '';
    if (this.isLoggedIn) return failure(`The connection to ${this.host} was lost${why}; try again.`);
    return failure(`Cannot log in to ${this.host}${why}; check that \`ssh ${shellQuote(this.host)} true\` works.`);
  }
}

function failure(message: string): Error {
  return new FirstfaultError('no-evidence', message);
}
