import type { Analysis } from '../../diagnosis/analysis.js';
import { readLogName } from '../../gather/runs/names.js';
import { SAME_HOUR } from '../../gather/runs/split.js';
import type { ByteSource } from '../../model/evidence.js';
import { isDated } from '../../model/time.js';
import type { Ruling } from './steps.js';

export interface Order {
  older: 'first' | 'second';
  /** What shows it. */
  by: string;
}

interface Timed {
  analysis: Analysis;
  logs: readonly ByteSource[];
}

/** What can put two runs in order, the surest first, with the least difference that counts. */
const CLOCKS: { by: string; least: number; of(run: Timed): number | undefined }[] = [
  { by: 'its records', least: 0, of: ({ analysis }) => analysis.setup?.().startTime },
  {
    by: "its log's timestamps",
    least: 0,
    of: ({ analysis }) => analysis.logs.map(({ firstTime }) => firstTime).find(isDated),
  },
  {
    by: 'its job id',
    least: 0,
    of: ({ logs }) =>
      Number(logs.map(({ name }) => readLogName(name)).find(({ isDefault }) => isDefault)?.id) || undefined,
  },
  { by: "its file's time", least: SAME_HOUR, of: ({ logs }) => logs[0]?.modified },
];

/** Which of two runs came first and what shows it, if anything does. */
export function orderOf(first: Timed, second: Timed): Order | undefined {
  for (const { by, least, of } of CLOCKS) {
    const difference = (of(second) ?? Number.NaN) - (of(first) ?? Number.NaN);
    if (Math.abs(difference) > least) return { older: difference > 0 ? 'first' : 'second', by };
  }
  return undefined;
}

export function remedyForGoodThenBad(order: Order | undefined, diff: string): string {
  const compare = `run \`${diff}\` to see what changed`;
  if (!order) return `if it is the later run, swap them, and otherwise ${compare}`;
  return order.older === 'first'
    ? `it is the older run, so ${compare}`
    : 'the second has one and is older, so swap them';
}

/** A good run from before the fault fixed nothing. */
export function ruleOnOlder({ by }: Order, diff: string): Ruling {
  return {
    result: 'inconclusive',
    summary: `The run with no fault is the older one, by ${by}, so it cannot show a fix`,
    next: {
      kind: 'check',
      action: 'See what changed between the two runs.',
      command: diff,
      expect: 'A list of the changes, the most telling first.',
      cost: 'Seconds.',
    },
  };
}
