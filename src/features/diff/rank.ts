import type { Cause, Change, ChangeKind } from '../../model/report.js';
import type { Category } from '../../model/vocabulary.js';

/** How often a change of each kind is what broke a job, as an order. Set by hand on real pairs of jobs. */
const WEIGHTS: Record<ChangeKind, number> = {
  module: 80,
  image: 80,
  version: 75,
  commit: 70,
  resource: 65,
  script: 60,
  argument: 55,
  input: 55,
  hardware: 50,
  setting: 40,
  usage: 35,
  parting: 30,
  node: 25,
  message: 20,
};
const NAMED_BY_THE_FAULT = 50;
const BEARS_ON_THE_FAULT = 35;
const ONLY_A_LABEL = -36;

const SIZE = 'batch|bsz|size|length|len\\b|seq|workers|threads|particles';
/** The changes that can bring about each kind of fault. */
const SUSPECTS: Partial<Record<Category, RegExp>> = {
  'host-oom': new RegExp(`mem|${SIZE}`, 'i'),
  killed: new RegExp(`mem|${SIZE}`, 'i'),
  'gpu-oom': new RegExp(`gpu|precision|dtype|checkpointing|offload|${SIZE}`, 'i'),
  'time-limit': /time|epochs|steps|iter|cpus|gpus/i,
  numerical: /\blr\b|_lr\b|learning.rate|precision|dtype|[bf]p?f?16|clip|warmup|time.?step/i,
  'node-failure': /^node /,
  'gpu-hardware': /^node /,
  communication: /^node |nccl|mpi|nodes/i,
  hang: /^node |nccl|mpi|nodes/i,
  'missing-file': /path|dir|file|folder|input/i,
};
/** Where a run puts its results, and what it is called, differ between any two. */
const LABEL =
  /(?:^|[\W_])(?:out(?:put)?|save|log(?:ging)?|results?|wandb|exp(?:eriment)?|run|job)(?:[\W_]?(?:dir|name|path|file|folder))?$|^name$/i;

/** What a directive asks for is among the resources already, and the rest name the job and its logs. */
const DIRECTIVE = /^#\S+ +(?:-[oeJNWtnp]\b|--(?:output|error|job-name|mail|time|mem|partition))/;

/** The most telling first. Those that tie keep their order. */
export function rankChanges(changes: readonly Change[], cause: Cause | null): Change[] {
  const said = cause ? [cause.summary, ...cause.evidence.map(({ text }) => text)].join('\n') : '';
  const words = new Set(said.toLowerCase().split(/[^\w./+-]+|\.(?!\w)/));
  const suspects = cause && SUSPECTS[cause.category];
  const scoreOf = ({ kind, what, before, after }: Change): number => {
    // A line is where the fault shows, so it would always seem to be named by it.
    if (kind === 'parting' || kind === 'message') return WEIGHTS[kind];
    const name = what.toLowerCase().replace(/^module |^-+| version$/g, '');
    const fresh = after?.split(/[\s=,'"]+/).filter((word) => word.length > 4 && !before?.includes(word)) ?? [];
    const isNamed = (name.length > 2 && words.has(name)) || fresh.some((word) => words.has(word.toLowerCase()));
    const bears = suspects?.test(`${kind} ${kind === 'script' ? after : what}`) ?? false;
    return (
      WEIGHTS[kind] +
      NAMED_BY_THE_FAULT * Number(isNamed) +
      BEARS_ON_THE_FAULT * Number(bears) +
      ONLY_A_LABEL * Number(kind === 'script' ? DIRECTIVE.test(after ?? before ?? '') : LABEL.test(what))
    );
  };
  return changes
    .map((change) => ({ change, score: scoreOf(change) }))
    .sort((a, b) => b.score - a.score)
    .map(({ change }) => change);
}
