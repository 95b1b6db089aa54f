import path from 'node:path';
import type { Analysis } from '../../../diagnosis/analysis.js';
import { shellQuote } from '../../../model/format.js';
import type { NextStep } from '../../../model/report.js';
import type { Need } from '../gather/path-look.js';
import type { Job, PathLook } from '../job.js';
import { inWorkDir } from '../records/log-names.js';
import { type Case, type Findings, fact } from './findings.js';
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
export function pathToLookAt(job: Job, { fault, report }: Analysis): { path: string; need: Need } | undefined {
  const category = report.cause?.category;
  const named = fault?.captures.path;
  if (!named || (category !== 'missing-file' && category !== 'permission') || /^\w+:\/\/|[|\n]/.test(named))
    return undefined;
  const file = inWorkDir(named, job);
  const need = failedToLaunch(job)
    ? job.createsLogFolders
      ? 'create'
      : 'write'
    : category === 'permission'
      ? 'any'
      : 'exist';
  return file === undefined ? undefined : { path: file, need };
}

function lookFor({ job, analysis, around }: Case): PathLook | undefined {
  const wanted = pathToLookAt(job, analysis)?.path;
  return around.paths.find((look) => look.path === wanted);
}

function describeLook({ finding, part, note }: PathLook): string {
  return `Seen from here, ${part} ${SAYS[finding] ?? finding}${note ? ` (${note})` : ''}.`;
}

export function pathFindings(found: Case): Findings {
  const { job, analysis, script } = found;
  if (failedToLaunch(job) && analysis.fault?.rule === undefined) return launchFindings(found);
  const named = analysis.fault?.captures.path;
  if (!named) return {};
  const look = lookFor(found);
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
  const log = found.analysis.fault?.captures.path ?? '';
  const folder = path.posix.dirname(log);
  const look = lookFor(found);
  const facts = [fact('Log', `Slurm had to create ${log} before the script's first line.`, look && describeLook(look))];
  const { command, cost } = rerun(found);
  const expect = 'The log appears as soon as the job starts.';
  if (look?.finding === 'no-write' || look?.finding === 'no-entry') {
    const action = `Point --output and --error at a folder that you can write to, or get access to ${look.part}.`;
    return {
      cause: { category: 'permission', confidence: 'confirmed' },
      facts,
      next: { kind: 'fix', action, expect, cost },
    };
  }
  if (found.job.createsLogFolders) {
    const action = `Check that ${folder} can be written to from the compute nodes: its permissions, your quota, and that it is mounted there. This Slurm creates a missing folder itself.`;
    return { facts, next: { kind: 'check', action, expect, command: `namei -l ${shellQuote(log)}`, cost } };
  }
  if (look?.finding === 'usable' || folder === found.job.workDir || folder === '.') {
    const action = `Check that ${folder} was there when the job started, is writable and mounted on the compute nodes, and is not over quota.`;
    return { cause: { confidence: 'possible' }, facts, next: { kind: 'check', action, expect, command, cost } };
  }
  const action = `Create ${folder} before you submit: Slurm before 23.02 does not, and a mkdir in the script comes too late. If it exists, check its permissions and quota.`;
  const create = `mkdir -p ${shellQuote(folder.startsWith('-') ? `./${folder}` : folder)}`;
  return {
    cause: { confidence: look ? 'confirmed' : 'likely' },
    facts,
    next: { kind: 'fix', action, command: command ? `${create} && ${command}` : create, expect, cost },
  };
}
