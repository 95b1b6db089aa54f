import os from 'node:os';
import path from 'node:path';
import { FirstfaultError, systemError } from '../../model/errors.js';
import { shellQuote } from '../../model/format.js';
import type { FolderEntry, Machine } from '../machine.js';
import type { Query, QueryResult } from '../programs/query.js';
import { assertAllowed, describeFailure } from '../programs/runner.js';
import { Connection } from './connection.js';
import { openRemoteFile, outputOf, parseFacts } from './remote-files.js';
import { type Operation, STATUS } from './remote-script.js';

/** What `timeout` exits with: GNU's own status, or that of its TERM or KILL. */
const TIMED_OUT = [124, 137, 143];

/** A cluster, through the user's own `ssh`. Relative paths start at the home folder there. */
export async function sshMachine(host: string, signal?: AbortSignal): Promise<Machine> {
  const connection = await Connection.open(host, signal);
  const wordFor = pathWriter(await greet(connection, host));
  const ask = async (operation: Operation, file: string): Promise<string> =>
    outputOf(await connection.ask(operation, [wordFor(file)])).toString();
  const askForNames = async (operation: Operation, file: string): Promise<string[]> =>
    (await ask(operation, file)).split('\0').slice(0, -1);
  return {
    stat: async (file, options) => parseFacts(await ask(options?.ofLink ? 'link' : 'facts', file)).facts,
    realPath: async (file) => (await ask('resolve', file)).slice(0, -1),
    list: async (folder) => (await askForNames('list', folder)).map(parseEntry),
    async glob(pattern) {
      if (pattern.includes('**')) {
        throw new FirstfaultError(
          'usage',
          `With --ssh a pattern cannot hold **; give the folder instead of ${pattern}.`,
        );
      }
      return [...new Set((await Promise.all(expandBraces(pattern).map((each) => askForNames('glob', each)))).flat())];
    },
    open: async (file, options) => openRemoteFile(connection, wordFor(file), options?.owner),
    run: (query) => runRemotely(connection, host, query),
    // Callers carry on past a file that cannot be read. After a lost connection, their result must not pass as whole.
    async close() {
      const { loss } = connection;
      connection.close();
      if (loss) throw loss;
    },
  };
}

/** Waits for the login. Resolves to this machine's home folder if the far side has no folder of that name. */
async function greet(connection: Connection, host: string): Promise<string | undefined> {
  const home = os.homedir();
  const { status, output } = await connection.ask('greet', [quote(home)]);
  if (status === 0) return output.length === 0 ? home : undefined;
  connection.close();
  throw new FirstfaultError('no-evidence', `${host} has no \`stat -c\`; --ssh needs GNU coreutils or BusyBox there.`);
}

function quote(text: string): string {
  if (text.includes('\0')) throw systemError('EINVAL', 'a name cannot hold a NUL');
  return shellQuote(text);
}

/** `~` is the remote home, even where the user's shell has already turned it into a home that exists only here. */
function pathWriter(localHome: string | undefined): (file: string) => string {
  return (given) => {
    const home = ['~', localHome].find((each) => each && `${given}${path.sep}`.startsWith(`${each}${path.sep}`));
    const rest = given.slice(home?.length).replaceAll(path.sep, '/');
    if (home) return `"$HOME"${quote(rest)}`;
    // To `stat` and `cd`, a lone dash is not a name.
    return quote(rest === '-' ? './-' : rest);
  };
}

function parseEntry(text: string): FolderEntry {
  const space = text.indexOf(' ');
  return { type: text.slice(0, space) as FolderEntry['type'], name: text.slice(space + 1) };
}

/** A POSIX shell has no `{a,b}`. */
function expandBraces(pattern: string): string[] {
  const [, before, choices, after] = /^(.*)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(pattern) ?? [];
  return choices?.split(',').flatMap((choice) => expandBraces(`${before}${choice}${after}`)) ?? [pattern];
}

async function runRemotely(connection: Connection, host: string, query: Query): Promise<QueryResult> {
  const { program, args, env = {}, unset = [], timeoutSeconds } = query;
  assertAllowed(program);
  const settings = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const words = [
    `${timeoutSeconds}`,
    program,
    ...unset.flatMap((name) => ['-u', name]),
    ...settings,
    program,
    ...args,
  ].map(quote);
  const { status, output, errors } = await connection.ask('query', words, timeoutSeconds);
  const stdout = output.toString();
  if (status === 0) return { ok: true, stdout };
  if (status === STATUS.absent && errors === '') {
    return { ok: false, why: 'absent', problem: `${program} is not installed or not on the PATH of ${host}`, stdout };
  }
  if (TIMED_OUT.includes(status)) {
    return { ok: false, why: 'timed-out', problem: `${program} did not answer within ${timeoutSeconds}s`, stdout };
  }
  return { ok: false, why: 'failed', problem: describeFailure(program, status, errors), stdout };
}
