import path from 'node:path';
import type { Context } from '../../../gather/context.js';
import { confine } from '../../../io/files/roots.js';
import { isDefined } from '../../../model/collections.js';
import { isUuid, UUID } from '../workflow.js';

const EXECUTIONS = 'cromwell-executions';
const IN_RUN = new RegExp(`^(.*?/${UUID.source})(?:/call-|$)`);

/** A run's folder, and the part of it that was asked about. Both are real paths. */
export interface FoundRun {
  id: string;
  root: string;
  part: string;
  modified: number;
}

/** The runs in a project, in `cromwell-executions` or in a workflow's folder, or the run that a folder lies in. Newest first. */
export async function findRuns(folder: string, context: Context): Promise<FoundRun[]> {
  const { machine } = context;
  const foldersIn = async (parent: string): Promise<string[]> =>
    (await machine.list(parent).catch(() => [])).flatMap(({ name, type }) =>
      type === 'folder' ? path.join(parent, name) : [],
    );
  const real = await reach(folder, context);
  if (!real) return [];
  const executions = path.basename(real) === EXECUTIONS ? real : await reach(path.join(real, EXECUTIONS), context);
  const isRun = (each: string): boolean => isUuid(path.basename(each));
  const within = executions ? undefined : IN_RUN.exec(real)?.[1];
  const workflows = executions ? await foldersIn(executions) : [real];
  const roots = within ? [within] : (await Promise.all(workflows.map(foldersIn))).flat().filter(isRun);
  const runs = roots.map(async (root) => {
    const calls = (await foldersIn(root)).filter((each) => path.basename(each).startsWith('call-'));
    if (calls.length === 0) return undefined;
    const part = within ? real.replace(/\/execution$/, '') : root;
    return { id: path.basename(root), root, part, modified: (await machine.stat(root)).modified };
  });
  return (await Promise.all(runs)).filter(isDefined).sort((a, b) => b.modified - a.modified);
}

/** Its real path, if it exists and may be read. */
async function reach(folder: string, { machine, options, walls }: Context): Promise<string | undefined> {
  try {
    return await machine.realPath(await confine(machine, await confine(machine, folder, options.roots), walls));
  } catch {
    return undefined;
  }
}
