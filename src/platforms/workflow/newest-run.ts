import path from 'node:path';
import type { Context } from '../../gather/context.js';
import { followPath } from '../../gather/follow.js';
import type { EvidenceFile } from '../../model/evidence.js';
import type { Fact } from '../../model/report.js';
import type { Manager } from './manager.js';
import { type RunLog, readRunLog } from './read-runs.js';

/** Commands that run nothing, such as `nextflow log` and `snakemake --unlock`, leave logs too. */
const MOST_OWN_LOGS = 10;
const CONSOLE_NAME = /^[^.].*\.(?:out|err|log|[oe]\d+)$/;
const MOST_CONSOLES = 4;
const LARGEST_CONSOLE = 256 << 20;
/** A console log that ends this much later than the newest run's own log is of a later start. */
const LATER_MILLISECONDS = 120_000;

export interface NewestRun {
  log: RunLog;
  /** The other stream of the job that the run was in. */
  beside: EvidenceFile[];
  facts: Fact[];
}

/**
 * A project's newest run. Its console is read in place of the manager's own log where it tells more: Snakemake's local
 * jobs print there, and so does a scheduler that ends the manager.
 */
export async function findNewestRun(root: string, manager: Manager, context: Context): Promise<NewestRun | undefined> {
  const open = async (name: string): Promise<EvidenceFile | undefined> => {
    const { file } = await followPath(name, { folders: [root], owner: undefined }, context);
    return file?.kind === 'log' ? { ...file, name, folder: root } : undefined;
  };
  const names = await manager.ownLogs(root, context);
  let own: RunLog | undefined;
  for (const name of names.slice(0, MOST_OWN_LOGS)) {
    const file = await open(name);
    own = file && (await readRunLog(file, manager, context));
    if (own) break;
  }
  if (!own) return undefined;
  const facts = names.length > 1 ? [{ label: 'Log', value: `${own.file.name}, the newest of ${names.length}` }] : [];
  const ended = own.file.modified ?? 0;
  const consoles = await findConsoles(root, ended - LATER_MILLISECONDS, context);
  for (const { name, modified } of consoles.slice(0, MOST_CONSOLES)) {
    const file = await open(name);
    const log = file && (await readRunLog(file, manager, context));
    const isLater = modified - ended > LATER_MILLISECONDS;
    if (!log || log.run.isTask) {
      if (isLater && !facts.some(({ label }) => label === 'Newer'))
        facts.push({ label: 'Newer', value: `${name} is not of this run; name it to diagnose it.` });
      continue;
    }
    const isSame = own.run.key !== undefined && log.run.key === own.run.key;
    if (!isSame && !isLater) continue;
    const stem = stemOf(name);
    const others = consoles.filter((each) => each.name !== name && stemOf(each.name) === stem);
    const beside = (await Promise.all(others.map((each) => open(each.name)))).flatMap((each) => each ?? []);
    if (!isSame || manager.consoleTellsMore) return { log, beside, facts: [{ label: 'Log', value: name }] };
    return {
      log: own,
      beside: own.run.ending === 'failed' || own.run.ending === 'finished' ? [] : [log.file, ...beside],
      facts,
    };
  }
  return { log: own, beside: [], facts };
}

/** `run.o12` and `run.e12`, `run.out` and `run.err`. */
function stemOf(name: string): string {
  return name.replace(/\.(?:out|err|[oe](\d+))$/, '.$1');
}

/** The files at the project's top that could be a console log written since a time, newest first. */
async function findConsoles(
  root: string,
  since: number,
  { machine }: Context,
): Promise<{ name: string; modified: number }[]> {
  const entries = await machine.list(root);
  const found: { name: string; modified: number }[] = [];
  for (const { name } of entries.filter(({ name, type }) => type === 'file' && CONSOLE_NAME.test(name))) {
    const facts = await machine.stat(path.join(root, name)).catch(() => undefined);
    if (facts && facts.modified >= since && facts.size < LARGEST_CONSOLE)
      found.push({ name, modified: facts.modified });
  }
  return found.sort((a, b) => b.modified - a.modified);
}
