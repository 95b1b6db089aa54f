import { hasEnded, isActive, isWaiting, type Job } from '../job.js';
import { jobOf, stepOf } from './job-fields.js';
import type { Row } from './row.js';
import { NO_TASK } from './values.js';

/** Accounting first: it alone has steps and attempts, and the others add to it. */
const SOURCE_ORDER = ['sacct', 'seff', 'scontrol', 'squeue'];
/** The states in which an attempt can end and be followed by another. */
const REQUEUEABLE = /^(REQUEUED|PREEMPTED|NODE_FAIL|BOOT_FAIL)$/;

/** Joins the rows of every command into jobs, each with its steps and earlier attempts. */
export function assembleJobs(rows: readonly Row[]): Job[] {
  const book = new JobBook();
  for (const source of SOURCE_ORDER) {
    for (const row of rows) if (row.source === source) book.add(row);
  }
  return book.jobs();
}

class JobBook {
  private readonly byId = new Map<string, Job>();
  private readonly byRawId = new Map<string, Job>();
  /** The job that the last row of accounting belonged to. */
  private current: Job | undefined;

  add(row: Row): void {
    const id = row.get('jobid') ?? row.get('jobidraw');
    // The controller keeps an empty record where an array's waiting tasks were cancelled.
    if (id === undefined || id.endsWith(`_${NO_TASK}`)) return;
    const [jobId = id, step] = id.split('.');
    if (step !== undefined) this.addStep(row, jobId, step);
    else if (this.current && isCutStep(row, id, this.current)) this.addStep(row, this.current.id, '+');
    else this.addJob(jobOf(row, id));
  }

  jobs(): Job[] {
    // Accounting lags behind the controller, and may still list as waiting a task that has a record of its own.
    const listed = new Set(this.byId.keys());
    for (const job of this.byId.values()) {
      job.unstartedTasks &&= job.unstartedTasks.filter((task) => !listed.has(`${job.family}_${task}`));
      for (const task of job.unstartedTasks ?? []) listed.add(`${job.family}_${task}`);
    }
    return [...this.byId.values()].filter((job) => job.unstartedTasks?.length !== 0 || job.id.endsWith('_[]'));
  }

  private addStep(row: Row, jobId: string, label: string): void {
    // `sacct -j 48139.0` prints the step with no job above it.
    const job = this.byId.get(jobId) ?? this.put({ ...jobOf(row, jobId), name: undefined });
    const step = stepOf(row, job, label);
    const isRepeat = job.steps.some((each) => each.id === step.id && each.citation.file !== step.citation.file);
    if (!isRepeat) job.steps.push(step);
  }

  private addJob(job: Job): void {
    const known = this.find(job);
    if (!known) this.put(job);
    else if (isLaterAttempt(job, known)) this.put(following(job, known));
    else this.put(merged(known, job));
  }

  private find(job: Job): Job | undefined {
    if (job.id.endsWith('+') && !job.unstartedTasks) return undefined;
    const byRawId = job.sources[0] === 'sacct' || job.unstartedTasks ? undefined : this.byRawId.get(job.rawId ?? '');
    return this.byId.get(keyOf(job)) ?? (byRawId?.unstartedTasks ? undefined : byRawId);
  }

  private put(job: Job): Job {
    this.byId.set(keyOf(job), job);
    if (job.rawId) this.byRawId.set(job.rawId, job);
    this.current = job;
    return job;
  }
}

/** Each command words an array's waiting tasks differently, and ids that were cut may look alike. */
function keyOf(job: Job): string {
  if (job.unstartedTasks) return `${job.family}_[] ${isWaiting(job) ? '' : job.id}`;
  return job.id.endsWith('+') ? `${job.id} ${job.citation.line}` : job.id;
}

/** The default table can cut a long id before its dot. Steps have no partition, user or time limit. */
function isCutStep(row: Row, id: string, job: Job): boolean {
  if (!id.endsWith('+') || !job.id.startsWith(id.slice(0, -1))) return false;
  const jobOnly = job.partition ?? job.user;
  return jobOnly ? !(row.get('partition') ?? row.get('user')) : /^(batch|extern)$/.test(row.get('jobname') ?? '');
}

function isLaterAttempt(job: Job, known: Job): boolean {
  if (job.sources[0] === 'sacct' && job.citation.file === known.citation.file && job.submit === undefined) {
    return job.citation.text !== known.citation.text;
  }
  if (job.submit !== undefined && known.submit !== undefined && job.submit !== known.submit) {
    return job.submit > known.submit && !isWaiting({ ...known, state: known.state.replace('REQUEUED', '') });
  }
  const isAlive = isWaiting(job) || isActive(job);
  return (
    isAlive && REQUEUEABLE.test(known.state) && (job.submit === undefined || (job.restarts ?? 0) > known.earlier.length)
  );
}

/** An id comes round again on an old cluster: a row of another user or name is another job, not an attempt. */
function following(job: Job, known: Job): Job {
  const isSameJob = job.sources[0] !== 'sacct' || (job.user === known.user && job.name === known.name);
  if (!isSameJob) return job;
  const attempt = known.state === 'RESIZING' ? [] : [{ ...known, earlier: [] }];
  const { workDir, submitLine, uid } = known;
  return { ...fill(job, { workDir, submitLine, uid }), earlier: [...known.earlier, ...attempt] };
}

/** Two accounts of one attempt. A state that has ended is the later one; otherwise the controller's is. */
function merged(known: Job, other: Job): Job {
  if (known.earlier.some((attempt) => attempt.submit !== undefined && attempt.submit === other.submit)) return known;
  const isNewer =
    !hasEnded(known) && other.state !== 'UNKNOWN' && (hasEnded(other) || !isActive(known) || isActive(other));
  const [job, older] = isNewer ? [other, known] : [known, other];
  const isControllers = other.sources[0] === 'scontrol';
  return Object.assign(fill(job, older), {
    id: known.id,
    // For a job's first seconds, accounting may hold a stand-in named `allocation`, with uid 0.
    name: isControllers || known.name?.endsWith('+') ? (other.name ?? known.name) : (known.name ?? other.name),
    uid: other.uid ?? known.uid,
    // seff's 0 for a job that died of a signal says nothing.
    exit: other.exit?.code && other.state === job.state ? other.exit : job.exit,
    reason: other.sources[0] === 'squeue' ? job.reason : (other.reason ?? job.reason),
    memory: (isControllers && other.memory) || job.memory,
    stdout: other.stdout ?? job.stdout,
    stderr: other.stderr ?? job.stderr,
    sources: [...new Set([...known.sources, ...other.sources])],
    steps: known.steps,
    earlier: known.earlier,
  });
}

/** Fills the gaps in `job` from `other`, in place: copying each of 10,000 tasks takes longer than parsing them. */
function fill(job: Job, other: Partial<Job>): Job {
  const gaps = job as unknown as Record<string, unknown>;
  for (const key in other) if (other[key as keyof Job] !== undefined) gaps[key] ??= other[key as keyof Job];
  return job;
}
