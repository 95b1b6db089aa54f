import { groupBy, least, maxBy } from '../../model/collections.js';
import type { LogDigest, TimedCitation } from '../../model/event.js';
import { factsFrom, formatCount, formatDuration, formatRanges, plural, told } from '../../model/format.js';
import type { Fact, NextStep } from '../../model/report.js';
import { signatureOf } from '../../model/signature.js';
import { DAY } from '../../model/time.js';
import type { Course } from '../../training/course.js';
import { typical } from '../../training/curves.js';
import type { Pace } from '../analysis.js';
import { describeReach } from '../checklist.js';
import type { Notes } from './notes.js';

const MOST_ODD_RANKS = 3;
const DAY_SECONDS = DAY / 1000;
/** A silence of more of the log's usual gaps than this is no ordinary one. */
const OVERDUE = { seconds: 60, cadences: 20 };
/** What AReno does after each of these stages, which it does not announce. */
const UNANNOUNCED: Record<string, string> = { rollout: 'reward' };

/** Where a log with no ending stopped, and how to learn why. */
export function unfinishedNotes(course: Course, pace: Pace, isAreno: boolean): Notes {
  const { logs } = course;
  const stage = stageOf(course, isAreno);
  const reach = describeReach(pace, course);
  const quiet = least(logs.map(({ quietSeconds }) => quietSeconds));
  const usual = pace.cadenceSeconds ?? 0;
  const isCountedOut = pace.last?.total !== undefined && pace.last.step === pace.last.total;
  const pauses = logs.slice(0, 8).map((log) => 2 * (log.longestPauseSeconds ?? 0));
  const isFresh = quiet !== undefined && quiet <= Math.max(OVERDUE.seconds, OVERDUE.cadences * usual, ...pauses);
  const silence = told(
    quiet !== undefined && `${describeAge(quiet)} ago`,
    usual >= 0.1 && `${quiet === undefined ? '' : 'until then '}a line came about every ${formatDuration(usual)}`,
  );
  const odd = oddRanks(logs);
  const unlike = odd.length === 2 ? `${odd[0]?.label.toLowerCase()}'s last line is unlike its peers'` : undefined;
  const place = [stage && `in ${stage.name}`, reach && `at ${reach}`].filter(Boolean).join(' ');
  return {
    concern: place && !isCountedOut ? `it ${isFresh ? 'was last' : 'stops'} ${place}` : unlike,
    facts: [
      ...factsFrom({ Stage: stage?.account }),
      ...odd,
      ...factsFrom({ [quiet === undefined ? 'Pace' : 'Last output']: silence.join('; ') }),
    ],
    next: isFresh ? WAIT : logs.length === 0 ? GIVE_THE_LOG : lookAtIt(course, quiet),
  };
}

function stageOf({ logs, curves }: Course, isAreno: boolean): { name: string; account: string } | undefined {
  const marker = logs.find((log) => log.marker)?.marker;
  if (!marker) return undefined;
  const { stage, isOpen, citation } = marker;
  if (isOpen) {
    const usual = typical(curves.find((curve) => curve.stage === stage)?.points.slice(-20) ?? []);
    const took = usual > 0 ? `; it had been taking ${formatDuration(usual)}` : '';
    return { name: stage, account: `${stage} began at line ${citation.line} and did not end${took}` };
  }
  const isScored = curves.some(
    ({ quantity, points }) => quantity === 'reward' && (points.at(-1)?.citation?.line ?? 0) > (citation.line ?? 0),
  );
  const name = isAreno && !isScored && Object.hasOwn(UNANNOUNCED, stage) ? UNANNOUNCED[stage] : undefined;
  const account = `${stage} ended at line ${citation.line}; the reward function runs next, and no reward was logged`;
  return name ? { name, account } : undefined;
}

/** The few ranks whose last line is not like the others'. */
function oddRanks(logs: readonly LogDigest[]): Fact[] {
  const lasts = logs.flatMap(({ lastActivity }) => lastActivity).filter(({ rank }) => rank !== undefined);
  const byRank = [...groupBy(lasts, ({ rank }) => rank).values()].map((own) => own.at(-1) as TimedCitation);
  const steps = new Map(logs.flatMap(({ progress }) => progress).map(({ rank, step }) => [rank, step]));
  const groups = [
    ...groupBy(byRank, ({ rank, citation }) => `${steps.get(rank)} ${signatureOf(citation.text)}`).values(),
  ];
  const most = maxBy(groups, ({ length }) => length) ?? [];
  // A rank that alone prints progress is not odd for that.
  const odd = groups.filter((group) => group !== most && steps.has(group[0]?.rank) === steps.has(most[0]?.rank)).flat();
  if (odd.length === 0 || odd.length > Math.min(MOST_ODD_RANKS, most.length)) return [];
  const fact = (ranks: readonly TimedCitation[]): Fact => {
    const { citation } = ranks.at(-1) as TimedCitation;
    const label = ranks.length === 1 ? `Rank ${ranks[0]?.rank}` : 'Other ranks';
    const which = ranks.length === 1 ? '' : `(${formatRanges(ranks.flatMap(({ rank }) => rank ?? []))}) `;
    const place = logs.length > 1 ? `${citation.file}:${citation.line}` : `line ${formatCount(citation.line ?? 0)}`;
    return { label, value: `${which}last wrote, at ${place}: ${citation.text}` };
  };
  return [...odd.map((each) => fact([each])), fact(most)];
}

function describeAge(seconds: number): string {
  if (seconds >= DAY_SECONDS) return plural(Math.floor(seconds / DAY_SECONDS), 'day');
  return seconds < 60 ? 'less than a minute' : formatDuration(60 * Math.floor(seconds / 60));
}

const WAIT: NextStep = {
  kind: 'wait',
  action: 'It may still be running. Give it a few minutes, and look again.',
  expect: 'The log has grown.',
  cost: 'Nothing more than the run.',
};

const GIVE_THE_LOG: NextStep = {
  kind: 'fetch',
  action: "Give the run's console log, or its job id, as well: metrics do not say how a run ended.",
  expect: 'Its last lines show a finish or an error.',
  cost: 'Seconds.',
};

function lookAtIt({ logs, curves }: Course, quietSeconds = 0): NextStep {
  const isTraining = curves.length > 0 || logs.some(({ ranks }) => ranks.length > 1);
  if (isTraining && quietSeconds <= 7 * DAY_SECONDS) {
    return {
      kind: 'check',
      action:
        'If it still runs, give `--pid` its process id, on its node. If it has gone, give its job id, or its standard error if that went to another file.',
      expect: "The stacks show what it waits for; the scheduler's record shows what stopped it.",
      cost: 'Seconds.',
    };
  }
  return {
    kind: 'fetch',
    action:
      'Give its job id, or its standard error if that went to another file. If it still runs, give `--pid` on its node.',
    expect: "The scheduler's record shows whether it finished, or what stopped it.",
    cost: 'Seconds.',
  };
}
