import type { Observation } from '../../../model/event.js';
import { formatDuration, plural, told } from '../../../model/format.js';
import { expandHostlist } from '../../../model/hostlist.js';
import type { Fact, Hypothesis } from '../../../model/report.js';
import { formatMoment } from '../../../model/time.js';
import { FACT } from '../../../model/vocabulary.js';
import { isWaiting, type Job, type NodeNote } from '../job.js';
import { optionOf } from '../records/script.js';
import { type Case, type Findings, fact, type JobEvidence } from './findings.js';
import { describeChanges, rerun } from './rerun.js';
import { describeEnd, hasFailed, neverStarted } from './steps.js';
import { checkpointFact } from './time.js';

const MOST_LISTED = 4;
/** A node that went down this long after the job ended did so for another reason. */
const SAME_OUTAGE_MILLISECONDS = 3_600_000;

function notesOn({ job, around }: JobEvidence): { node: string; note: NodeNote }[] {
  const own = new Set(expandHostlist(job.nodes ?? ''));
  return around.nodeNotes
    .filter(({ since }) => since === undefined || job.end === undefined || since <= job.end + SAME_OUTAGE_MILLISECONDS)
    .flatMap((note) => expandHostlist(note.nodes).flatMap((node) => (own.has(node) ? [{ node, note }] : [])));
}

/** The nodes to blame: those that Slurm or srun names, else those out of service, else the only one. */
function failedNodes(found: JobEvidence & Partial<Case>): string[] {
  const { job, analysis } = found;
  const named = job.failedNode ?? analysis?.fault?.captures.host;
  if (named) return expandHostlist(named);
  const noted = notesOn(found).map(({ node }) => node);
  const own = expandHostlist(job.nodes ?? '');
  return noted.length > 0 ? [...new Set(noted)] : own.length === 1 ? own : [];
}

/** The node that the records blame, and the note that says why it is out of service. */
export function nodeRuling(evidence: JobEvidence): Partial<Observation> {
  const [host] = failedNodes(evidence);
  const related = notesOn(evidence).flatMap(({ node, note }) => (node === host ? [note.citation] : []));
  return { host, captures: { host: evidence.job.failedNode }, related };
}

export function nodeFindings(found: Case): Findings {
  const { job, script, alike, analysis } = found;
  const nodes = failedNodes(found);
  const noted = notesOn(found).find(({ node }) => nodes.includes(node));
  const when = job.end === undefined ? '' : `, the time ${formatMoment(job.end)}`;
  const state = fact(
    FACT.node,
    noted &&
      `${noted.node} is out of service${noted.note.since ? ` since ${formatMoment(noted.note.since)}` : ''}: ${noted.note.reason}.`,
    !noted &&
      nodes.length > 0 &&
      `The records give no reason for ${nodes.join(', ')}; Slurm forgets it when a node returns.`,
    nodes.length === 0 && job.nodes && `The records do not say which of ${job.nodes} failed.`,
  );
  const where = nodes.join(', ') || job.nodes;
  const suspects = new Set([...nodes, ...alike.flatMap((other) => failedNodes({ ...found, job: other }))]);
  const excluded = told(optionOf(job, script, '-x', '--exclude'), ...suspects).join(',');
  const changes = suspects.size > 0 ? { '--exclude': excluded } : {};
  const action = `Submit it again${suspects.size > 0 ? ` with ${describeChanges(changes)}` : ''}. Give support the job id ${job.id}${where ? `, the node ${where}` : ''}${when}.`;
  const expect = 'It runs on other nodes. If they fail too, the job itself may be bringing them down.';
  return {
    facts: [state, othersOn(nodes, found), checkpointFact(analysis.pace)],
    next: { kind: 'retry', action, expect, ...rerun(found, changes) },
  };
}

function othersOn(nodes: readonly string[], { job, around }: Case): Fact | undefined {
  const others = around.jobs.filter(
    (other) =>
      other.id !== job.id &&
      [other, ...other.earlier].some(
        (attempt) =>
          attempt.state === 'NODE_FAIL' && expandHostlist(attempt.nodes ?? '').some((node) => nodes.includes(node)),
      ),
  );
  const ids = others.slice(0, MOST_LISTED).map(({ id }) => id);
  const listed = ids.join(', ') + (others.length > ids.length ? ', …' : '');
  return fact(
    'Same node',
    others.length > 0 && `${plural(others.length, 'other job')} of ${job.user ?? 'this user'} died with it: ${listed}.`,
  );
}

export function preemptionFindings(found: Case): Findings {
  const { job, analysis } = found;
  const after = job.elapsedSeconds === undefined ? '' : ` after ${formatDuration(job.elapsedSeconds)}`;
  const where = told(job.partition && `partition ${job.partition}`, job.qos && `QOS ${job.qos}`).join(', ');
  const preempted = fact(
    'Preempted',
    where && `It lost its nodes${after}, in ${where}. Slurm does not tell users which job took them.`,
  );
  const changes = { '--requeue': undefined, '--open-mode': 'append' };
  return {
    facts: [preempted, checkpointFact(analysis.pace)],
    next: {
      kind: 'retry',
      action:
        'Submit it again, resuming from a checkpoint if it has one, or use a partition or QOS that is not preempted.',
      expect: 'It runs to its end. Where the site requeues preempted jobs, --requeue brings it back by itself.',
      ...rerun(found, changes),
    },
  };
}

function canceller({ job, around }: JobEvidence): { who: string; isOwner: boolean } | undefined {
  const { cancelledBy: by, uid, user } = job;
  if (by === undefined) return undefined;
  if (by === String(uid) || by === user) return { who: `its owner${user ? `, ${user}` : ''}`, isOwner: true };
  if (by === '0' || by === 'root') return { who: 'root: an administrator, or Slurm itself', isOwner: false };
  return { who: around.users.get(by) ?? (/^\d+$/.test(by) ? `the user with uid ${by}` : by), isOwner: false };
}

export function describeCancellation(evidence: JobEvidence): string | undefined {
  const { job } = evidence;
  const by = canceller(evidence);
  const when = neverStarted(job) ? ' before it started' : job.end === undefined ? '' : ` at ${formatMoment(job.end)}`;
  return by && job.state === 'CANCELLED' ? `The job was cancelled${when} by ${by.who}.` : undefined;
}

export function cancellationFindings(found: Case): Findings {
  const { job, analysis } = found;
  const by = canceller(found);
  if (!by) return {};
  const action = by.isOwner
    ? 'If you did not mean to cancel it, look for a script or workflow manager of yours that calls scancel, then submit it again.'
    : `Ask ${job.cancelledBy === '0' ? 'support' : by.who} why job ${job.id} was cancelled before you submit it again.`;
  return {
    facts: [analysis.pace.lastCheckpoint && checkpointFact(analysis.pace)],
    next: { kind: by.isOwner ? 'retry' : 'check', action, expect: 'Left alone, it runs to its end.', ...rerun(found) },
  };
}

function describeAttempt(attempt: Job, index: number): string {
  const ran =
    attempt.elapsedSeconds === undefined || attempt.state === 'PENDING'
      ? ''
      : ` after ${formatDuration(attempt.elapsedSeconds)}`;
  const state = attempt.state === 'FAILED' ? describeEnd(attempt) : attempt.state;
  return `${index + 1}: ${state}${ran}${attempt.nodes ? ` on ${attempt.nodes}` : ''}.`;
}

/** Each attempt's own fate. */
export function attemptFindings(found: Case): Findings {
  const { job, script } = found;
  if (job.earlier.length === 0 && !job.restarts) return {};
  const attempts = [...job.earlier, job].map(describeAttempt).slice(-MOST_LISTED - 1);
  const isOverwritten = optionOf(job, script, '--open-mode') !== 'append' && !isWaiting(job);
  return {
    facts: [
      fact(
        'Attempts',
        ...(job.earlier.length > 0 ? attempts : [`It was requeued ${plural(job.restarts ?? 0, 'time')}.`]),
        isOverwritten && 'Each overwrites the log, unless --open-mode=append is in force.',
      ),
    ],
    hypotheses: [leftovers(found)],
  };
}

function leftovers({ job, analysis: { fault } }: Case): Hypothesis | undefined {
  if (!hasFailed(job) || !fault || !/exists|lock|already|truncat|corrupt|EOF|unexpected end/i.test(fault.message))
    return undefined;
  return {
    claim:
      'This attempt tripped over what the interrupted one left behind; a requeued script starts again from its first line.',
    for: [
      'An earlier attempt was stopped in mid-run.',
      'The error is about something that exists already, or is half written.',
    ],
    against: [],
  };
}
