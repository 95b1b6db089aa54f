import type { Origin } from '../../model/event.js';
import type { Repeats } from '../scan/repeats.js';
import type { Line } from './line.js';
import { Unwrapper } from './prefixes.js';
import { readStructuredLine } from './structured.js';

// biome-ignore lint/suspicious/noControlCharactersInRegex: colour and cursor codes start with the escape character
const TERMINAL_CODES = /\x1b(?:\[[\d;?]*[ -/]*[@-~]|\][^\x07\x1b]{0,200}(?:\x07|\x1b\\)|[()][A-Z0-9])/g;
/** MATLAB brackets its errors and warnings with characters that it rubs out at once. A run of backspaces redraws a bar. */
const RUBBED_OUT = /[^\b][\b](?![\b])/g;
/** A bar has no newline, so the next message may start right after its closing bracket. */
const PROGRESS_BAR = /\d%\|[^|]*\| *[\d.]+\w?\/[\d.]+\w? \[[^\]]*(?:\/s|s\/\w+)[^\]]*\](?=\S)/;
const DEEPEST_JSON = 2;

/** Turns each decoded segment of one log into the lines that its writers printed. */
export class LineSplitter {
  private readonly unwrapper = new Unwrapper();

  constructor(
    private readonly file: string,
    /** What the file's path says of all its lines. */
    private readonly owner: Origin,
    private readonly emit: (line: Line) => void,
  ) {}

  split(segment: string, number: number | null, repeats?: Repeats): void {
    const { file, owner } = this;
    const line: Line = {
      file,
      number,
      raw: '',
      text: '',
      stream: '',
      level: undefined,
      hasRankTag: false,
      isSites: false,
      repeats,
      outputBefore: 0,
      progressBefore: 0,
      lastWords: undefined,
      rank: owner.rank,
      localRank: owner.localRank,
      task: owner.task,
      host: undefined,
      pid: undefined,
      time: undefined,
    };
    this.splitInto(line, segment, 0);
  }

  private splitInto(line: Line, segment: string, depth: number): void {
    const plain = segment.includes('\x1b') ? segment.replace(TERMINAL_CODES, '') : segment;
    const clean = (plain.includes('\b') ? plain.replace(RUBBED_OUT, '') : plain).trimEnd();
    const bar = depth < DEEPEST_JSON && clean.includes('%|') ? PROGRESS_BAR.exec(clean) : null;
    if (bar) {
      const end = bar.index + bar[0].length;
      this.splitInto({ ...line }, clean.slice(0, end), depth + 1);
      this.splitInto(line, clean.slice(end), depth + 1);
      return;
    }
    line.raw = clean;
    // A log that was pasted from a web page may have non-breaking spaces.
    line.text = clean.replaceAll('\u00a0', ' ');
    const { level } = line;
    this.unwrapper.unwrap(line);
    const record = depth < DEEPEST_JSON ? readStructuredLine(line.text) : undefined;
    if (!record) {
      this.emit(line);
      return;
    }
    const shared = { ...line, time: record.time ?? line.time, rank: record.rank ?? line.rank };
    for (const text of record.texts.flatMap((each) => each.trimEnd().split(/\r\n?|\n/))) {
      // Runtimes stamp every line of stdout INFO, so only a raised level means anything.
      this.splitInto({ ...shared, level: record.level === 'info' ? level : record.level }, text, depth + 1);
    }
  }
}

const TORCHRUN_FILE = /(?:^|\/)attempt_\d+\/(\d+)\/[^/]+$/;
/** `rank3.log`, `train-rank_3.err`, `rank.3/stdout`. Not a step called `get_rank`, nor an adapter's or a matrix's rank. */
const RANK_FILE =
  /(?:^|[^a-z])(?<!(?:lora|low|get|max|svd|cp|tt|tucker|matrix|gene)[-_.])(?:rank|workerlog)[-_.]?(\d{1,6})(?![\d]|[-_.](?:alpha|lr|bs|seed|dim))[^/]*(?:\/[^/]+)?$|rsl\.(?:error|out)\.(\d+)$/i;

/** The rank that a per-rank file's path names. */
export function ownerOfFile(file: string): Origin {
  const localRank = TORCHRUN_FILE.exec(file)?.[1];
  if (localRank !== undefined) return { localRank: Number(localRank) };
  const found = RANK_FILE.exec(file);
  return found ? { rank: Number(found[1] ?? found[2]) } : {};
}

export function isOfOneRank(file: string): boolean {
  return TORCHRUN_FILE.test(file) || RANK_FILE.test(file);
}
