import type { Analysis } from '../../../diagnosis/analysis.js';
import { blankAnalysis } from '../../../diagnosis/blank.js';
import { combineParts } from '../../../diagnosis/groups.js';
import { groupBy } from '../../../model/collections.js';
import { factsFrom, formatCount, plural } from '../../../model/format.js';
import { recordEvent } from '../../../model/record-event.js';
import type { Citation, Clue, Fact, Subject } from '../../../model/report.js';
import { adviseOnError, adviseOnStop, describeFrame } from '../advice.js';
import { type FailedTask, groupTasks } from '../groups.js';
import type { Manager } from '../manager.js';
import type { ManagerError, WorkflowRun } from '../run.js';
import { errorUnit } from '../task-unit.js';
import { diagnoseTask } from './failed-tasks.js';
import type { Project } from './project.js';

const MOST_NAMED = 4;

/** The report of one run, from its manager's point of view. */
export async function diagnoseRun(run: WorkflowRun, project: Project): Promise<Analysis> {
  const { manager, driver } = project;
  const { context } = driver;
  const subject = subjectOf(run, manager);
  const fatal = run.failures.filter(({ isIgnored }) => !isIgnored);
  if (fatal.length === 0 && run.error) return diagnoseError(run.error, subject, project);
  if (fatal.length === 0 && run.ending === 'stopped' && run.end) return diagnoseStop(run.end, subject, project);
  if (fatal.length === 0 && (run.ending === 'unseen' || run.failures.length === 0))
    return blankAnalysis(subject, run.ending === 'finished' ? 'succeeded' : 'unknown');

  const parts: FailedTask[] = [];
  for (const failure of run.failures) {
    context.options.signal?.throwIfAborted();
    context.progress({
      message: 'Reading the logs of the failed tasks',
      done: parts.length,
      total: run.failures.length,
    });
    // Snakemake's wildcards are `name=value` pairs.
    for (const part of failure.sample?.split(', ') ?? []) {
      const value = part.replace(/^\w+=/, '');
      // A value with no letter is too like any number to be replaced by itself.
      context.identify('sample', /[a-z]/i.test(value) ? value : part);
    }
    parts.push(await diagnoseTask(failure, project));
  }
  const grouped = groupTasks(parts, manager);
  const analysis = combineParts(subject, 'failed', { noun: manager.nouns.task, parts, grouped });
  const { report } = analysis;
  report.subject = subject;
  // Only the failed tasks are known by name.
  report.details.grid = [];
  // The report's own last words are the first group's.
  for (const { group, example } of grouped.slice(1)) {
    if (group.category === 'unknown')
      group.evidence = [...(example.report.lastWords ?? []).slice(-1), ...group.evidence];
  }
  return analysis;
}

function subjectOf({ name, elapsedSeconds, counts, failures }: WorkflowRun, manager: Manager): Subject {
  const ignored = failures.filter(({ isIgnored }) => isIgnored).length;
  const all = Object.entries({ ...counts, failed: failures.length - ignored, ignored }).filter(
    ([, count]) => count > 0,
  );
  return {
    kind: 'workflow',
    label: name ? `${manager.name} run ${name}` : `The ${manager.name} run`,
    elapsedSeconds: elapsedSeconds || undefined,
    members: all.length > 0 ? { noun: manager.nouns.task, byStatus: Object.fromEntries(all) } : undefined,
  };
}

async function diagnoseError(error: ManagerError, subject: Subject, { manager, driver }: Project): Promise<Analysis> {
  const analysis = await driver.diagnose({ unit: errorUnit(error, subject.label, driver.context.rulebook) });
  const { report } = analysis;
  if (report.cause && error.frame) report.cause.owner = { layer: 'config', frame: describeFrame(error.frame) };
  return { ...analysis, report: { ...report, subject, next: adviseOnError(analysis, error, manager) } };
}

async function diagnoseStop(citation: Citation, subject: Subject, { manager, driver }: Project): Promise<Analysis> {
  const signal = /\bSIG[A-Z]+/.exec(citation.text)?.[0];
  const sender = { SIGINT: ', as Ctrl-C sends', SIGHUP: ', as a closed terminal sends' }[signal ?? ''] ?? '';
  const summary = `${manager.name} was stopped from outside${signal ? `, by ${signal}${sender}` : ''}.`;
  const events = [recordEvent({ category: 'cancelled', force: 'fatal', witness: 'launcher', citation, summary })];
  const analysis = await driver.diagnose({ unit: { subject, logs: [], verdict: { outcome: 'failed', events } } });
  return { ...analysis, report: { ...analysis.report, next: adviseOnStop(manager) } };
}

/** What holds of a run whoever's fault its ending was. `isOver`: other evidence shows what became of it. */
export function factsOf(run: WorkflowRun, { name, nouns }: Manager, isOver: boolean): Fact[] {
  const ignored = run.failures.filter(({ isIgnored }) => isIgnored);
  const fate = run.ending === 'finished' ? 'finished without' : 'went on without';
  const isCutOff = run.ending === 'unseen' || run.ending === 'stopped';
  return factsFrom({
    Ignored:
      ignored.length > 0 &&
      `${name} ${fate} ${plural(ignored.length, `failed ${nouns.task}`)}, as the error strategy says: ${tally(ignored.map(({ task }) => task))}.`,
    'No work': run.ending === 'finished' && run.isIdle && `${name} had no ${nouns.task} to run.`,
    'Under way': isCutOff && run.unfinished.some(Boolean) && `${tally(run.unfinished)}.`,
    Ending:
      run.ending === 'unseen' &&
      !isOver &&
      `The log does not show ${name} ending: it may be running still, or have been killed.`,
  });
}

export function retriesOf({ retries: { count, first } }: WorkflowRun): Clue[] {
  const summary = `${count === 1 ? 'A failed attempt was' : 'Failed attempts were'} tried again.`;
  return count > 0 ? [{ summary, count, ranks: [], evidence: first ?? null }] : [];
}

/** `12 of ALIGN, 1 of SORT`. */
function tally(tasks: readonly string[]): string {
  const groups = [...groupBy(tasks.filter(Boolean), (task) => task)].sort(([, a], [, b]) => b.length - a.length);
  const named = groups.slice(0, MOST_NAMED).map(([task, same]) => `${formatCount(same.length)} of ${task}`);
  return [...named, ...(groups.length > MOST_NAMED ? ['and others'] : [])].join(', ');
}
