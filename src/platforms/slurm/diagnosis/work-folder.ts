import { shellQuote } from '../../../model/format.js';
import { type Case, type Findings, fact } from './findings.js';
import { rerun } from './rerun.js';

/** A job that the node ran in /tmp, as it could not enter the working directory. That breaks only relative paths. */
export function workFolderFindings(found: Case): Findings {
  const { job, logs, analysis } = found;
  const { workDir } = job;
  // A container's steps say the same of a folder of the image's.
  const notice = logs
    .flatMap(({ events }) => events)
    .find(({ rule, captures }) => rule === 'slurm/no-working-directory' && captures.path === workDir);
  if (!notice || workDir === undefined) return {};
  const facts = [
    fact('Path', `The node could not enter ${workDir}, so the job ran in /tmp, and its relative paths start there.`),
  ];
  const { cause } = analysis.report;
  const isRelative = /^[^/]/.test(analysis.fault?.captures.path ?? '');
  const mayBeWhy = cause?.category === 'unknown' || (cause?.category === 'missing-file' && isRelative);
  if (!mayBeWhy) return {};
  const { cost, costly } = rerun(found);
  return {
    facts,
    revives: notice.citation,
    next: {
      kind: 'fix',
      action: `Submit it from a folder that the compute nodes can enter, or name one with --chdir. If ${workDir} is there on the login node, it is not mounted on ${job.nodes ?? 'the node'}.`,
      command: `namei -l ${shellQuote(workDir)}`,
      expect: 'The next log no longer says "going to /tmp instead".',
      cost,
      costly,
    },
  };
}
