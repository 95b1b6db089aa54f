import type { Category, Confidence, Layer, Outcome, Stage } from './vocabulary.js';

/** The diagnosis of one job. Later releases may add fields; they keep these. */
export interface Report {
  schemaVersion: 1;
  subject: Subject;
  outcome: Outcome;
  /** The first fault; null when nothing went wrong. With several groups, that of the largest. */
  cause: Cause | null;
  /** With no cause, what else is worth a headline: `it slowed down at step 15`. The facts say more. */
  concern?: string;
  /** Failed array tasks, shards or workflows by cause, largest first. */
  groups: Group[];
  /** Fatal events that the cause does not explain. */
  otherFaults: Clue[];
  /** Events that follow from the cause. */
  fallout: Clue[];
  /** Alarming lines that did not end the job. */
  ruledOut: Clue[];
  /** What the evidence states outright. */
  facts: Fact[];
  /** What the evidence suggests but does not prove. */
  hypotheses: Hypothesis[];
  missing: MissingEvidence[];
  /** The one thing to do; null when there is nothing to do. */
  next: NextStep | null;
  /** The last unusual lines, when the cause is not `likely` or better, or the run has no ending. */
  lastWords?: Citation[];
  /** Present when asked for (`--why`): the candidates for the first fault, best first. */
  why?: Why[];
  /** The runs in the target besides the one reported, newest first. Absent when there are none. */
  otherRuns?: OtherRun[];
  /** With a baseline (`--baseline`): what differs from that run, the most telling first. */
  changes?: Change[];
  /** Present when asked for (`--verbose`, Markdown, HTML). */
  details?: Details;
  /** Present when redacted: how many names of each kind were replaced. */
  redacted?: Record<string, number>;
}

export interface Subject {
  kind: 'log' | 'slurm-job' | 'batch-job' | 'workflow' | 'submission' | 'process' | 'core';
  /** How a headline names it: `Job 48139 (spinup_025)`, `run.log`. */
  label: string;
  /** Of a Cromwell workflow or a Terra submission. */
  id?: string;
  elapsedSeconds?: number;
  /** Tasks, shards or workflows by their status, where the subject has many. */
  members?: { noun: string; byStatus: Record<string, number> };
}

export interface OtherRun {
  /** Its log, its folder or its place in a log. */
  label: string;
  outcome: Outcome;
  category: Category | null;
}

export type ChangeKind =
  | 'module'
  | 'version'
  | 'image'
  | 'commit'
  | 'resource'
  | 'script'
  | 'argument'
  | 'input'
  | 'setting'
  | 'hardware'
  | 'node'
  | 'usage'
  | 'parting'
  | 'message';

/** One difference between a good run and a bad one. */
export interface Change {
  kind: ChangeKind;
  /** `module mylib`, `--batch-size`, `script, line 7`. */
  what: string;
  /** In the good run and in the bad one. Null where that run has none. */
  before: string | null;
  after: string | null;
  /** Only a secret changed, so the two read alike. */
  isSecret?: true;
  /** The bad run's line that shows it, without its prefixes. */
  line?: Citation;
}

/** One candidate for the first fault, with what speaks for and against it. */
export interface Why {
  /** Null for "no fault", whose score the others must beat. */
  citation: Citation | null;
  category: Category | null;
  /** Its share among the candidates. It is not the rate at which such answers are right. */
  probability: number;
  /** The sum of its signals' weights. */
  score: number;
  signals: { name: string; says: string; weight: number }[];
  /** From it to the ending that it explains. */
  links: { name: string; says: string; to: Citation }[];
}

/** A verbatim quotation. */
export interface Citation {
  /** The path as given, or relative to the folder that was given; for a live command, its name. */
  file: string;
  /** Counted as `grep -n` does; null for a record that has no line. */
  line: number | null;
  text: string;
}

export interface Cause {
  category: Category;
  confidence: Confidence;
  summary: string;
  /** The global rank; null when unknown or when all ranks fail alike. */
  rank: number | null;
  /** Every suspect. srun tasks and MPI processes count as ranks. */
  ranks: number[];
  stage: Stage | null;
  /** The fault's own line first. */
  evidence: Citation[];
  /** The rule that gave the message its meaning (`firstfault rules ID`); null when structure alone found it. */
  rule: string | null;
  /** The fault's message with paths, names and numbers masked: equal for repeats of one fault. */
  signature: string;
  host: string | null;
  /** The step, task or call that failed: `step 48139.0`, `Align.Sort shard 3`. */
  unit: string | null;
  owner: Owner | null;
  /** No rule knows the message: the category is a guess, and `summary` is the program's own words. */
  guessed?: true;
  /** How many ranks the evidence shows. */
  rankCount?: number;
}

export interface Owner {
  layer: Layer;
  /** The frame to open: `train.py:63 in score`. */
  frame: string | null;
  /** That frame's line of code, where the log quotes it. */
  source?: string;
  /** The frame further in that raised the error: an installed library's, or the program's own routine for errors. */
  raisedIn?: string;
}

export interface Group {
  category: Category;
  count: number;
  confidence: Confidence;
  summary: string;
  /** The rule that gave the first member's message its meaning. */
  rule?: string | null;
  /** The call or job name that the members share. */
  task: string | null;
  /** Every member. */
  members: Member[];
  /** From the first member. */
  evidence: Citation[];
  next: NextStep | null;
  /** Whether a rerun with no change can be expected to work. */
  safeToRetry: boolean;
  facts: Fact[];
}

export interface Member {
  /** The array task, shard or workflow. */
  id: string;
  /** The sample that it worked on, where the records name one. */
  sample?: string;
  /** The table that the sample is a row of. */
  sampleType?: string;
}

/** Events with one signature, and what became of them. */
export interface Clue {
  summary: string;
  count: number;
  ranks: number[];
  /** The first of them. */
  evidence: Citation | null;
  /** It adds nothing to the cause, as when a launcher notices an exit. */
  routine?: true;
  /** Of a ruled-out error: nothing ties it to the ending, but nothing shows that it was harmless either. */
  open?: true;
}

export interface Fact {
  /** One or two words: `Memory`, `Checkpoint`. */
  label: string;
  value: string;
}

export interface Hypothesis {
  claim: string;
  for: string[];
  against: string[];
}

export interface MissingEvidence {
  what: string;
  /** A shell command that gets it, with every argument quoted. */
  command?: string;
  /** It is there and may hold a fault, but was not read. Logs alone then cannot show that the job succeeded. */
  unread?: true;
}

export interface NextStep {
  /** `fix` only where the evidence supports one; `check` tests a hypothesis; `fetch` gets missing evidence. */
  kind: 'fix' | 'check' | 'fetch' | 'retry' | 'wait';
  action: string;
  /** A shell command that does it, with every argument quoted. firstfault never runs it. */
  command?: string;
  /** The `what` of the missing evidence that it asks for. */
  gets?: string;
  /** The signal that shows whether the step worked. */
  expect: string;
  cost: string;
  /** The cost is large enough to weigh before taking the step. */
  costly?: true;
}

export type Price = Pick<NextStep, 'cost' | 'costly'>;

export interface Details {
  /** The evidence checklist: ids, script, logs, states, resources. */
  checklist: Fact[];
  /** Every signature found, in order. */
  timeline: TimelineEntry[];
  /** The scheduler's records, as read. */
  records: RawRecord[];
  /** The end of the log that holds the cause. */
  tail: Citation[];
  /** The lines around each citation. */
  excerpts: Excerpt[];
  /** Sampled progress, in order. */
  series: SeriesPoint[];
  /** What the series' `step` counts: `step`, `epoch`, or the log's `line` where no counter only rises. */
  seriesCounter?: string;
  /** When one rank lags: each rank's usual time in that stage, or in a whole step, slowest first. */
  lag?: { stage: string | null; ranks: { rank: number; seconds: number }[] };
  memory: MemoryUse[];
  /** Every array task or shard, with the index of its group, or null when it is in none. */
  grid: GridCell[];
}

export interface TimelineEntry extends Clue {
  part: 'first-fault' | 'other-fault' | 'fallout' | 'ruled-out';
  /** Milliseconds on the log's own clock. */
  time: number | null;
  /** The step or call that it belongs to. */
  unit: string | null;
}

export interface RawRecord {
  name: string;
  text: string;
}

export interface Excerpt {
  file: string;
  firstLine: number;
  lines: string[];
}

export interface SeriesPoint {
  step: number;
  /** Null when the line has none, or when it is not finite. */
  loss: number | null;
  stepSeconds: number | null;
  gradientNorm?: number;
  kl?: number;
  ratio?: number;
  reward?: number;
  stageSeconds?: Record<string, number>;
  mark?: 'divergence' | 'first-nan' | 'stall' | 'slowdown';
}

export interface MemoryUse {
  label: string;
  peakBytes: number;
  limitBytes: number;
}

export interface GridCell {
  id: string;
  sample?: string;
  status: string;
  group: number | null;
}
