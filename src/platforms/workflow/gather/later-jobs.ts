import path from 'node:path';
import type { Context } from '../../../gather/context.js';
import { readLogName } from '../../../gather/runs/names.js';
import { SAME_HOUR } from '../../../gather/runs/split.js';
import { isLogFolder, isNamedLikeLog } from '../../../io/files/log-names.js';

/** Of the logs with a job's id in their names, only those with the highest are looked at. */
const MOST_LOOKED_AT = 16;

/**
 * The logs of the last batch job in a project, if that ended long after a time. A manager's files stay in a folder
 * for good, and its owner may have gone on to other work there.
 */
export async function jobLongAfter(time: number, root: string, { machine }: Context): Promise<string[]> {
  const list = (folder: string) => machine.list(path.join(root, folder)).catch(() => []);
  const folders = (await list('.')).filter(({ name, type }) => type === 'folder' && isLogFolder(name));
  const logs: { name: string; id: number }[] = [];
  for (const folder of ['.', ...folders.map(({ name }) => name)]) {
    for (const { name, type } of await list(folder)) {
      const id = type === 'file' && isNamedLikeLog(name) && readLogName(name).id;
      if (id) logs.push({ name: path.join(folder, name), id: Number(id) });
    }
  }
  for (const { name, id } of logs.sort((a, b) => b.id - a.id).slice(0, MOST_LOOKED_AT)) {
    const facts = await machine.stat(path.join(root, name)).catch(() => undefined);
    if (facts?.size && facts.modified > time + SAME_HOUR)
      return logs
        .filter((log) => log.id === id)
        .map((log) => log.name)
        .slice(0, MOST_LOOKED_AT);
  }
  return [];
}
