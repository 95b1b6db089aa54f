import type { Context } from '../../../gather/context.js';
import { memorySource } from '../../../io/bytes.js';
import { readText } from '../../../io/text.js';
import type { BatchScript, Job } from '../job.js';
import { inWorkDir } from '../records/log-names.js';
import { scriptPathOf } from '../records/script.js';
import { type ReadOptions, requiredOwner, writtenAt } from './file-times.js';

export const LONGEST_SCRIPT = 1 << 20;

export function scriptFileOf(job: Job): string | undefined {
  const path = scriptPathOf(job);
  return path && inWorkDir(path, job);
}

/** Keeps a job's script as evidence. Its name there tells a replay whether it had been edited. */
export function keepScript(script: BatchScript, keepAs: string, context: Context): BatchScript {
  const path = `${keepAs}${script.isEdited ? '.edited' : ''}.sh`;
  context.keep({ path, source: memorySource(script.name, script.text) });
  return script;
}

/** The job's script as it now is on disk. */
export async function readScriptFile(
  job: Job,
  context: Context,
  reading: ReadOptions = {},
): Promise<BatchScript | undefined> {
  const { machine } = context;
  const name = scriptFileOf(job);
  const facts = name === undefined ? undefined : await machine.stat(name).catch(() => undefined);
  if (name === undefined || facts?.type !== 'file') return undefined;
  const open = () => machine.open(name, { owner: requiredOwner(job, context, reading) });
  const text = await readText({ name, open }, LONGEST_SCRIPT).catch(() => '');
  const { time, slack } = writtenAt(facts, context, reading);
  const isEdited = time - slack > ((job.earlier[0] ?? job).submit ?? time);
  return text.startsWith('#!') ? { name, text, isEdited } : undefined;
}
