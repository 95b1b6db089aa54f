import type { Curve, StageMarker } from './curve.js';
import type { Citation } from './report.js';
import type { Captures, Force, LandmarkRule, Role } from './rule.js';
import type { Category } from './vocabulary.js';

export interface Frame {
  file: string;
  line: number | null;
  /** Empty where only the place is known. */
  name: string;
  /** Its line of code, where the log quotes it. */
  source?: string;
}

/** Where and when something was printed. */
export interface Origin {
  /** The global rank. */
  rank?: number;
  /** The rank within a node. */
  localRank?: number;
  /** An srun label or MPI tag: the rank, unless each task runs a launcher of its own. */
  task?: number;
  host?: string;
  pid?: number;
  /** Milliseconds on the writer's wall clock, read as if it were UTC. Compare two with `secondsBetween`. */
  time?: number;
}

/** A command that is not the work: it prepares for it, or only looks on and tidies up. */
export type Chore = 'set-up' | 'aside';

/** An ordinary line, with its text apart from its prefixes. */
export interface Remark {
  citation: Citation;
  text: string;
  outputBefore: number;
}

/** A sentence in which a program says what to do about its error. */
export interface Remedy {
  text: string;
  citation: Citation;
}

/** A line that may begin an item of a loop. */
export interface Heading extends Remark {
  /** No line like it can have been passed over. */
  isOneOfAll: boolean;
}

export interface Landmark extends TimedCitation {
  /** Besides a rule's: `repeat` is the log's first lines again, and `start` is new work after a landmark. */
  marks: LandmarkRule['marks'] | 'repeat' | 'start';
  outputBefore: number;
}

/** Something that may have gone wrong: a record in a log, or a ruling in a scheduler's records. */
export interface Observation extends Origin {
  /** The rule that gave it meaning; absent when structure alone found it. */
  rule?: string;
  /** That rule knows only its everyday words, not the message itself. */
  vague?: boolean;
  category: Category;
  role: Role;
  force: Force;
  /** Who says so. Agreement between a scheduler and an application confirms a cause. */
  witness: 'application' | 'launcher' | 'scheduler';
  /** The message without its prefixes. */
  message: string;
  /** Overrides the rule's summary. */
  summary?: string;
  signature: string;
  captures: Captures;
  citation: Citation;
  /** Other lines of the same record that are worth quoting. */
  related: Citation[];
  remedy?: Remedy;
  /** Outermost first. */
  frames: Frame[];
  /** The step or call that it belongs to. */
  unit?: string;
  /** Set when the lines beside it announce a retry or a fallback, or when the program says that it ignored it. */
  handled?: 'retried' | 'fallback' | 'ignored';
  /** A shell or a small tool reported it, so a script may have run on. */
  fromCommand?: boolean;
  chore?: Chore;
  /** A slip in the code's own text, which no input can bring about, or in its use of a value. */
  slip?: 'text' | 'use';
  /** Some program's everyday words for an exit, which may be of a task that it then ran again. */
  isHearsay?: boolean;
  /** The last unusual lines before it. */
  lastWords?: readonly Remark[];
  /** Only everyday wording suggests that it is an error. */
  tentative?: boolean;
  /** A good run printed it too, or it is a last line of a kind that the good run never printed. */
  inBaseline?: 'familiar' | 'new';
  /** A state that held to the log's end, such as a loss that stayed NaN. No progress makes it good. */
  lasting?: boolean;
  /** How many ordinary lines its log had printed by its last repeat: a distance that ignores stacks and fallout. */
  outputBefore?: number;
  /** Repeats with no progress between them are one event. */
  count: number;
  /** Where each repeat came from, one entry per rank. */
  origins: Origin[];
  /** The last line of the last repeat. */
  lastLine: number | null;
}

/** A sampled line that shows work going on. */
export interface ProgressMark extends Origin {
  citation: Citation;
  /** The line with its numbers masked: equal for lines of the same work. */
  shape: string;
  step?: number;
  total?: number;
  /** What the counter counts: `step`, `epoch`, `batch`. */
  counter?: string;
  loss?: number;
  stepSeconds?: number;
  /** Seconds by stage, where the line breaks a step down. */
  stageSeconds?: Record<string, number>;
}

export interface TimedCitation extends Origin {
  citation: Citation;
}

/** One worker's entry in a launcher's closing summary. */
export interface WorkerExit extends Origin {
  /** Negative for a signal. */
  code: number;
  citation: Citation;
  outputBefore: number;
}

/** All that a diagnosis needs of one log. Its size is bounded, however large the log. */
export interface LogDigest {
  file: string;
  lines: number;
  bytes: number;
  events: Observation[];
  progress: ProgressMark[];
  /** The first measurement that turned NaN or infinite, and never finite again. */
  nonFinite?: Observation;
  curves: Curve[];
  marker?: StageMarker;
  /** How long ago its last line was written, where its stamps tell. */
  quietSeconds?: number;
  /** The first and the latest lines that announce a saved checkpoint. */
  checkpoints: TimedCitation[];
  exits: WorkerExit[];
  landmarks: Landmark[];
  headings: Heading[];
  /** The last ordinary lines that are unlike any before them. */
  lastWords: readonly Remark[];
  /** Stretches of lines with more different errors than were kept. */
  dropped: { from: number; to: number }[];
  /** Only its errors and its last lines were read, as it is one of many ranks' logs. */
  isSkimmed?: boolean;
  /** Hard-wrapped lines were joined by guesswork. */
  isRejoined?: boolean;
  /** For a rotated log that was joined, the lines that come before each of its files. */
  offsets?: Record<string, number>;
  /** In a baseline: the signature of each kind of line among its first `lines`. */
  vocabulary?: { signatures: string[]; lines: number };
  /** The number of ordinary lines. */
  output: number;
  /** Each rank's last ordinary line; the last entry is the log's. */
  lastActivity: TimedCitation[];
  /** The ranks that printed anything. */
  ranks: number[];
  /** What the run says of itself: `command`, `commit`, `configuration`, `worldSize`. */
  about: Record<string, string>;
  firstTime?: number;
  lastTime?: number;
  /** The longest wait seen between two ordinary lines. */
  longestPauseSeconds?: number;
  tail: Citation[];
  /** Why the log could not be read to its end. */
  damage?: string;
}

export type NumberedLine = Citation & { line: number };
