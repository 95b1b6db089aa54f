import type { Rule } from '../../model/rule.js';
import { GET_BACKTRACE } from './system/advice.js';
import { firstOf } from './system/patterns.js';

/** Where bash says that a command was, in any language: `: line 7: 32462`, `: Zeile 7: 32462`, `: 7 行: 32462`. */
const PLACE = String.raw`: (?:[^\s\d]{1,12} \d+|\d+ \S{1,4}) ?: +(?<pid>\d+) `;
/** bash's report of a child's death: alone, after its place, or glued to a progress bar. */
const SHELL_REPORT = String.raw`(?:^|${PLACE}|^\[\d+\][+-]? +|^\s*\d+ |(?<=\/(?:s|it)\]|\d\]|[ :=]\d+\.\d+)(?=\w+$))`;
const notice = (words: string): RegExp => new RegExp(String.raw`^\S+ ?${PLACE}(?:${words})(?:\s{2,}\S| +\()`);
/** The end of a script's name, as no word of the notice itself is known. */
const LINE_CUES = ['sh: ', 'script: '];
const CRASHES =
  'Segmentation fault|Bus error|Floating[ -]point exception|Illegal instruction|Aborted|Trace/breakpoint trap';

/** How a process ended. The engine also reads a launcher's `signal` or `code` capture as one of those that start a failure. */
export const exitRules: Rule[] = [
  {
    id: 'exit/killed',
    role: 'start',
    category: 'killed',
    force: 'symptom',
    cues: ['killed', ...LINE_CUES],
    pattern: firstOf(
      new RegExp(String.raw`${SHELL_REPORT}Killed(?:$|\s{2,}\S|: 9)`),
      notice(String.raw`Getötet|Processus arrêté|Terminado \(killed\)|Ucciso|Morto|已杀死|強制終了|Убито`),
    ),
    summary: 'Something outside the process killed it with SIGKILL.',
    caveat: 'The out-of-memory killer sends SIGKILL, but so do people, watchdogs and schedulers.',
    advice: {
      kind: 'check',
      action:
        "Lack of memory is the usual reason: rerun with more, or hold less at once. To be sure first, read the job's accounting, or the kernel's log on the node that it ran on.",
      command: "dmesg -T | grep -iE 'killed process|oom-kill'",
      expect: 'A line with its process id and time of death means memory. With none, suspect a person or a watchdog.',
    },
    source: 'bash and other shells',
    matches: ['Killed', '/jobs/7/script: line 7: 32462 Killed                  python3 index.py'],
    rejects: ['Killed 3 stale workers'],
  },
  {
    id: 'exit/crashed',
    role: 'start',
    category: 'native-crash',
    force: 'symptom',
    cues: [
      'segmentation',
      'bus error',
      'floating point exc',
      'floating-point exc',
      'illegal instruction',
      'aborted',
      'trace/breakpoint',
      'sigsegv',
      'segfault',
    ],
    pattern: new RegExp(
      String.raw`(?:${SHELL_REPORT}|^Fatal Python error: |\b[Ss]ignal(?: \(?\d+\)?)?: )(?<signal>${CRASHES})(?:$| \(\d+\)|\s+\(core dumped\)|\s{2,}\S|: \d+$)|^\W*(?:[Ee]rror: |ERROR: )?(?:[Ss]egmentation violation|SIGSEGV\b)|caught segfault`,
    ),
    summary: ({ signal = 'Segmentation fault' }) =>
      `Native code crashed (${signal.startsWith('SIG') ? signal : signal.toLowerCase()}).`,
    caveat: 'Memory may have been damaged long before the instruction that crashed.',
    advice: GET_BACKTRACE,
    source: "Shells, Python's faulthandler and language runtimes",
    matches: [
      'Segmentation fault (core dumped)',
      'run.sh: line 21: 18840 Bus error      (core dumped) ./model < in',
      'Fatal Python error: Segmentation fault',
      '[cn7:6547] Signal: Illegal instruction (4)',
    ],
    rejects: ['Aborted 3 slow queries'],
  },
  {
    id: 'exit/not-found',
    role: 'start',
    category: 'environment',
    force: 'symptom',
    cues: ['exit code', 'exit status'],
    pattern: /^\W*exit (?:code|status):? 127$/i,
    summary: 'Exit status 127: a command or a shared library was not found.',
    caveat: 'A program may choose this status itself, and some schedulers show 255 as 127.',
    advice: {
      kind: 'check',
      action:
        "Find the missing command or library in the job's standard error, and load or install it in the environment that the job uses.",
      expect: 'A line there says "command not found" or "cannot open shared object file".',
    },
    source: 'Shells and the dynamic linker',
    matches: ['exit status 127'],
  },
  {
    id: 'exit/not-executable',
    role: 'start',
    category: 'permission',
    force: 'symptom',
    cues: ['exit code', 'exit status'],
    pattern: /^\W*exit (?:code|status):? 126$/i,
    summary: 'Exit status 126: a command was found but could not be run.',
    caveat: 'A program may choose this status itself.',
    advice: {
      kind: 'check',
      action: 'Look at the mode and type of the program that the job runs, with `ls -l` and `file`.',
      expect: 'No execute bit, a folder, or a binary for another machine.',
    },
    source: 'Shells',
    matches: ['exit status 126'],
  },
  {
    id: 'exit/pipe-closed',
    role: 'start',
    category: 'application',
    force: 'symptom',
    cues: ['exit code', 'exit status'],
    pattern: /^\W*exit (?:code|status):? 141$/i,
    summary: 'A command was ended by SIGPIPE (status 141): the next one in its pipeline stopped reading.',
    caveat: 'The reader may have crashed, rather than finished early.',
    advice: {
      kind: 'check',
      action: 'Look for a reader that stops early, such as `head` or `grep -q`, in a pipeline under `set -o pipefail`.',
      expect: 'With a reader that takes all its input, such as `sed -n 1,10p`, the status is 0.',
    },
    source: 'Shells',
    matches: ['exit status 141'],
  },
  {
    id: 'exit/timed-out',
    role: 'start',
    category: 'time-limit',
    force: 'symptom',
    cues: ['timeout: sending'],
    pattern: /^timeout: sending signal \w+ to command/,
    summary: "The script's own `timeout` stopped the command.",
    caveat: 'The command may have been stuck rather than slow.',
    advice: {
      kind: 'check',
      action:
        'See how far the work got. If it was still advancing, raise the limit that the script gives to `timeout`.',
      expect: 'Progress was steady up to the end. If it had stopped, more time will not help.',
    },
    source: 'GNU timeout, which exits with status 124',
    matches: ["timeout: sending signal TERM to command 'solver'"],
  },
  {
    id: 'exit/terminated',
    role: 'start',
    category: 'cancelled',
    force: 'symptom',
    cues: ['terminated', 'hangup', 'sigterm', 'sighup', 'term signal'],
    pattern: firstOf(
      new RegExp(String.raw`${SHELL_REPORT}(?<signal>Terminated|Hangup)(?:$|\s{2,}\S|: \d+$)`),
      /\b(?:[Rr]eceived|[Cc]aught) (?:the |a |signal )?(?<signal>SIGTERM|SIGHUP|TERM(?= signal))\b(?! handler)|\*\*\* SIGTERM received/,
      /is killed by signal: (?<signal>Hangup)/,
    ),
    summary: ({ signal = '' }) =>
      /Hangup|HUP/.test(signal)
        ? 'The process was stopped by SIGHUP, as when its terminal closes.'
        : 'Something outside the process stopped it with SIGTERM.',
    caveat: 'A time limit, preemption, a user and a launcher that tidies up all send it.',
    advice: {
      kind: 'check',
      action: ({ signal = '' }) =>
        /Hangup|HUP/.test(signal)
          ? 'Run it under tmux, or as a batch job, so that it outlives the terminal.'
          : "Find who sent the signal in the scheduler's record of the job, unless you stopped it yourself.",
      expect: ({ signal = '' }) =>
        /Hangup|HUP/.test(signal)
          ? 'It runs on after you log out.'
          : 'The record may show a time limit, preemption or a cancellation. If not, suspect a person or a script.',
    },
    source: 'bash and other shells, and programs that catch the signal',
    matches: [
      'Terminated',
      'job.sh: line 4: 911 Terminated              ./solver',
      'Received the TERM signal, stopping within 80 steps',
      'RuntimeError: DataLoader worker (pid 4021) is killed by signal: Hangup. ',
    ],
  },
  {
    id: 'exit/notice',
    role: 'follow',
    precision: 'broad',
    cues: LINE_CUES,
    pattern: notice(String.raw`[^\s\d][^\d:]{2,40}?`),
    summary: 'The shell saw a command die of a signal.',
    fetch: { what: "The scheduler's record of the job, which gives the signal by its number" },
    source: 'bash, in other languages than English',
    matches: ['run.sh: Zeile 7: 4242 Speicherzugriffsfehler  (Speicherabzug geschrieben)  ./model'],
  },
  {
    id: 'exit/signal',
    role: 'follow',
    precision: 'broad',
    cues: ['signal', 'sigkill', 'sigsegv', 'sigabrt', 'sigbus', 'sigfpe', 'sigill'],
    pattern:
      /\b(?:killed|terminated|died|exited|aborted|stopped|failed|crashed|caught|received|got)(?: (?:by|with|on|from|due to|of))?(?: (?:a|the|fatal))?:? (?:signal[ :=(]{1,3}(?=\d|SIG)|(?=SIG))(?<signal>\d{1,2}\b|SIG(?:KILL|SEGV|ABRT|BUS|FPE|ILL|TERM|XCPU|XFSZ)\b)/i,
    summary: ({ signal }) => `A process ended on signal ${signal}.`,
    source: 'Wrappers and launchers of every kind',
    matches: ['Command terminated by signal 9', 'worker 3 was killed by SIGSEGV'],
    rejects: ['received signal strength 4'],
  },
  {
    id: 'exit/status',
    role: 'follow',
    precision: 'broad',
    cues: [
      'exit code',
      'exit status',
      'exited',
      'exit_code',
      'exitcode',
      'return code',
      'returncode',
      'return value',
      'non-zero',
      'nonzero',
      'failed with',
    ],
    pattern:
      /\b(?:(?:exited|failed|finished|terminated|ended|returned) with (?:an? )?(?:non-?zero )?(?:error |exit[ -]|return )?(?:code|status|value)|exit[ _]?(?:code|status)(?: was| is)?|return ?(?:code|value)|non-?zero (?:exit )?(?:code|status))[ :=('"]{1,4}(?<code>-?(?:[12]\d\d|[1-9]\d?))\b(?![.:]\d)/i,
    summary: ({ code }) => `A command exited with status ${code}.`,
    fetch: { what: "The failed command's own output, which this log does not hold" },
    source: 'Wrappers and launchers of every kind',
    matches: ['Job finished with exit code 2', 'command exited with non-zero status 1'],
    rejects: ['job finished with exit code 0', 'request failed with status 503'],
  },
  {
    id: 'exit/abnormal',
    role: 'follow',
    precision: 'broad',
    reasonAbove: true,
    cues: ['abnormal', 'exited with errors', 'end fatal exception'],
    pattern:
      /^\W*(?:(?:[\w.-]+ ){1,4}(?:ended|terminated|stopped|exited) -?abnormally\b|abnormal[ _]termination\b|-+ End Fatal Exception)|\bexited with ERRORS at /i,
    summary: 'The program says that it did not end normally.',
    fetch: { what: "The lines above this one, and the program's own output file" },
    source: 'GAMESS, Turbomole, xtb, SIESTA, CMSSW, FreeSurfer',
    matches: [
      ' EXECUTION OF GAMESS TERMINATED -ABNORMALLY- AT Mon Jan  1 10:00:00 2024',
      'abnormal termination of xtb',
    ],
    rejects: ['ABNORMAL_TERMINATION_IN_LNSRCH'],
  },
  {
    id: 'gamess/launcher',
    role: 'follow',
    cues: ['ddikick.x: ', 'ddi process '],
    pattern: /ddikick\.x: (?:application process|Fatal error|Execution terminated)|DDI Process \d+: error code 911/,
    summary: "GAMESS's launcher saw a process stop.",
    fetch: { what: 'The lines above "EXECUTION OF GAMESS TERMINATED"' },
    source: 'GAMESS',
    matches: [' ddikick.x: Fatal error detected.', ' DDI Process 0: error code 911'],
  },
];
