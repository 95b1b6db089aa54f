import path from 'node:path';
import type { Context } from '../../../gather/context.js';
import { followPath } from '../../../gather/follow.js';
import { readText } from '../../../io/text.js';
import type { Exit } from '../../workflow/attempt.js';
import type { LogPlaces } from '../../workflow/manager.js';
import type { TaskFailure, WorkflowRun } from '../../workflow/run.js';
import { redirectsIn } from '../../workflow/script.js';
import { hashOf, splitName } from '../errors.js';

const TASK_FOLDER = /(?:^|\/)[0-9a-f]{2}\/[0-9a-f]{30}$/;
/** `.command.log` has both streams, and what the wrapper and the scheduler said. */
const TASK_LOGS = ['.command.err', '.command.log'];
const TASK_NAME = /^(?:# NEXTFLOW TASK: (.*)|### name: '(.*)')$/m;
const WRAPPER_HEAD_BYTES = 4096;

/** A project that has moved has its `work` folder beside the log. */
export async function findLogs(
  failure: TaskFailure,
  run: WorkflowRun,
  root: string,
  context: Context,
): Promise<LogPlaces> {
  if (failure.logs.length > 0) return { logs: failure.logs.map((log) => [log]) };
  const told = failure.workFolder ?? (await findByHash(failure.id, root, context));
  if (!told || !TASK_FOLDER.test(told)) return { logs: [] };
  const tail = told.split('/').slice(-2);
  const homes = new Set([told.split('/').at(-3) ?? 'work', path.basename(run.workFolder ?? 'work'), 'work']);
  const folder = path.isAbsolute(told) ? told : undefined;
  const folders = [...[...homes].map((home) => path.join(home, ...tail)), ...(folder ? [folder] : [])];
  const names = [...TASK_LOGS, ...redirectsIn(failure.script).filter((name) => !path.isAbsolute(name))];
  const logs = names.map((name) => folders.map((each) => path.join(each, name)));
  // On a slow file system `.exitcode` may show up after Nextflow has stopped waiting for it.
  for (const each of failure.exit || failure.error ? [] : folders) {
    const exit = await readExit(each, root, context);
    if (exit) return { logs, folder, exit };
  }
  return { logs, folder };
}

/** The task whose work folder this is, if it left a bad exit status. */
export async function failureIn(folder: string, context: Context): Promise<TaskFailure | undefined> {
  const exit = await readExit('.', folder, context);
  if (!exit) return undefined;
  const wrapper = path.join(folder, '.command.run');
  const isFile = (await context.machine.stat(wrapper, { ofLink: true }).catch(() => undefined))?.type === 'file';
  const head = isFile
    ? await readText({ name: wrapper, open: () => context.machine.open(wrapper) }, WRAPPER_HEAD_BYTES)
    : '';
  const [, older, newer] = TASK_NAME.exec(head) ?? [];
  const workFolder = await context.machine.realPath(folder);
  const id = hashOf(workFolder) ?? folder;
  return {
    ...splitName(older ?? newer ?? ''),
    id,
    notice: exit.citation,
    exit,
    quoted: [],
    logs: TASK_LOGS,
    workFolder,
  };
}

/** The console gives only the start of a folder's name. */
async function findByHash(hash: string, root: string, { machine }: Context): Promise<string | undefined> {
  const [, outer, start] = /^([0-9a-f]{2})\/([0-9a-f]{6})$/.exec(hash) ?? [];
  if (!outer || !start) return undefined;
  const entries = await machine.list(path.join(root, 'work', outer)).catch(() => []);
  const name = entries.find((entry) => entry.name.startsWith(start))?.name;
  return name && path.join('work', outer, name);
}

async function readExit(folder: string, root: string, context: Context): Promise<Exit | undefined> {
  const name = path.join(folder, '.exitcode');
  const { file } = await followPath(name, { folders: [root], named: [name], owner: undefined }, context);
  const text = file && (await readText(file, 16)).trim();
  if (!file || !text || !/^[1-9]\d{0,2}$/.test(text)) return undefined;
  context.keep({ path: path.isAbsolute(name) ? path.join('work', ...name.split('/').slice(-3)) : name, source: file });
  return { code: Number(text), citation: { file: name, line: 1, text } };
}
