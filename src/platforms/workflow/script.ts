import { capturesOf } from '../../diagnosis/message.js';
import type { Observation } from '../../model/event.js';
import { clip } from '../../model/format.js';
import { outputsOf } from '../../shell/outputs.js';
import { ShellScript } from '../../shell/script.js';
import { isKnown } from '../../shell/words.js';
import type { TaskFailure } from './run.js';

const MOST_REDIRECTS = 4;
const LONGEST_COMMAND = 400;

/** The files that a task's script sends its messages to. One that is appended to may hold other tasks' too. */
export function redirectsIn(script: readonly string[] = []): string[] {
  if (!script.some((line) => line.includes('>'))) return [];
  const appended = script.filter((line) => line.includes('>>')).join('\n');
  return outputsOf(new ShellScript(script.join('\n')).commands({}))
    .flatMap(({ path, isCopy }) => (isCopy || !isKnown(path) || appended.includes(path) ? [] : path))
    .slice(-MOST_REDIRECTS);
}

/** The one command that holds what a fault names, or that runs the program which the task is named after, or that there is. */
export function commandBehind({ script = [], task }: TaskFailure, fault: Observation | undefined): string | undefined {
  const commands = script
    .map((line) => line.trim())
    .join('\n')
    // Many a task ends by writing down its programs' versions.
    .replace(/^cat <<-? ?END_VERSIONS[\s\S]*/m, '')
    .replaceAll('\\\n', ' ')
    .split('\n')
    .map((line) => line.replace(/\s+/g, ' '))
    .filter((line) => line && !line.startsWith('#'));
  const { path, name: named = path } = fault ? capturesOf(fault) : {};
  const program = fault?.fromCommand && fault.message.split(': ', 1)[0];
  const words = task.toLowerCase().replace(/.*:/, '').split('_');
  const [command] =
    [
      commands.filter((line) => named && line.includes(named)),
      commands.filter((line) => program && line.includes(`${program} `)),
      // With no message to go by, any other command may have been the one to fail.
      commands.filter((line) => fault && words.includes(line.toLowerCase().replace(/ .*/, ''))),
      commands,
    ].find(({ length }) => length === 1) ?? [];
  return command && clip(command, LONGEST_COMMAND);
}
