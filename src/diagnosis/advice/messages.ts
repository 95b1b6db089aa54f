import { shellQuote } from '../../model/format.js';
import { check, fix, type Reading } from './reading.js';

/** What any program's message calls for, whatever its kind turns out to be. */
export const MESSAGES: readonly Reading[] = [
  [
    /\b(?:see|check|look (?:at|in)|refer to|consult)\b[^/]{0,60}?\b(?:logs?|logfile|reports?|details|file)\b[^/]{0,30}?[\s'"](?<file>\.{0,2}[\w.-]*\/[\w./+=@-]*\w)/i,
    ({ file = '' }) => ({
      kind: 'fetch',
      action: `Read ${file}, which the message points to for the reason.`,
      command: file.startsWith('-') ? undefined : `firstfault ${shellQuote(file)}`,
      expect: 'It says what was wrong.',
    }),
  ],
  [
    /\b(?:failed to (?:execute|run)|error,? (?:running|executing|cmd)|command failed|system call for)\b/i,
    () =>
      check(
        "Run the command that the message quotes by hand, in the job's folder and environment, and read any file that it sends its errors to.",
        "That command's own error says why it failed.",
      ),
  ],
  [
    /\b(?:not|n't|failed to|fails to|unable to|no|non)[ -]?converge|\bconvergence (?:fail|not|was not)|\b(?:max(?:imum)?|too many)\b.{0,30}\b(?:iterations|cycles|steps)\b/i,
    () =>
      check(
        'Look at the last iterations. If they were still closing in, raise the limit on them; if not, start from a better guess or take smaller steps.',
        'It converges inside the limit.',
      ),
  ],
  [
    /\bcolumns? [`'"‘](?<name>[^`'"’]{1,60})[`'"’].{0,20}(?:not|n't) (?:exist|found|present)/i,
    ({ name }) =>
      check(`List the columns of the table at that point. Correct the name ${name}, or the step that should add it.`),
  ],
  [
    /\b(?:error|failed|unable|cannot|could not) (?:while |to |in:? )?\w{0,12}writ(?:e|ing)/i,
    () => ({
      ...check(
        'Check the free space, quota and permissions of the folder that it was writing to.',
        'If the disk or quota is full, free some or write elsewhere. If not, run it again: storage also fails in passing.',
      ),
      command: 'df -h . /tmp; quota -s',
    }),
  ],
  [
    /\breading (?:\w+ )?namelist/i,
    () =>
      check(
        "Compare each name in the input's namelist with the manual for this version, and check that the file reaches the program and that each group ends in `/`.",
      ),
  ],
  [
    /\b(?:does not|doesn't) support (?<feature>[\w -]{3,50})\.?$/,
    ({ feature }) => fix(`Turn off ${feature} for this job, or use a model or version that supports it.`),
  ],
  [/\balready exists?\b/i, () => fix('Move away what is already there, or give this run an output name of its own.')],
  [
    /\b(?:requires?|requested|needs?) (?<count>\d+) (?<things>GPUs?|devices?|cores?|CPUs?|nodes?)\b.{0,30}\b(?:only|but)\b/i,
    ({ count, things }) => fix(`Ask for ${count} ${things} for the job, or set the program to use as many as it has.`),
  ],
  [
    /\b(?:ran out of input|(?:unexpected|premature) (?:EOF|end[- ]of)|truncated|(?:is|was) empty|EOFError)/i,
    ({ path, at, source }) =>
      check(
        `Check the size of ${path ?? `the input${source ? ` that ${at} reads` : ''}`}: it ended too soon. Write or fetch it again, and let that finish before this job starts.`,
      ),
  ],
  [
    /\b(?:using|in) (?<place>[\w./>-]+ \(line \d+\))/,
    ({ place }) => check(`Open ${place}, and print the values that it tests or uses there.`),
  ],
  [
    /\b(?:object|function or variable|variable) ['‘](?<name>[\w.]+)['’](?: not found|\.$)|UndefVarError/,
    ({ name = 'that name' }) =>
      fix(
        `Define or load ${name} before the line that uses it, or correct its spelling. A batch job starts with nothing from your interactive session.`,
      ),
  ],
  [
    /subscript out of bounds|undefined columns selected|index exceeds|BoundsError|IndexOutOfBounds|out_of_range/i,
    ({ at }) =>
      check(
        `Print the size and names of what is indexed at ${at}, and the index. An input may be empty, or smaller than the code assumes.`,
      ),
  ],
  [
    /argument is of length zero|missing value where TRUE\/FALSE needed|non-numeric argument|differing number of rows|replacement has \w+/,
    ({ at }) =>
      check(
        `Print \`str()\` of each value used at ${at}, and trace the empty, missing or odd one back to the step that made it.`,
      ),
  ],
];
