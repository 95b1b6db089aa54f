import path from 'node:path';
import type { Context } from '../../../gather/context.js';
import { followPath } from '../../../gather/follow.js';
import { readText } from '../../../io/text.js';
import { isDefined } from '../../../model/collections.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import type { Fact } from '../../../model/report.js';
import type { Manager } from '../manager.js';
import { jobLongAfter } from './later-jobs.js';
import { type RunLog, readRunLog } from './read-runs.js';

/** Commands that run nothing, such as `nextflow log` and `snakemake --unlock`, leave logs too. */
const MOST_OWN_LOGS = 10;
const CONSOLE_NAME = /^[^.].*\.(?:out|err|log|[oe]\d+)$/;
const MOST_CONSOLES = 4;
const LARGEST_CONSOLE = 256 << 20;
/** A console log that ends this much later than the newest run's own log is of a later start. */
const LATER_MILLISECONDS = 120_000;
/** A run says its name within this much of its own log. */
const OPENING_BYTES = 256 << 10;

export interface NewestRun {
  log: RunLog;
  /** The other stream of the job that the run was in. */
  beside: EvidenceFile[];
  facts: Fact[];
}

/** Finds a manager's runs in a project's folder, without walking it. */
export class RunFinder {
  constructor(
    private readonly root: string,
    private readonly manager: Manager,
    private readonly context: Context,
  ) {}

  /** Its console is preferred to the manager's own log: local tasks print there, and so does a scheduler. */
  async newest(): Promise<NewestRun | undefined> {
    const names = await this.manager.ownLogs(this.root, this.context);
    for (const name of names.slice(0, MOST_OWN_LOGS)) {
      const own = await this.read(name);
      if (!own) continue;
      const facts = names.length > 1 ? [{ label: 'Log', value: `${name}, the newest run of the folder` }] : [];
      return this.withConsole({ log: own, beside: [], facts });
    }
    return undefined;
  }

  /** Whether a batch job that has nothing to do with the manager has run here since. */
  async isStale({ file }: RunLog): Promise<boolean> {
    const names = await jobLongAfter(file.modified ?? Number.POSITIVE_INFINITY, this.root, this.context);
    for (const name of names) if (await this.read(name)) return false;
    return names.length > 0;
  }

  /** The manager's own log of the run that a console shows. */
  async ownLogOf({ run: { key }, file }: RunLog): Promise<RunLog | undefined> {
    const names = key === undefined ? [] : await this.manager.ownLogs(this.root, this.context);
    for (const name of names.slice(0, MOST_OWN_LOGS)) {
      const own = await this.open(name, file.owner);
      if (own && path.resolve(own.path) === path.resolve(file.path)) return undefined;
      if (!own || !(await readText(own, OPENING_BYTES)).includes(key ?? '')) continue;
      const log = await readRunLog(
        file.folder === undefined ? { ...own, name: own.path } : own,
        this.manager,
        this.context,
      );
      if (log?.run.key === key) return log;
    }
    return undefined;
  }

  private async withConsole(own: NewestRun): Promise<NewestRun> {
    const { run, file } = own.log;
    const ended = file.modified ?? 0;
    const consoles = await this.consolesSince(ended - LATER_MILLISECONDS);
    let other: string | undefined;
    for (const { name, modified } of consoles.slice(0, MOST_CONSOLES)) {
      const log = await this.read(name);
      const isLater = modified - ended > LATER_MILLISECONDS;
      if (!log || log.run.isTask) other ??= isLater && !log ? name : undefined;
      else if (isLater || (run.key !== undefined && log.run.key === run.key)) {
        const streams = consoles.filter((each) => each.name !== name && stemOf(each.name) === stemOf(name));
        const beside = await Promise.all(streams.map((each) => this.open(each.name)));
        return {
          log,
          beside: beside.filter(isDefined),
          facts: [{ label: 'Log', value: `${name}, the newest run of the folder` }],
        };
      }
    }
    if (other) own.facts.push({ label: 'Newer', value: `${other} is not of this run; name it to diagnose it.` });
    return own;
  }

  /** The files at the project's top that could be a console log written since a time, newest first. */
  private async consolesSince(time: number): Promise<{ name: string; modified: number }[]> {
    const { machine } = this.context;
    const found: { name: string; modified: number }[] = [];
    for (const { name, type } of await machine.list(this.root)) {
      if (type !== 'file' || !CONSOLE_NAME.test(name)) continue;
      const facts = await machine.stat(path.join(this.root, name)).catch(() => undefined);
      if (facts && facts.modified >= time && facts.size < LARGEST_CONSOLE)
        found.push({ name, modified: facts.modified });
    }
    return found.sort((a, b) => b.modified - a.modified);
  }

  private async read(name: string): Promise<RunLog | undefined> {
    const file = await this.open(name);
    return file && readRunLog(file, this.manager, this.context);
  }

  private async open(name: string, owner?: number): Promise<EvidenceFile | undefined> {
    const { file } = await followPath(name, { folders: [this.root], owner }, this.context);
    return file?.kind === 'log' ? { ...file, name, folder: this.root } : undefined;
  }
}

/** `run.o12` and `run.e12`, `run.out` and `run.err`. */
function stemOf(name: string): string {
  return name.replace(/\.(?:out|err|[oe](\d+))$/, '.$1');
}
