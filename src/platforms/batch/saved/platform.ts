import type { Rule } from '../../../model/rule.js';
import type { Platform } from '../../platform.js';
import type { Scheduler } from './scheduler.js';

/** A smaller log's end was offered to `claimsLog`. */
const LARGE_LOG_BYTES = 4 << 20;

interface Definition {
  rules?: readonly Rule[];
  /** Whether some text holds a part of its report. */
  isReport(text: string): boolean;
  load(): Promise<Scheduler>;
}

/** A batch system that is known only by what it wrote. It runs no command. */
export function savedPlatform({ rules, isReport, load }: Definition): Platform {
  return {
    rules,
    claimsLog: ({ head, tail }) => isReport(tail) || (head !== tail && isReport(head)),
    isInside: ({ report, logs }) =>
      report.subject.kind === 'log' &&
      logs.some(({ bytes, tail }) => bytes >= LARGE_LOG_BYTES && isReport(tail.map(({ text }) => text).join('\n'))),
    load: async () => (await import('../gather/investigator.js')).investigatorFor(await load()),
  };
}
