/** A read-only call of an outside program. No shell sees it. */
export interface Query {
  /** One of a platform's `programs`. */
  program: string;
  args: string[];
  env?: Record<string, string>;
  /** Variables of the user's that the program must not see. */
  unset?: readonly string[];
  timeoutSeconds: number;
  /** A failure in these words is an answer, and no outage: what was asked about is not known. */
  unknownIf?: RegExp;
}

export type QueryResult =
  | { ok: true; stdout: string }
  | {
      ok: false;
      why: 'absent' | 'failed' | 'timed-out' | 'too-large' | 'offline';
      /** One phrase for a report: `sacct is not installed`. */
      problem: string;
      stdout: string;
    };
