import path from 'node:path';
import type { Context } from '../../gather/context.js';
import { followPath } from '../../gather/follow.js';
import { readText } from '../../io/text.js';
import type { LogPlaces, Manager } from '../workflow/manager.js';
import type { TaskFailure, WorkflowRun } from '../workflow/run.js';
import { NextflowReader } from './reader.js';
import { words } from './words.js';

const OWN_LOG = /^\.nextflow\.log(?:\.(\d+))?$/;
const TASK_FOLDER = /(?:^|\/)[0-9a-f]{2}\/[0-9a-f]{30}$/;
/** `.command.log` has both streams, and what the wrapper and the scheduler said. */
const TASK_LOGS = ['.command.err', '.command.log'];

export const manager: Omit<Manager, 'taskOf'> = {
  name: 'Nextflow',
  nouns: { task: 'task', definition: 'process' },
  ownFolder: '.nextflow.log',
  consoleTellsMore: false,
  reader: () => new NextflowReader(),
  async ownLogs(root, { machine }) {
    const age = (name: string): number => Number(OWN_LOG.exec(name)?.[1] ?? 0);
    const names = (await machine.list(root)).map(({ name }) => name);
    return names.filter((name) => OWN_LOG.test(name)).sort((a, b) => age(a) - age(b));
  },
  findLogs,
  words,
};

/** A project that has moved has its `work` folder beside the log. */
async function findLogs(failure: TaskFailure, run: WorkflowRun, root: string, context: Context): Promise<LogPlaces> {
  const told = failure.workFolder ?? (await findByHash(failure.id, root, context));
  if (!told || !TASK_FOLDER.test(told)) return { logs: [] };
  const tail = told.split('/').slice(-2);
  const homes = new Set([told.split('/').at(-3) ?? 'work', path.basename(run.workFolder ?? 'work'), 'work']);
  const folder = path.isAbsolute(told) ? told : undefined;
  const folders = [...[...homes].map((home) => path.join(home, ...tail)), ...(folder ? [folder] : [])];
  const logs = TASK_LOGS.map((name) => folders.map((each) => path.join(each, name)));
  return { logs, folder, exit: failure.exit || failure.error ? undefined : await readExit(folders, root, context) };
}

/** The console gives only the start of a folder's name. */
async function findByHash(hash: string, root: string, { machine }: Context): Promise<string | undefined> {
  const [, outer, start] = /^([0-9a-f]{2})\/([0-9a-f]{6})$/.exec(hash) ?? [];
  if (!outer || !start) return undefined;
  const entries = await machine.list(path.join(root, 'work', outer)).catch(() => []);
  const name = entries.find((entry) => entry.name.startsWith(start))?.name;
  return name && path.join('work', outer, name);
}

/** On a slow file system `.exitcode` may show up after Nextflow has stopped waiting for it. */
async function readExit(folders: readonly string[], root: string, context: Context): Promise<TaskFailure['exit']> {
  for (const folder of folders) {
    const name = path.join(folder, '.exitcode');
    const bounds = { folders: [root, path.resolve(root, folder)], named: [name], owner: undefined };
    const { file } = await followPath(name, bounds, context);
    const text = file && (await readText(file, 16)).trim();
    if (!file || !text || !/^[1-9]\d{0,2}$/.test(text)) continue;
    context.keep({ path: path.join('work', ...name.split('/').slice(-3)), source: file });
    return { code: Number(text), citation: { file: name, line: 1, text } };
  }
  return undefined;
}
