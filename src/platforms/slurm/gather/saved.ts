import path from 'node:path';
import type { Context } from '../../../gather/context.js';
import { placeInFolder } from '../../../gather/read-logs.js';
import { memorySource } from '../../../io/bytes.js';
import { describeUnreadable } from '../../../io/files/problems.js';
import { readText } from '../../../io/text.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import type { MissingEvidence } from '../../../model/report.js';
import { type BatchScript, hasEnded, type Job } from '../job.js';
import { jobIdInName } from '../records/recognise.js';
import { Records } from '../records/records.js';
import type { Row } from '../records/row.js';
import { scriptPathOf } from '../records/script.js';
import { parseTime } from '../records/values.js';
import { keepScript, LONGEST_SCRIPT } from './script-file.js';

/** A prompt and a remark or two may stand among pasted records. More than this is a job's output. */
const MOST_STRAY_LINES = 6;
const MOST_SCRIPTS = 20;

/** The files that were given, sorted into records and the rest. */
export interface Saved {
  records: Records;
  /** With any record that turned out to hold a log as well. */
  files: EvidenceFile[];
  missing: MissingEvidence[];
}

export async function readSaved(given: readonly EvidenceFile[], context: Context): Promise<Saved> {
  const saved: Saved = { records: new Records(), files: [], missing: [] };
  for (const file of given) {
    if (file.kind !== 'job-record') {
      saved.files.push(file);
      continue;
    }
    try {
      const text = await readText(file);
      const { rows, strayLines } = saved.records.add(text, file.name);
      saved.missing.push(...unreadTimes(rows, file));
      // A job that prints its own record, or another's, at the top of its log.
      const isLog =
        strayLines > MOST_STRAY_LINES ||
        (strayLines > 0 && jobIdInName(file.name) !== undefined && /\.(?:out|err)$/.test(file.name));
      if (isLog) saved.files.push({ ...file, kind: 'log' });
      else context.keep({ path: placeInFolder(file), source: memorySource(file.name, text) });
      if (isLog && !isPaste(saved.records.jobs, file)) saved.records.forget(file.name);
    } catch (error) {
      context.options.signal?.throwIfAborted();
      saved.missing.push({ what: describeUnreadable(file.name, error) });
    }
  }
  return saved;
}

function unreadTimes(rows: readonly Row[], { name }: EvidenceFile): MissingEvidence[] {
  const time = rows.find(({ source, get }) => source === 'sacct' && get('start'))?.get('start');
  if (time === undefined || parseTime(time) !== undefined) return [];
  return [
    {
      what: `The times in ${name}: ${time} is not in Slurm's standard format. Save it with SLURM_TIME_FORMAT=standard.`,
    },
  ];
}

/** Whether a file that mixes records and output is someone's transcript of one finished job. */
function isPaste(jobs: readonly Job[], file: EvidenceFile): boolean {
  const own = jobs.filter(({ citation }) => citation.file === file.name);
  const isOneJob = own.length > 0 && own.every((job) => hasEnded(job) && job.family === own[0]?.family);
  const named = jobIdInName(file.name);
  return isOneJob && (named === undefined || named.startsWith(own[0]?.family ?? ''));
}

/** The job's script among the files: the one saved for it, that the records name, else the first with #SBATCH lines. */
export async function savedScript(
  job: Job,
  files: readonly EvidenceFile[],
  context: Context,
  { keepAs, mayGuess }: { keepAs: string; mayGuess: boolean },
): Promise<BatchScript | undefined> {
  const names = [path.basename(scriptPathOf(job) ?? ''), `${keepAs}.sh`, `${keepAs}.edited.sh`];
  const scripts = files.filter(({ kind }) => kind === 'script');
  const named = names.flatMap((name) => scripts.filter((file) => path.basename(file.name) === name));
  // In a project's folder, another script is another job's.
  const guesses = scripts.filter(
    ({ name, folder }) =>
      mayGuess &&
      !/job-\d+(?:\.edited)?\.sh$/.test(name) &&
      (folder === undefined || scripts.length === 1 || !names[0]),
  );
  for (const file of [...named, ...guesses].slice(0, MOST_SCRIPTS)) {
    const text = await readText(file, LONGEST_SCRIPT).catch(() => '');
    if (!text.startsWith('#!') || (!named.includes(file) && !text.includes('\n#SBATCH'))) continue;
    return keepScript({ name: file.name, text, isEdited: file.name.endsWith('.edited.sh') }, keepAs, context);
  }
  return undefined;
}
