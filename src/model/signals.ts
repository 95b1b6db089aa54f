export const [SIGINT, SIGILL, SIGABRT, SIGBUS, SIGKILL, SIGTERM] = [2, 4, 6, 7, 9, 15];

export interface Signal {
  /** As on Linux, where jobs run. */
  number: number;
  name: string;
  /** Finds it by its name or by what a shell prints for it. */
  words: RegExp;
  /** The rule that explains a death by it. */
  rule?: string;
}

/** The signals that tell a kind of fault. */
const SIGNALS: readonly Signal[] = [
  { number: SIGILL, name: 'SIGILL', words: /ILL|Illegal/i, rule: 'exit/crashed' },
  { number: SIGABRT, name: 'SIGABRT', words: /ABRT|Abort/i, rule: 'exit/crashed' },
  { number: SIGBUS, name: 'SIGBUS', words: /BUS/i, rule: 'exit/crashed' },
  { number: 8, name: 'SIGFPE', words: /FPE|Floating/i, rule: 'exit/crashed' },
  { number: SIGKILL, name: 'SIGKILL', words: /KILL/i, rule: 'exit/killed' },
  { number: 11, name: 'SIGSEGV', words: /SEGV|Segmentation/i, rule: 'exit/crashed' },
  { number: 13, name: 'SIGPIPE', words: /SIGPIPE/, rule: 'exit/pipe-closed' },
  { number: SIGTERM, name: 'SIGTERM', words: /TERM/i },
  { number: 24, name: 'SIGXCPU', words: /XCPU|CPU time/i, rule: 'limits/cpu-time' },
  { number: 25, name: 'SIGXFSZ', words: /XFSZ|File size/i, rule: 'files/too-large' },
];

export function signalNumbered(number: number | undefined): Signal | undefined {
  return SIGNALS.find((signal) => signal.number === number);
}

export function signalIn(text: string): Signal | undefined {
  // From the end, as KILL holds ILL.
  return SIGNALS.findLast(({ words }) => words.test(text));
}
