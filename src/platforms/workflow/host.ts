import { analyse } from '../../diagnosis/analyse.js';
import type { Analysis } from '../../diagnosis/analysis.js';
import { splitRuns } from '../../engine/runs.js';
import type { LogDigest, Observation } from '../../model/event.js';
import { capitalise } from '../../model/format.js';
import type { Citation, Clue, NextStep, OtherRun } from '../../model/report.js';
import type { Category } from '../../model/vocabulary.js';
import type { Rulebook } from '../../rules/rulebook.js';
import type { RunLog } from './gather/read-runs.js';
import type { Manager } from './manager.js';
import type { WorkflowRun } from './run.js';

/** How a task looks to its manager when the job around them both is ended. */
const SHARED_FATES: readonly Category[] = ['killed', 'cancelled', 'unknown'];
/** A site's footer, and a script's last words. */
const LONGEST_FOOTER = 60;

/** A manager's run, inside the log or the job that hosts it. */
export interface Hosted {
  manager: Manager;
  /** The run at its fullest, which may be from the manager's own log. */
  run: WorkflowRun;
  /** The run as the host's log shows it. */
  log: RunLog;
  /** The files that were read as the manager's or a task's. */
  followed: ReadonlySet<string>;
  /** The run's own diagnosis. */
  workflow: Analysis;
  /** The diagnosis of the whole log or job, which takes the manager for any other program. */
  host: Analysis;
}

/** The manager knows best what became of its tasks, and the host what became of the manager and what came after. */
export function joinWithHost(hosted: Hosted, rulebook: Rulebook): Analysis {
  const { workflow, host, manager } = hosted;
  const ruling = hostsRuling(hosted);
  if (!workflow.report.cause) return afterHealthyRun(hosted, ruling ? host : withoutRun(hosted, rulebook));
  if (!(ruling ? isEndedByHost(hosted) : isSetUpByHost(hosted))) return asHostsFault(hosted, ruling);
  const { report } = withRunsSubject(host, hosted);
  const { cause, next } = report;
  return {
    ...host,
    report: {
      ...report,
      cause: cause && { ...cause, unit: workflow.report.cause.unit ?? cause.unit },
      next: ruling ? withResume(next, manager) : next,
    },
  };
}

/** The host's other runs, less any that is a piece of the manager's: a script that it quotes may look like a new start. */
export function runsAround({ file, run }: RunLog, { logs, report }: Analysis): OtherRun[] | undefined {
  const { earlier } = splitRuns(logs);
  const isInRun = ({ citation }: Observation): boolean =>
    citation.file === file.name && (citation.line ?? 0) >= run.firstLine && (citation.line ?? 0) <= run.lastLine;
  const others = report.otherRuns?.filter((_, at) => !earlier[at]?.logs.some(({ events }) => events.some(isInRun)));
  return others?.length ? others : undefined;
}

/** A scheduler's ruling on the manager's own job. One that a task's log holds is on that task's job. */
function hostsRuling({ host, log: { run, file }, followed }: Hosted): Clue | undefined {
  const { fault, report } = host;
  if (fault?.force !== 'verdict' || !report.cause) return undefined;
  const { citation } = fault;
  const quotes = run.failures.flatMap(({ quoted, isLocal }) => (isLocal || run.isTask ? [] : quoted.flat()));
  if (followed.has(citation.file) || (citation.file === file.name && quotes.some(({ line }) => line === citation.line)))
    return undefined;
  return { summary: report.cause.summary, count: 1, ranks: [], evidence: citation };
}

/** A task that runs locally shares the limits of the manager's job. */
function isEndedByHost({ run, workflow, host }: Hosted): boolean {
  const category = workflow.report.cause?.category ?? 'unknown';
  if (run.failures.every(({ isIgnored }) => isIgnored)) return run.ending === 'stopped';
  const ruled = host.report.cause?.category;
  const isAlike =
    category === ruled || (SHARED_FATES.includes(category) && (category !== 'unknown' || ruled === 'host-oom'));
  return isAlike && (run.isTask !== undefined || run.failures.some(({ isLocal }) => isLocal));
}

/** A module that the script failed to load is why a task then lacks its program. */
function isSetUpByHost({ workflow, host, log: { file, run, earlier } }: Hosted): boolean {
  const citation = host.fault?.citation;
  const isBefore = citation?.file === file.name && (citation.line ?? 0) < run.firstLine && earlier.length === 0;
  return isBefore && [workflow, host].every(({ report }) => report.cause?.category === 'environment');
}

function asHostsFault(hosted: Hosted, ruling: Clue | undefined): Analysis {
  const { workflow, host } = hosted;
  const { report } = withRunsSubject(workflow, hosted);
  const { outcome, details, missing } = host.report;
  return {
    ...host,
    fault: workflow.fault,
    logs: [...host.logs, ...workflow.logs.filter((log) => !host.logs.some(({ file }) => file === log.file))],
    report: {
      ...report,
      outcome: outcome === 'running' && hosted.run.ending === 'unseen' ? outcome : report.outcome,
      otherFaults: [...report.otherFaults, ...(ruling ? [ruling] : [])],
      // What the host lacks for want of a cause, the run has supplied.
      missing: [...report.missing, ...(host.fault ? missing : [])],
      details: {
        ...report.details,
        checklist: details.checklist,
        records: details.records,
        tail: report.details.tail.length > 0 ? report.details.tail : details.tail,
      },
    },
  };
}

/** An error that the manager went on past is no fault of the job, so the rest of the evidence is judged without it. */
function withoutRun(hosted: Hosted, rulebook: Rulebook): Analysis {
  const { host, run, log } = hosted;
  const { firstLine } = log.earlier[0] ?? log.run;
  const isRuns = (each: Citation | null | undefined): boolean =>
    hosted.followed.has(each?.file ?? '') ||
    (each?.file === log.file.name && (each.line ?? 0) >= firstLine && (each.line ?? 0) <= log.run.lastLine);
  const { report } = host;
  // A failure that the manager gave no account of is left to the host.
  if (run.ending === 'failed') return host;
  if (!isRuns(report.cause?.evidence[0])) {
    const outside = (clues: Clue[]): Clue[] => clues.filter(({ evidence }) => !isRuns(evidence));
    const { otherFaults, fallout, ruledOut } = report;
    const clues = { otherFaults: outside(otherFaults), fallout: outside(fallout), ruledOut: outside(ruledOut) };
    return { ...host, report: { ...report, ...clues } };
  }
  const trim = (whole: LogDigest): LogDigest => {
    // Without the run's errors, the boundary after an earlier job in the same file might not be seen.
    const [each = whole] = splitRuns([whole]).last;
    return { ...each, events: each.events.filter(({ citation }) => !isRuns(citation)) };
  };
  const verdict = host.submission?.verdict;
  // The job less the run is a unit of its own. It has no leads, and a watch must not take it for the job itself.
  const again = analyse({ subject: report.subject, logs: host.logs.map(trim), verdict }, rulebook);
  Object.assign(again.report.details, { checklist: report.details.checklist, records: report.details.records });
  return { ...host, fault: undefined, ...again };
}

function afterHealthyRun(hosted: Hosted, host: Analysis): Analysis {
  const { run, log, manager } = hosted;
  const isLast =
    (host.logs.find(({ file }) => file === log.file.name)?.lines ?? 0) - log.run.lastLine <= LONGEST_FOOTER;
  if (host.report.cause && run.ending === 'finished') {
    const finished = { label: manager.name, value: 'Its run finished.' };
    return { ...host, report: { ...host.report, facts: [...host.report.facts, finished] } };
  }
  const analysis = withRunsSubject(host, hosted);
  const { report } = analysis;
  // A task's "Done" is not the workflow's.
  if (!report.cause && !host.submission && isLast) report.outcome = hosted.workflow.report.outcome;
  if (report.cause && host.fault?.force === 'verdict') report.next = withResume(report.next, manager);
  const action = host.fault && manager.words.mendCrash?.(host.fault);
  if (action) report.next = { kind: 'fix', action, expect: manager.words.dryRun, cost: 'A few seconds.' };
  return analysis;
}

function withResume(next: NextStep | null, { words }: Manager): NextStep | null {
  return next && { ...next, action: `${next.action} ${capitalise(words.resumeStopped)}.` };
}

/** A batch job keeps its name, and gains the count of the run's tasks. */
function withRunsSubject(analysis: Analysis, { workflow, host }: Hosted): Analysis {
  const { subject } = workflow.report;
  const named = host.report.subject.kind === 'log' ? subject : { ...host.report.subject, members: subject.members };
  return { ...analysis, report: { ...analysis.report, subject: named } };
}
