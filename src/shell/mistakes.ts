import { programOf } from './outputs.js';
import type { ShellCommand, ShellScript } from './script.js';
import { isKnown, UNKNOWN_PARTS } from './words.js';

/** The variables that the script never sets, and that give this path if they are empty. */
export function unsetIn(
  file: string,
  commands: readonly ShellCommand[],
): { line: number; names: string[] } | undefined {
  for (const { line, words, stdin, stdout, stderr } of commands) {
    for (const word of [...words, stdin, stdout, stderr]) {
      const value = word?.replace(/^-[\w-]+=/, '') ?? '';
      const names = [...value.matchAll(UNKNOWN_PARTS)].map(([, name = '']) => name);
      const bare = value.replace(UNKNOWN_PARTS, '');
      // A program may add to a path, and mkdir names the first folder that it could not make.
      const fits = file === bare || (/\w/.test(bare) && (file.startsWith(`${bare}/`) || bare.startsWith(`${file}/`)));
      const isEmptied = fits && !isKnown(value.slice(0, file.length + 1));
      if (isEmptied && !names.includes('')) return { line, names: [...new Set(names)] };
    }
  }
  return undefined;
}

/** A command that is really the rest of the line above, which lacks its backslash or has a space after it. */
export function lostBackslash(
  script: ShellScript,
  commands: readonly ShellCommand[],
): { line: number; stray: string; hasSpace: boolean } | undefined {
  for (const { line, words } of commands) {
    const above = script.lines.slice(0, line - 1).findLastIndex((text) => /^\s*[^#\s]/.test(text));
    const hasSpace = /\\[ \t]+(?:#.*)?$/.test(script.lines[above] ?? '');
    const [stray = ''] = words;
    if (above >= 0 && (hasSpace || /^--?\w/.test(stray))) return { line: above + 1, stray, hasSpace };
  }
  return undefined;
}

/** A reader that stops early in a pipeline under `pipefail`, so that the writer's SIGPIPE fails the script. */
export function earlyReader(commands: readonly ShellCommand[]): ShellCommand | undefined {
  const from = commands.findIndex(({ words }) => words[0] === 'set' && words.includes('pipefail'));
  const stopsEarly = (command: ShellCommand): boolean =>
    programOf(command) === 'head' ||
    (programOf(command) === 'grep' && command.words.some((word) => /^-\w*[qm]/.test(word)));
  return from < 0 ? undefined : commands.slice(from).find((each) => each.fedBy && !each.mayFail && stopsEarly(each));
}

export function stopsAtErrors({ lines }: ShellScript, commands: readonly ShellCommand[]): boolean {
  const isErrexit = (word: string): boolean => /^(?:-[a-zA-Z]*e[a-zA-Z]*|errexit)$/.test(word);
  return [lines[0]?.split(/\s+/) ?? [], ...commands.flatMap(({ words }) => (words[0] === 'set' ? [words] : []))].some(
    (words) => words.some(isErrexit),
  );
}
