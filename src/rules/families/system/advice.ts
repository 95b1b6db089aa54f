import { shellQuote } from '../../../model/format.js';
import type { Advice, Captures } from '../../../model/rule.js';

/** A command about one capture, or none when the message lacks it. */
export function commandOn(capture: string, build: (quoted: string) => string): (found: Captures) => string | undefined {
  return (found) => {
    const value = found[capture];
    // A leading dash would turn a log's text into an option.
    return value && !value.startsWith('-') ? build(shellQuote(value)) : undefined;
  };
}

/** The folder of a file that may not exist, since `df` needs one that does. */
export function folderOf(path: string): string {
  const folder = path.slice(0, path.lastIndexOf('/') + 1) || '.';
  return shellQuote(folder.startsWith('-') ? `./${folder}` : folder);
}

export const FIND_PATH: Advice = {
  kind: 'check',
  action: ({ path }) =>
    !path
      ? 'Check that the file that the message is about exists, as seen from the folder and node that the job ran in.'
      : path.startsWith('/')
        ? `Check that ${path} is spelt right, was created, and is mounted where the job runs.`
        : `Check that ${path} exists under the job's working directory, or give its full path.`,
  command: commandOn('path', (path) => `namei -l ${path}`),
  expect: 'It shows which part of the path is missing. If an earlier step should have written it, mend that step.',
  cost: 'Seconds.',
};

export const CHECK_ACCESS: Advice = {
  kind: 'check',
  action: ({ path }) =>
    /^\/[^/]+$/.test(path ?? '')
      ? `Find the variable or prefix that should come before ${path}: a path straight under / most often means that one is empty.`
      : `Check the owner and mode of ${path ?? 'the file'} and of each folder above it, then get access or use a path of your own.`,
  command: commandOn('path', (path) => `namei -l ${path}`),
  expect: "It shows which one denies the job's user. A program needs `x`; an output folder needs `w`.",
  cost: 'Seconds.',
};

export const CHECK_CREDENTIALS: Advice = {
  kind: 'check',
  action: 'Check which credentials the job itself sees, and that they are current and allowed to use this resource.',
  expect:
    "The same request succeeds from the job's environment. A login shell's tokens and agents often do not reach it.",
};

export const MORE_MEMORY: Advice = {
  kind: 'fix',
  action: ({ size }) =>
    `Give the job more memory${size ? ` (one allocation alone asked for ${size})` : ''}, or have it hold less at once.`,
  expect: 'Peak memory levels off below the new limit. If it fills any limit, memory may be leaking.',
};

export const MEMORY_CAVEAT = 'The allocation that failed may not be the one that used the memory up.';

export const CHECK_INPUT: Advice = {
  kind: 'check',
  action: ({ path }) =>
    `Check that ${path ?? 'the input being read'} is complete and in the format expected; if not, fetch or write it again.`,
  command: commandOn('path', (path) => `ls -lL ${path} && file -L ${path}`),
  expect: 'If it is empty, cut short or of another type, look at how the step that wrote it ended.',
  cost: 'Seconds.',
};

export const INPUT_CAVEAT = 'The file may be sound, and read with the wrong options or while still being written.';

export const CORRECT_SETTING: Advice = {
  kind: 'fix',
  action: ({ name }) =>
    `Correct ${name ?? 'the setting that the message names'} in the command line or input file. The help or manual of the version that the job runs lists what it takes.`,
  expect: 'The program gets past reading its settings.',
};

export const SETTING_CAVEAT = 'The setting may be right for another version, or be empty because a variable was unset.';

export const GET_BACKTRACE: Advice = {
  kind: 'check',
  action:
    'If you compile the program, repeat a small case on a build with -g and -fsanitize=address. If not, try another version of it, and send its authors the smallest input that fails.',
  expect: 'Such a build stops at the first bad access, and names the source line.',
};

export const CHECK_NUMERICS: Advice = {
  kind: 'check',
  action: 'Find the first step at which values go wrong, and check its inputs for NaN, zeros and extreme scales.',
  expect: 'Bad from the first step means bad input; values that grow first mean too large a step.',
};

export const NUMERICS_CAVEAT = 'The values may have gone wrong well before this check caught them.';

export const CHECK_NETWORK: Advice = {
  kind: 'check',
  action: ({ server }) =>
    `Test whether a compute node can reach ${server ?? 'the server'}. If not, set the site's proxy or download beforehand.`,
  expect:
    'If it fails from the compute node only, that node is cut off. If it works there now, the fault was passing: run the job again.',
};

export const NETWORK_CAVEAT = 'One failed request does not show whether the fault lasts.';

export const MATCH_BUILD: Advice = {
  kind: 'fix',
  action:
    'Load the modules or environment that the program was built with, or rebuild it in the one that the job uses.',
  expect: 'The program starts on a compute node.',
};

export const REPORT_STORAGE: Advice = {
  kind: 'retry',
  action: ({ path }) =>
    `Run the job again, and tell the site's support the time, the node and ${path ?? 'the file system'} if it recurs.`,
  expect: 'A passing storage fault does not come back. Check any file that was being written.',
};
