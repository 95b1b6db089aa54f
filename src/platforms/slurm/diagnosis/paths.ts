import path from 'node:path';
import type { Analysis } from '../../../diagnosis/analysis.js';
import type { Observation } from '../../../model/event.js';
import { shellQuote } from '../../../model/format.js';
import { recordEvent } from '../../../model/record-event.js';
import type { NextStep } from '../../../model/report.js';
import type { Job, PathLook, PathNeed } from '../job.js';
import { expectedLogs, inWorkDir } from '../records/log-names.js';
import { type Case, type Findings, fact, type JobEvidence } from './findings.js';
import { rerun } from './rerun.js';
import { failedToLaunch } from './steps.js';

const SAYS: Record<PathLook['finding'], string> = {
  missing: 'does not exist',
  'not-a-folder': 'is a file, not a folder',
  'no-entry': "may not be entered by the job's user",
  'no-read': "may not be read by the job's user",
  'no-write': "may not be written by the job's user",
  'no-execute': "may not be executed by the job's user",
  usable: 'is in order',
};

/** The path that a fault is about, as the job saw it, and what the job needed of it. */
export function pathToLookAt(job: Job, { fault, report }: Analysis): PathNeed | undefined {
  const category = report.cause?.category;
  const named = fault?.captures.path;
  const isPath = named && (category === 'missing-file' || category === 'permission') && !/^\w+:\/\/|[|\n]/.test(named);
  const file = isPath && !failedToLaunch(job) && inWorkDir(named, job);
  return file ? { path: file, need: category === 'permission' ? 'any' : 'exist' } : undefined;
}

/** The log that Slurm could not open, for a job that failed to launch. */
export function unopenedLog({ job, logs, script }: Omit<JobEvidence, 'around'>): PathNeed {
  const wanted = expectedLogs(job, script);
  const isOpened = (file: string): boolean => logs.some((log) => file.endsWith(path.posix.basename(log.file)));
  return {
    path: wanted.find((file) => !isOpened(file)) ?? wanted.at(-1) ?? '',
    need: job.createsLogFolders ? 'create' : 'write',
  };
}

/** One look at a folder serves all of an array's tasks. */
function launchOf(evidence: JobEvidence): {
  log: string;
  folder: string;
  look?: PathLook;
  isRefused: boolean;
  isThere: boolean;
} {
  const log = unopenedLog(evidence).path;
  const folder = path.posix.dirname(log);
  const look = evidence.around.paths.find((each) => path.posix.dirname(each.path) === folder);
  const isRefused = look?.finding === 'no-write' || look?.finding === 'no-entry';
  const isThere = look?.finding === 'usable' || folder === evidence.job.workDir || folder === '.';
  return { log, folder, look, isRefused, isThere };
}

export function launchEvent(evidence: JobEvidence): Observation {
  const { job, logs } = evidence;
  const { log, isRefused, isThere } = launchOf(evidence);
  return recordEvent({
    category: isRefused || job.createsLogFolders ? 'permission' : 'missing-file',
    // A line in a log that did open says more than the code does, and a folder in good order speaks against it.
    force: logs.length > 0 || (isThere && !isRefused) ? 'symptom' : 'verdict',
    summary: 'Slurm could not start the script (0:53), which nearly always means that it could not open the log file.',
    citation: job.citation,
    time: job.end,
    captures: { path: log },
  });
}

function describeLook({ finding, part, note }: PathLook): string {
  return `Seen from here, ${part} ${SAYS[finding] ?? finding}${note ? ` (${note})` : ''}.`;
}

export function pathFindings(found: Case): Findings {
  const { job, analysis, script } = found;
  if (failedToLaunch(job) && analysis.fault?.rule === undefined) return launchFindings(found);
  const named = analysis.fault?.captures.path;
  if (!named) return {};
  const wanted = pathToLookAt(job, analysis)?.path;
  const look = found.around.paths.find((each) => each.path === wanted);
  const isRelative = !named.startsWith('/') && job.workDir !== undefined;
  const mayHaveMoved = isRelative && /^\s*(?:cd|pushd)\s/m.test(script?.text ?? '');
  const where = fact(
    'Path',
    isRelative &&
      `${named} is relative; the job started in ${job.workDir}${mayHaveMoved ? ', but its script changes folder' : ''}.`,
    look && describeLook(look),
  );
  return { facts: [where], next: look && !mayHaveMoved ? mendPath(look, found) : undefined };
}

function mendPath({ finding, part, path: file }: PathLook, found: Case): NextStep {
  const node = found.job.nodes ? ` on ${found.job.nodes}` : ' on the compute node';
  const actions: Partial<Record<PathLook['finding'], string>> = {
    missing: `Create or fetch ${part}, or correct the path, then submit it again. If an earlier step should have written it, that step is the fault.`,
    'not-a-folder': `Correct the path, in which ${part} is a file, then submit it again.`,
    'no-execute': `Make it executable (chmod +x ${shellQuote(part)}), then submit it again.`,
    usable: `${file} is in order here and now. If it has not changed since, check that its file system is mounted${node}, and its ACLs, then submit it again.`,
  };
  const action =
    actions[finding] ?? `Get access to ${part} from its owner, or use a path of your own, then submit it again.`;
  return {
    kind: finding === 'usable' ? 'check' : 'fix',
    action,
    expect: 'The job gets past this path.',
    ...rerun(found),
  };
}

/** A job that left no log, because Slurm could not open it. */
function launchFindings(found: Case): Findings {
  const { log, folder, look, isRefused, isThere } = launchOf(found);
  const facts = [fact('Log', `Slurm had to create ${log} before the script's first line.`, look && describeLook(look))];
  const { command, cost } = rerun(found);
  const expect = 'The log appears as soon as the job starts.';
  if (isRefused) {
    const action = `Point --output and --error at a folder that you can write to, or get access to ${look?.part}.`;
    return { facts, next: { kind: 'fix', action, expect, cost } };
  }
  if (found.job.createsLogFolders) {
    const action = `Check that ${folder} can be written to from the compute nodes: its permissions, your quota, and that it is mounted there. This Slurm creates a missing folder itself.`;
    return { facts, next: { kind: 'check', action, expect, command: `namei -l ${shellQuote(log)}`, cost } };
  }
  if (isThere) {
    const action = `Check that ${folder} was there when the job started, is writable and mounted on the compute nodes, and is not over quota.`;
    return { facts, next: { kind: 'check', action, expect, command, cost } };
  }
  const action = `Create ${folder} before you submit: Slurm before 23.02 does not, and a mkdir in the script comes too late. If it exists, check its permissions and quota.`;
  const create = `mkdir -p ${shellQuote(folder.startsWith('-') ? `./${folder}` : folder)}`;
  return { facts, next: { kind: 'fix', action, command: command ? `${create} && ${command}` : create, expect, cost } };
}
