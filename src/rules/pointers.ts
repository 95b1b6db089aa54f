/** Words that send the reader to a file. */
const SENDS =
  /\b(?:see|check|consult|refer to|look (?:at|in)|inspect|examine|(?:found|available|saved|written|logged|logging|redirected|details|information|output|log)(?: is| are| also)? (?:in|at|to|as)|log ?file|(?:error|stderr)[_ ]file)\b/i;
const PATH = /(?<![\w.:/~-])(?:\.{0,2}\/)?[\w+=@%,^.-]+(?:\/[\w+=@%,^.-]+)*/g;
const FILE = /\/.*[^/]$|\w\.(?:log|out|err|txt|Rout|[oe]\d+)\b/;
const LONGEST_LINE = 1000;

/** The files that programs write beside their work when they die, without a word of it in the job's log. */
export const OWN_ERROR_FILES: readonly string[] = [
  // Quantum ESPRESSO
  'CRASH',
  // WRF
  'rsl.error.*',
  // The JVM
  'hs_err_pid*.log',
  // ESMF
  'PET*.ESMF_LogFile',
  // NEMO
  'ocean.output',
  // MATLAB
  'matlab_crash_dump.*',
];

/** The paths in a line such as "See build/make.log for details". The path may be alone on the line after the words. */
export function pathsPointedAt(text: string, previous = ''): string[] {
  const line = text.slice(0, LONGEST_LINE);
  const isAnnounced =
    previous.trimEnd().endsWith(':') && SENDS.test(previous.slice(-200)) && /^[\s#]*\S+\s*$/.test(line);
  const from = isAnnounced ? 0 : line.search(SENDS);
  if (from < 0) return [];
  return (
    (line.slice(from).match(PATH) ?? [])
      .map((word) => word.replace(/[.,]+$/, ''))
      .filter((word) => FILE.test(word))
      // torchrun's record of a worker's error is empty unless the program asked for it, and its stderr lies beside it.
      .map((file) => file.replace(/(?<=attempt_\d+\/\d+\/)error\.json$/, 'stderr.log'))
  );
}
