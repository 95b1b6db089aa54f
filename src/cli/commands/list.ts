import type { Command } from 'commander';
import type { ListOptions } from '../../features/list/list.js';
import type { ListFormat } from '../../render/sweep/list.js';
import { addAccessFlags, addAccountingFlags, addOutputFlags, type OutputFlags, positiveInteger } from '../flags.js';
import { chosenFormat, emit, runCancellable, terminalStyle } from '../terminal.js';

export function addListCommand(program: Command): void {
  const command = program
    .command('list')
    .description('a line for each recent job, with its true outcome and its cause')
    .argument('[folder]', "a folder of logs (default: your jobs in Slurm's accounting)")
    .option('-n, --name <text>', 'jobs whose name holds this; * stands for any text')
    .option('--limit <count>', 'the most jobs to list (default: 200)', positiveInteger);
  addAccessFlags(addOutputFlags(addAccountingFlags(command), ['text', 'json', 'csv', 'jsonl'])).action(runList);
}

async function runList(folder: string | undefined, flags: ListOptions & OutputFlags): Promise<void> {
  const { list } = await import('../../features/list/list.js');
  const { renderList } = await import('../../render/sweep/list.js');
  const jobs = await runCancellable((controls) => list(folder, { ...flags, ...controls }));
  emit(await renderList(jobs, { format: chosenFormat<ListFormat>(flags), ...terminalStyle(flags) }), flags);
}
