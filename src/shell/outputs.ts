import path from 'node:path';
import { uniqueBy } from '../model/collections.js';
import { fits } from '../model/format.js';
import { pathFrom, type ShellCommand } from './script.js';
import { UNKNOWN_PARTS } from './words.js';

/** A file that a script sends a program's messages to. Its path may have unknown parts. */
export interface ScriptOutput {
  path: string;
  command: ShellCommand;
  /** `tee` also passed these messages on to the script's own output. */
  isCopy: boolean;
}

const LOG_NAME =
  /[._-](?:log|out|err|stdout|stderr|output)(?:\.txt|\.\d+)?$|(?:^|\/)(?:log|stdout|stderr)[^/]*$|(?:^|\/)logs?\/[^.]*(?:\.txt)?$/i;
/** What these print is data or the script's own words, whatever the file is called. */
const PRINTS_DATA =
  /^(?:echo|printf|z?cat|[ez]?grep|g?awk|sed|sort|uniq|cut|paste|head|tail|diff|wc|date|env|printenv|ls|find|ps|top|free|nvidia-smi|:)$/;

export const programOf = ({ words }: ShellCommand): string => path.posix.basename(words[0] ?? '');

/** Where the commands' errors go, and their other output if its name is a log's. */
export function outputsOf(commands: readonly ShellCommand[]): ScriptOutput[] {
  const outputs = commands.flatMap((command) => {
    const { stdout, stderr, fedBy } = command;
    const isTee = programOf(command) === 'tee';
    const speaker = isTee && fedBy ? fedBy : command;
    const printed = [stdout, ...(isTee ? operandsOf(command.words.slice(1)) : [])];
    const logs = PRINTS_DATA.test(programOf(speaker)) ? [] : printed.filter((file) => file && LOG_NAME.test(file));
    return [stderr, ...logs, batchOutputOfR(command)].flatMap((file) =>
      file && !file.startsWith('/dev/')
        ? { path: pathFrom(command.folder, file), command: speaker, isCopy: isTee && stdout === undefined }
        : [],
    );
  });
  return uniqueBy(outputs, (output) => output.path);
}

const operandsOf = (words: readonly string[]): string[] => words.filter((word) => !word.startsWith('-'));

/** `R CMD BATCH [options] infile [outfile]` */
function batchOutputOfR({ words }: ShellCommand): string | undefined {
  const at = words.findIndex((word, index) => word === 'BATCH' && words[index - 1] === 'CMD');
  const [input, output] = at < 0 ? [] : operandsOf(words.slice(at + 1));
  return output ?? (input && `${path.posix.basename(input, '.R')}.Rout`);
}

/** Whether a name is one that a path with unknown parts may have come to. */
export function fitsPath(name: string, pattern: string): boolean {
  return fits(name, pattern.replace(UNKNOWN_PARTS, '\0'), '\0');
}
