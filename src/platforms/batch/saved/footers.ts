import type { NumberedLine } from '../../../model/event.js';
import { parseDuration } from '../../../model/format.js';
import { type Field, type Key, sizeIn } from './footer-fields.js';
import type { Ending, Reading, SavedJob } from './scheduler.js';

/** Titles, rulers and fields that are not known here lie between a footer's fields. */
const WIDEST_GAP = 8;
/** A site may add remarks. After more than this, the job was still at work. */
const LONGEST_SEQUEL = 40;
const FIGURES: readonly Key[] = ['memoryUsed', 'memoryLimit', 'virtualUsed', 'timeUsed', 'timeLimit'];

/** A site's account of a job, below its output or in a mail. */
export class Footer {
  constructor(readonly fields: readonly Field[]) {}

  /** The last counts, as a header may have given the same key before the job ran. */
  get(key: Key): Field | undefined {
    return this.fields.findLast((field) => field.key === key);
  }

  /** A script may echo its job's id and a status too, but does not know what the job used. */
  get isComplete(): boolean {
    const figures = FIGURES.filter((key) => /\d/.test(this.get(key)?.value ?? ''));
    const hasUse = figures.some((key) => key.endsWith('Used'));
    const hasState = /^[A-Z_]{6}/.test(this.get('state')?.value ?? '') || /^\d+:\d/.test(this.get('exit')?.value ?? '');
    return /^\d/.test(this.get('id')?.value ?? '') && (hasState || (hasUse && figures.length > 1));
  }

  /** `isVirtual`: the limit on virtual memory is the one that matters. */
  job(isVirtual = false): SavedJob {
    const text = (key: Key): string | undefined => /^[^\s(/]+/.exec(this.get(key)?.value ?? '')?.[0];
    const limit = isVirtual
      ? sizeIn(this.get('virtualLimit')?.value)
      : sizeIn(this.get('memoryLimit')?.value ?? this.get('memoryShare')?.value.split(' of ')[1]);
    return {
      id: text('id'),
      name: text('name'),
      user: text('user'),
      account: text('account'),
      queue: text('queue'),
      host: text('host'),
      cpus: Number(text('cpus')) || undefined,
      elapsedSeconds: parseDuration(text('timeUsed')),
      timeLimitSeconds: parseDuration(text('timeLimit')),
      peakBytes: sizeIn(this.get(isVirtual ? 'virtualUsed' : 'memoryUsed')?.value),
      memory: limit === undefined ? undefined : { bytes: limit, per: 'job' },
      limits: isVirtual ? { memory: 'vmem' } : undefined,
    };
  }

  /** For a footer with no status, whose times may still tell. */
  get bareEnding(): Ending | undefined {
    const citation = this.get('timeUsed')?.line;
    return citation && { citation };
  }
}

/** Each footer closes one job's output. `jobOf` gives nothing for another scheduler's. */
export function readFooters(
  lines: readonly NumberedLine[],
  fields: readonly Field[],
  jobOf: (footer: Footer) => SavedJob | undefined,
): Reading {
  const jobs: SavedJob[] = [];
  const reportLines = new Set<number>();
  let from = 1;
  for (const footer of footersOf(fields)) {
    const job = footer.isComplete ? jobOf(footer) : undefined;
    if (!job) continue;
    const to = Math.max(...footer.fields.map(({ line }) => line.line));
    // Two accounts of one job, such as `sacct`'s and `seff`'s.
    const same = jobs.at(-1)?.id === job.id ? jobs.pop() : undefined;
    jobs.push({ ...job, ending: job.ending ?? same?.ending, output: [same?.output?.[0] ?? from, to] });
    for (const { line } of footer.fields) reportLines.add(line.line);
    from = to + 1;
  }
  const output = jobs.at(-1)?.output;
  const sequel = lines.filter(({ line, text }) => line >= from && /\w/.test(text));
  if (!output || sequel.length > LONGEST_SEQUEL) return { jobs: [] };
  output[1] = Number.POSITIVE_INFINITY;
  // A script prints its footer before the scheduler has had its last word.
  if (sequel.length === 0) {
    output[1] = from - 1;
    for (const { line, text } of lines.filter((each) => each.line < from).slice(-100))
      if (!/\w/.test(text)) reportLines.add(line);
  }
  return { jobs, reportLines };
}

function footersOf(fields: readonly Field[]): Footer[] {
  const blocks: Field[][] = [];
  for (const field of fields) {
    const last = blocks.at(-1);
    if (last && field.line.line - (last.at(-1) as Field).line.line <= WIDEST_GAP && !isOtherJob(field, last))
      last.push(field);
    else blocks.push([field]);
  }
  return blocks.map((block) => new Footer(block));
}

function isOtherJob({ key, value }: Field, block: readonly Field[]): boolean {
  return key === 'id' && block.some((field) => field.key === 'id' && field.value !== value);
}
