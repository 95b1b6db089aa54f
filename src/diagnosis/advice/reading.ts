import type { Advice, Captures } from '../../model/rule.js';

/** The words of one message, and the code that raised it. */
export interface Said extends Captures {
  /** `train.py:63`, or words that stand for it. */
  at: string;
  /** That line of code, where the log quotes it. */
  source?: string;
}

/** A form of message that many programs share, and the step that it calls for. It never decides a cause. */
export type Reading = readonly [form: RegExp, advise: (said: Said) => Advice | undefined];

export const GETS_PAST = 'The job gets past this point.';

export const fix = (action: string, expect = GETS_PAST): Advice => ({ kind: 'fix', action, expect });
export const check = (action: string, expect = GETS_PAST): Advice => ({ kind: 'check', action, expect });

const LONGEST_READ = 500;

export function firstReading(readings: readonly Reading[], message: string, said: Said): Advice | undefined {
  const text = message.slice(0, LONGEST_READ);
  for (const [form, advise] of readings) {
    const found = form.exec(text);
    const advice = found && advise({ ...said, ...found.groups });
    if (advice) return advice;
  }
  return undefined;
}
