import type { ProgressMark } from '../model/event.js';

type Figures = Pick<ProgressMark, 'step' | 'total' | 'counter' | 'loss' | 'stepSeconds' | 'stageSeconds'>;

const NUMBER = String.raw`-?\d+(?:\.\d+)?(?:e[-+]?\d+)?`;
const TOTAL = String.raw`(?: ?(?:/|of|out of(?: a maximum of)?) *(\d[\d,]*))?`;
const counted = (names: string): RegExp =>
  new RegExp(
    String.raw`(?<![a-z/])(${names})(?: number)?['"]?[ :=#[]{1,12}(\d[\d,]*(?<!,))(?!\.\d|[\da-z:-]\w)${TOTAL}`,
    'i',
  );

/** Finer counters first: a line with an epoch and a step is counted by its step. */
const COUNTERS = [
  counted('step|iter(?:ation)?|batch|num_updates|timestep|cycle|frame'),
  /()\bepoch:? {0,4}\[?\d+\]?[: ]{0,8}\[? {0,8}(?<!\d)(\d+) ?\/ {0,8}(\d+)\b(?![/.]\w)/i,
  /\b(?!acc|correct|score|rank|node|process|thread|device|task|attempt|retry|try|dp|tp|gpu|worker|shard|fold)([a-z]{3,16}):? +\[?(\d+) ?(?:\/|of) ?(\d+)\b(?![/.]\w)/i,
  /()(?:%\|[^|]*\| *|^\W{0,2})(\d+)\/(?!0\d)(\d+)\b(?![/.]\w)/,
  counted('epoch|trial|round|generation|day|chunk|block|replicate'),
];
const PERCENT = /(?<![\d.=] ?)(\d{1,3}(?:\.\d+)?) ?%(?:\|| (?:done|complete))|\bprogress\W{1,3}(\d{1,3}(?:\.\d+)?) ?%/i;
const LOSS = new RegExp(`(?<![a-z_]|(?:val|eval|test)[ /])(?:train[_/ ]|lm[_ ])?loss['"]?[ :=]+(${NUMBER})`, 'i');
const STEP_TIME = new RegExp(
  String.raw`(?:(?:step|iter(?:ation)?|batch)[_ ]time|time(?:[_ ]per[_ ]|/)(?:step|iter(?:ation)?)|\btime rollout=.* total)(?: \((m?s)\))?['"]?[ :=]+(${NUMBER}) ?(ms)?|(${NUMBER}) ?(s/(?:it|step)|(?:it|steps)/s)`,
  'i',
);
const STAGE_TIME = new RegExp(
  String.raw`(?:timing_s/|\b)(rollout|train|data|forward|backward|fwd|bwd|optimizer|optim|reward|gen|comm|save|io)(?:_time|_s)?[=:] ?(${NUMBER})(ms)?`,
);

const integer = (text: string | undefined): number | undefined =>
  text ? Number(text.includes(',') ? text.replaceAll(',', '') : text) : undefined;

/** The counter and measurements on a line; undefined when it has none. */
export function readFigures(text: string): Figures | undefined {
  const { step, total, counter } = readCounter(text) ?? {};
  const { stepSeconds, stageSeconds } = (/time|s\/|\/s/i.test(text) && readTimes(text)) || {};
  const loss = /loss/i.test(text) ? LOSS.exec(text)?.[1] : undefined;
  if ((step ?? loss ?? stepSeconds) === undefined) return undefined;
  return { step, total, counter, loss: loss === undefined ? undefined : Number(loss), stepSeconds, stageSeconds };
}

function readCounter(text: string): Figures | undefined {
  // A model's printout numbers its blocks, and opens a bracket for each.
  if (text.endsWith('(')) return undefined;
  for (const pattern of COUNTERS) {
    const [, name, done, of] = pattern.exec(text) ?? [];
    const [step, total] = [integer(done), integer(of)];
    if (step !== undefined && !(total !== undefined && step > total)) {
      return { step, total, counter: name?.toLowerCase().replace(/^(step|iter)s$/, '$1') || 'step' };
    }
  }
  const percent = text.includes('%') ? PERCENT.exec(text) : null;
  return percent ? { step: Number(percent[1] ?? percent[2]), total: 100, counter: 'percent' } : undefined;
}

function readTimes(text: string): Figures | undefined {
  const found = STEP_TIME.exec(text);
  if (!found) return undefined;
  const [, unitBefore, amount, unitAfter, rate, rateUnit] = found;
  const stated = Number(amount) / ((unitBefore ?? unitAfter) === 'ms' ? 1000 : 1);
  const stepSeconds = rate === undefined ? stated : rateUnit?.startsWith('s/') ? Number(rate) : 1 / Number(rate);
  const stages = (STAGE_TIME.test(text) ? [...text.matchAll(new RegExp(STAGE_TIME, 'g'))] : [])
    .filter(([whole, name]) => name !== 'reward' || whole.includes('_'))
    .map(([, name, seconds, unit]) => [name, Number(seconds) / (unit ? 1000 : 1)]);
  if (!Number.isFinite(stepSeconds)) return undefined;
  return stages.length > 0 ? { stepSeconds, stageSeconds: Object.fromEntries(stages) } : { stepSeconds };
}
