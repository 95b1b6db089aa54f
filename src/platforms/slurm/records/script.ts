import { remembered } from '../../../model/collections.js';
import type { BatchScript, Job } from '../job.js';

/** sbatch's options that take no value. Any other, written without `=`, takes the next word. */
const SWITCH =
  /^(?:-[HkOQsvW]+|--(?:parsable|requeue|no-requeue|exclusive|hold|wait|quiet|verbose|overcommit|oversubscribe|contiguous|no-kill|spread-job|use-min-nodes|reboot|ignore-pbs|get-user-env|nice|propagate|test-only))$/;

export interface SbatchOption {
  /** With its dashes. */
  name: string;
  value?: string;
}

interface SbatchCall {
  options: SbatchOption[];
  /** The script and its arguments; empty for `--wrap` and for a script on stdin. */
  script: string[];
}

/** Reads the words after `sbatch` or `#SBATCH`. */
function readWords(words: readonly string[]): SbatchCall {
  const options: SbatchOption[] = [];
  let at = 0;
  for (; words[at]?.startsWith('-'); at++) {
    const word = words[at] ?? '';
    const [, name = word, joined] = /^(--[^=]+|-\w)=?(.+)?$/s.exec(word) ?? [];
    if (name === '--wrap') return { options, script: [] };
    options.push(SWITCH.test(word) ? { name: word } : { name, value: joined ?? words[++at] });
  }
  return { options, script: words.slice(at) };
}

/** Accounting has dropped the quotes, so a value with a space in it reads as the script: check before trusting that. */
export function sbatchCallOf({ submitLine = '', name, workDir }: Job): SbatchCall | undefined {
  // Where the records show that a value is whole, its spaces are hidden from the split.
  const whole = [workDir, name].filter((value): value is string => value?.includes(' ') === true);
  const guarded = whole.reduce((line, value) => line.replaceAll(value, () => value.replaceAll(' ', '\0')), submitLine);
  const [program, ...words] = guarded
    .trim()
    .split(/\s+/)
    .map((word) => word.replaceAll('\0', ' '));
  return program?.endsWith('sbatch') ? readWords(words) : undefined;
}

const directivesByScript = new WeakMap<BatchScript, SbatchOption[]>();

/** The options in a script's head. sbatch stops reading them at the first command. */
function directivesIn(text: string): SbatchOption[] {
  const lines = text.split('\n');
  const firstCommand = lines.findIndex((line) => /^\s*[^#\s]/.test(line));
  return lines.slice(0, firstCommand < 0 ? undefined : firstCommand).flatMap((line) => {
    const words = /^#SBATCH\s(.*)/.exec(line)?.[1]?.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [];
    return readWords(words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'))).options;
  });
}

/** The value that an option had: the command line beats the script. */
export function optionOf(job: Job, script: BatchScript | undefined, ...names: string[]): string | undefined {
  const directives = script ? remembered(directivesByScript, script, () => directivesIn(script.text)) : [];
  const options = [...directives, ...(sbatchCallOf(job)?.options ?? [])];
  return options.findLast((option) => names.includes(option.name))?.value;
}

/** The script's path as Slurm or the command line gave it. */
export function scriptPathOf(job: Job): string | undefined {
  const named = sbatchCallOf(job)?.script[0];
  if (job.command?.startsWith('/') && named && job.command.includes(`${named.replace(/^\.\//, '')} `)) {
    return job.command.split(' ')[0];
  }
  return job.command ?? (named && /[./]/.test(named) ? named : undefined);
}
