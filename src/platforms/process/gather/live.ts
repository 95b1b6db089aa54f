import type { Context } from '../../../gather/context.js';
import { memorySource } from '../../../io/bytes.js';
import { FirstfaultError } from '../../../model/errors.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import { showsProgress } from '../diagnosis/stacks.js';
import type { Snapshot, StackDump } from '../process.js';
import { stackFileName } from '../records/file-names.js';
import { parsePySpy } from '../records/py-spy.js';
import { SNAPSHOT_FILE } from '../records/snapshot.js';
import { withoutLines } from './evidence.js';
import { Watch } from './watch.js';

/** The pause before each look. They are uneven, so that they cannot keep in step with a training loop. */
const PAUSES_IN_SECONDS = [0, 1.3, 1.9, 2.9, 3.7];
const FEWEST_LOOKS = 2;

/** Looks at a process and its workers until they show progress, or for about ten seconds. `outputs` are its logs. */
export async function watchProcess(
  pid: number,
  context: Context,
): Promise<{ dumps: StackDump[]; snapshot: Snapshot; outputs: EvidenceFile[] }> {
  if (!Number.isSafeInteger(pid) || pid <= 0) throw new FirstfaultError('usage', `${pid} is not a process id.`);
  const watch = new Watch(pid, context);
  for (const [done, pause] of PAUSES_IN_SECONDS.entries()) {
    if (done >= FEWEST_LOOKS && showsProgress({ dumps: dumpsOf(watch), snapshot: await watch.snapshot() })) break;
    context.progress({ message: `Watching process ${pid}`, done, total: PAUSES_IN_SECONDS.length });
    await watch.look(pause);
  }
  const snapshot = await watch.snapshot();
  keep(watch, snapshot, context);
  return { dumps: dumpsOf(watch, snapshot.host), snapshot, outputs: await findOutputs(watch, context) };
}

function dumpsOf({ stacks }: Watch, host?: string): StackDump[] {
  return stacks.flatMap(({ pid, text }) =>
    parsePySpy(text, `py-spy dump --pid ${pid}`).map((dump) => withoutLines({ ...dump, host })),
  );
}

function keep({ stacks }: Watch, snapshot: Snapshot, context: Context): void {
  const keepText = (path: string, text: string): void => context.keep({ path, source: memorySource(path, text) });
  keepText(SNAPSHOT_FILE, `${JSON.stringify(snapshot, null, 2)}\n`);
  for (const { pid, round, text } of stacks) {
    const rank = snapshot.processes.find((each) => each.pid === pid)?.rank;
    keepText(`stacks/${stackFileName({ host: snapshot.host, pid, rank }, round)}`, text);
  }
}

/** A log that may not be read, or lies outside the roots, is simply not used: nobody asked for it. */
async function findOutputs(watch: Watch, context: Context): Promise<EvidenceFile[]> {
  const inventory = context.inventory(await watch.outputFiles());
  return (await inventory.catch(() => undefined))?.files.filter(({ kind }) => kind === 'log') ?? [];
}
