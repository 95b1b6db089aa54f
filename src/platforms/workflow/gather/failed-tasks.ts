import type { Analysis } from '../../../diagnosis/analysis.js';
import { uniqueBy } from '../../../model/collections.js';
import { factsFrom } from '../../../model/format.js';
import type { Cause } from '../../../model/report.js';
import { signatureOf } from '../../../model/signature.js';
import { adviseOnTask, describeFrame } from '../advice.js';
import { jobsOwnLogs, tellOfJob } from '../attempt.js';
import type { FailedTask } from '../groups.js';
import type { Manager } from '../manager.js';
import type { TaskFailure } from '../run.js';
import { commandBehind } from '../script.js';
import { quotable, taskUnit } from '../task-unit.js';
import { readInnerRuns } from './inner-run.js';
import type { Project, TaskFiles } from './project.js';

/** `rule align (sample=s1)`. */
export function describeTask({ task, sample }: Pick<TaskFailure, 'task' | 'sample'>, { nouns }: Manager): string {
  return `${task ? `${nouns.definition} ${task}` : `a ${nouns.task}`}${sample ? ` (${sample})` : ''}`;
}

/** One failed task's cause and remedy, from the manager's log, the task's own logs and its batch job. */
export async function diagnoseTask(told: TaskFailure, project: Project): Promise<FailedTask> {
  const { manager, jobs, driver } = project;
  const files = await project.filesOf(told);
  const job = await jobs.diagnose(told);
  const jobLogs = jobsOwnLogs({ logs: files.logs, job });
  for (const { file } of jobLogs) project.taskLogs.add(file);
  const withExit = { ...told, exit: told.exit ?? files.exit };
  const { failure, logs } = await readInnerRuns(withExit, [...files.logs, ...jobLogs], manager, driver.context);
  const hasOutput = logs.some(({ tail }) => tail.length > 0) || failure.quoted.some((lines) => lines.length > 0);
  const label = describeTask(failure, manager);
  const analysis = await driver.diagnose({ unit: taskUnit(failure, label, { logs, job }, driver.context.rulebook) });

  const { report } = analysis;
  const { cause } = report;
  if (cause) {
    cause.unit =
      [failure.task && label, failure.jobId && `batch job ${failure.jobId}`].filter(Boolean).join(', ') || null;
    const frame = failure.error?.frame ?? failure.frame;
    if (frame && !cause.owner?.frame) cause.owner = { layer: 'user-code', frame: describeFrame(frame) };
    if (cause.category === 'unknown') {
      // Its errors come first among its logs, and may be a single line of warning.
      const last = hasOutput && analysis.logs[0]?.tail.findLast(({ text }) => text.trim());
      if (last) report.lastWords ??= [quotable(last)];
      Object.assign(cause, describeSilence(failure, analysis, hasOutput, manager));
    }
  }
  report.next = adviseOnTask(analysis, { ...failure, hasOutput, limits: job?.submission }, manager);
  report.missing = missingOf(failure, files, analysis);
  // That the manager saw the task fail is no news.
  const notices = [failure.exit?.citation, failure.notice, ...(failure.remarks ?? [])];
  report.fallout = report.fallout.filter(
    ({ evidence }) => !notices.some((each) => each?.line === evidence?.line && each?.file === evidence?.file),
  );
  report.facts = [];
  tellOfJob({ job }, report);
  report.facts.push(
    ...factsFrom({
      Command: isOfCommand(analysis, manager) && commandBehind(failure, analysis.fault),
      'Work dir': failure.workFolder,
    }),
  );
  const { id, sample, task } = failure;
  const status = failure.isIgnored ? 'ignored' : 'failed';
  const isUnseen = !hasOutput && !failure.isSilent && !failure.error && !job;
  return { id, sample, task: task || undefined, status, analysis, exit: failure.exit?.code, isUnseen };
}

/** Whether the way that a program was called may be at fault. */
function isOfCommand({ fault, report: { cause } }: Analysis, { wrapper }: Manager): boolean {
  if (fault && (fault.witness !== 'application' || fault.frames.length > 0 || wrapper?.test(fault.message)))
    return false;
  return ['config', 'missing-file', 'application', 'unknown'].includes(cause?.category ?? '');
}

/** What is known of a failure whose cause is not. Tasks that end alike are one group. */
function describeSilence(
  failure: TaskFailure,
  { report }: Analysis,
  hasOutput: boolean,
  manager: Manager,
): Partial<Cause> {
  const { exit, notice } = failure;
  const ending = failure.isRefused
    ? 'was refused by the scheduler'
    : exit
      ? `exited with status ${exit.code}`
      : 'failed';
  const why = hasOutput
    ? 'its output holds no error that is known'
    : failure.isSilent
      ? 'printed nothing'
      : 'none of its output is here';
  const evidence = uniqueBy([notice, ...(exit ? [exit.citation] : [])], ({ file, line }) => `${file}:${line}`);
  return {
    summary: `The ${manager.nouns.task} ${ending}, and ${why}.`,
    evidence: evidence.map(quotable),
    signature: `${ending} ${signatureOf(report.lastWords?.at(-1)?.text ?? '')}`,
  };
}

function missingOf(failure: TaskFailure, files: TaskFiles, { report }: Analysis): TaskFiles['missing'] {
  const isWanted = report.cause?.category === 'unknown' && files.logs.length === 0 && files.missing.length === 0;
  const [log] = failure.logs;
  return isWanted && log ? [{ what: `${log}, which is empty or not here.` }] : files.missing;
}
