import type { NumberedLine } from '../../model/event.js';
import { EXCEPTION } from './exceptions.js';

/**
 * - `job`: a job starts. `failure`: a job or a group of them has failed. Both have indented fields.
 * - `exception`: Snakemake's account of a Python exception. `log`: a job's log, under `--show-failed-logs`.
 * - `notice`: one line of Snakemake's. `output`: a line of anyone else's, as a rule of a job that runs locally.
 */
export interface Block {
  kind: 'job' | 'failure' | 'exception' | 'log' | 'notice' | 'output';
  head: NumberedLine;
  body: NumberedLine[];
  /** A failed job's shell command, which is no evidence of an error. */
  script: string[];
}

export const TIMESTAMP = /^\s*\[(\w{3} \w{3} [ \d]?\d \d\d:\d\d:\d\d \d{4})\]/;
const JOB = /^(?: {4})?(?:(?:local)?(?:rule|checkpoint) \S+:$|Job \d+: )/;
const FAILURE = /^(?: {4})?Error in (?:rule|group|group job) \S+:$|^Error submitting jobscript/;
const END_OF_SCRIPT = /^\s+\((?:one of the commands |command )?exited with non-zero exit code/;
/** How Snakemake's own lines start. */
const NOTICE = anyStart(
  /Building DAG of jobs|Assuming unrestricted|host: |Using shell: |Provided (?:cores|resources|cluster|remote)/,
  /Rules claiming more|(?:Conda environments|Singularity containers): ignored|Job (?:stats|counts):$|total +\d+/,
  /Select jobs to execute|Execute \d+ jobs|Shell command:|Activating (?:conda|singularity|environment)/,
  /Submitted (?:group |DRMAA )?job \S+ with|Job \S+ has been submitted with|Waiting at most \d/,
  /Finished job(?:id:)? \d|\d+ of \d+ steps|Trying to restart job|Job failed, going on/,
  /Error executing rule \S+ on cluster|Removing (?:output files of failed|temporary output)/,
  /Shutting down, this|Exiting because a job|At least one job did not|BUG: Out of jobs|Complete log/,
  /Nothing to be done|This was a dry-run|Creating report\.\.\.|digraph snakemake_dag|Unlock\w+ working directory/,
  /Terminating processes on user|Will exit after finishing|Cancelling snakemake on/,
);
/** These are followed by a line of paths. */
const LISTS_PATHS = /^(?:Removing output files|Waiting at most).*:$/;
/** What `--verbose` adds, which has the text of every job script. */
const DEBUGGING =
  /^(?:Jobscript:$|#!\/|# properties = |(?:Ready|Selected) jobs|Resources (?:before|after) job|Using \w+ selector|Cleanup (?:job|failed))| -m snakemake /;
const LONGEST_BODY = 300;
const LONGEST_SCRIPT = 3000;

/** Joins the lines that Snakemake prints together. */
export class BlockSplitter {
  private open?: Block;
  /** A field whose text runs on over lines with no indent. */
  private field?: 'shell' | 'message';

  constructor(private readonly emit: (block: Block) => void) {}

  read(line: NumberedLine): void {
    const kind = kindOf(line.text);
    if (this.open && this.extend(this.open, line, kind)) return;
    this.close();
    this.open = { kind, head: line, body: [], script: [] };
    if (kind === 'output' || (kind === 'notice' && !LISTS_PATHS.test(line.text))) this.close();
  }

  close(): void {
    const { open } = this;
    this.open = this.field = undefined;
    if (open) this.emit(open);
  }

  private extend(block: Block, line: NumberedLine, kind: Block['kind']): boolean {
    const { text } = line;
    if (block.kind === 'notice') return block.body.length === 0 && kind === 'output' && keep(block, line);
    if (block.kind === 'log') return extendLog(block, line, kind) || this.endLog(block, text);
    // A log that was cut off never ends its script.
    if (
      this.field === 'shell'
        ? /^(?:Exiting because a job|Building DAG)/.test(text) || TIMESTAMP.test(text)
        : kind === 'notice'
    )
      return false;
    if (this.field === 'shell') {
      if (END_OF_SCRIPT.test(text)) this.field = undefined;
      else if (block.script.length < LONGEST_SCRIPT) block.script.push(text.trim());
      return true;
    }
    if (block.kind === 'exception') {
      const isNested = kind === 'exception' && block.body.length === 0;
      if (kind !== 'output' && !isNested) return false;
    } else if (/^ +(?:shell|message):/.test(text) && block.kind === 'failure') {
      this.field = text.includes('shell:') && !text.includes('message:') ? 'shell' : 'message';
    } else if (/^(?: {4,}[\w-]+( \S+)?:|Reason: )/.test(text) && kind === 'output') this.field = undefined;
    else if (this.field !== 'message') return false;
    return keep(block, line);
  }

  private endLog({ body }: Block, text: string): boolean {
    const isFence = text === body[0]?.text;
    if (isFence) this.close();
    return isFence;
  }
}

/** Since 7.15 a quoted log stands between two rules of `=`, and may hold another run of Snakemake. */
function extendLog(block: Block, line: NumberedLine, kind: Block['kind']): boolean {
  const fence = block.body[0]?.text;
  const isFenced = fence !== undefined && /^={5,}$/.test(fence);
  return (isFenced ? line.text !== fence : kind === 'output') && keep(block, line);
}

/** Of a long block, the start and the end are kept. */
function keep({ body }: Block, line: NumberedLine): true {
  if (body.push(line) > 2 * LONGEST_BODY) body.splice(LONGEST_BODY / 10, LONGEST_BODY);
  return true;
}

function anyStart(...starts: RegExp[]): RegExp {
  return new RegExp(`^(?:${starts.map(({ source }) => source).join('|')})`);
}

function kindOf(text: string): Block['kind'] {
  if (NOTICE.test(text) || TIMESTAMP.test(text) || DEBUGGING.test(text)) return 'notice';
  if (JOB.test(text)) return 'job';
  // Some releases of 9 print a group's fields under no heading.
  if (FAILURE.test(text) || /^ {4}message: SLURM-job/.test(text)) return 'failure';
  if (EXCEPTION.test(text)) return 'exception';
  return /^Logfile .*:$/.test(text) ? 'log' : 'output';
}

export function fieldOf(block: Block, name: string): string | undefined {
  return valuesOf(block, name)[0];
}

/** The items of a field that is a list. A group has one such field for each of its jobs. */
export function listOf(block: Block, name: string): string[] {
  return valuesOf(block, name).flatMap((list) => list.replace(/ \(check log file.*/, '').split(', '));
}

function valuesOf({ body }: Block, name: string): string[] {
  const label = `${name}: `;
  return body.flatMap(({ text }) => (text.trimStart().startsWith(label) ? text.trimStart().slice(label.length) : []));
}
