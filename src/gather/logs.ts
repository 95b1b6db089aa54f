import type { Inventory } from '../io/files/inventory.js';
import { OwnReportError } from '../io/files/own-reports.js';
import { describeUnusable } from '../io/files/problems.js';
import { FirstfaultError } from '../model/errors.js';
import type { EvidenceFile } from '../model/evidence.js';
import { plural } from '../model/format.js';
import type { Unit } from '../model/unit.js';
import type { Context } from './context.js';
import { readLogs } from './read-logs.js';

/** Logs that no platform claims, as one piece of work. */
export async function unitOfLogs({ files, problems }: Inventory, context: Context): Promise<Unit> {
  if (files[0] && files.every(({ kind }) => kind === 'report')) throw new OwnReportError(files[0].path);
  const { logs, metrics = [], missing } = await readLogs(files, context);
  if (logs.length + metrics.length === 0)
    throw new FirstfaultError('no-evidence', missing[0]?.what ?? problems[0]?.what ?? noLogsIn(files));
  return { subject: { kind: 'log', label: labelOf(files, logs.length > 0 ? logs : metrics) }, logs, metrics, missing };
}

function noLogsIn(files: readonly EvidenceFile[]): string {
  const named = files.find((file) => file.folder === undefined);
  if (named) return describeUnusable(named.name, named.kind);
  return `${files[0]?.folder ?? 'The folder'} holds no log; give the folder with the job's output, or name a file in it.`;
}

function labelOf(files: readonly EvidenceFile[], logs: readonly { file: string }[]): string {
  return logs.length === 1 && logs[0] ? logs[0].file : `The run (${plural(logs.length, 'log')}${inFolder(files)})`;
}

function inFolder([first]: readonly EvidenceFile[]): string {
  return first?.folder === undefined ? '' : ` in ${first.folder}`;
}
