import type { Analysis } from '../../diagnosis/analysis.js';
import { formatDuration } from '../../model/format.js';
import { describePoint } from '../../training/curves.js';
import { finalStepSeconds, type Slowdown, type Straggler } from '../../training/speed.js';
import { RUN_ON, type Ruling } from './steps.js';

/** One slow step can be chance, and one fast step too. */
const STEPS_TO_TELL = 5;

/** For an earlier run that had no fault but its speed. Undefined if it was not slow either. */
export function ruleOnSpeed(before: Analysis, after: Analysis): Ruling | undefined {
  const { slowdown, straggler } = before.speed ?? {};
  if (!slowdown && !straggler) return undefined;
  const { cause, next } = after.report;
  if (cause) return { result: 'new-fault', summary: 'It failed, where the earlier run was only slow', next };
  const rulings = [slowdown && ruleOnSlowdown(slowdown, after), straggler && ruleOnStraggler(straggler, after)];
  return rulings.find((ruling) => ruling && ruling.result !== 'fixed') ?? rulings.find(Boolean);
}

function ruleOnSlowdown(old: Slowdown, { speed, report: { next } }: Analysis): Ruling {
  const { stepTimes, slowdown } = speed ?? {};
  const now = stepTimes?.counter === old.curve.counter ? finalStepSeconds(stepTimes) : undefined;
  if (!stepTimes || now === undefined)
    return { result: 'inconclusive', summary: 'It times too few steps to compare', next: RUN_ON };
  const when = describePoint(old.curve, old.onset);
  const figures = `steps take ${formatDuration(now)}; the earlier run went from ${formatDuration(old.before)} to ${formatDuration(old.after)} at ${when}`;
  if (slowdown || now > Math.sqrt(old.before * old.after)) {
    const how = slowdown
      ? `It slowed down again, at ${describePoint(slowdown.curve, slowdown.onset)}`
      : 'It is slow throughout';
    return { result: 'same-fault', summary: `${how}: ${figures}`, next };
  }
  const beyond = stepTimes.points.filter(({ step = 0 }) => step >= (old.onset.step ?? 0));
  if (beyond.length < STEPS_TO_TELL)
    return { result: 'not-reached', summary: `It has not run far enough to tell: ${figures}`, next: RUN_ON };
  return { result: 'fixed', summary: `The slowdown is gone: ${figures}`, next: null };
}

function ruleOnStraggler({ curve }: Straggler, { speed, logs, report }: Analysis): Ruling {
  if (speed?.straggler) {
    const { curve: own, seconds, usual } = speed.straggler;
    const summary = `Rank ${own.rank} lags: ${formatDuration(seconds)} against its peers' ${formatDuration(usual)}`;
    return { result: 'same-fault', summary, next: report.next };
  }
  const timed = logs
    .flatMap(({ curves }) => curves)
    .filter(({ name, points }) => name === curve.name && points.length >= STEPS_TO_TELL);
  return timed.length > 1
    ? { result: 'fixed', summary: `No rank lags in \`${curve.name}\` now`, next: null }
    : {
        result: 'inconclusive',
        summary: `It does not log \`${curve.name}\` on several ranks for long enough`,
        next: RUN_ON,
      };
}
