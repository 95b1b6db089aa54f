import { type Command, Option } from 'commander';
import type { SweepOptions } from '../../features/sweep/sweep.js';
import type { SweepReport } from '../../model/sweep.js';
import { printableLine } from '../../render/printable.js';
import { renderSweep, SWEEP_FORMATS, type SweepFormat } from '../../render/sweep/formats.js';
import { addAccessFlags, addAccountingFlags, addOutputFlags, type OutputFlags, positiveInteger } from '../flags.js';
import { chosenFormat, emit, runCancellable, terminalStyle } from '../terminal.js';

interface Flags extends SweepOptions, OutputFlags {
  verbose?: boolean;
  savePlan?: string;
}

export function addSweepCommand(program: Command): void {
  const sweep = program
    .command('sweep')
    .description('diagnose many jobs, and rank the causes by the hours lost')
    .argument('[folder]', "a log or evidence folder for each job, or a saved plan (default: Slurm's accounting)");
  addAccountingFlags(sweep)
    .option('--shard <I/N>', 'diagnose share I of N, and print JSON for `merge`')
    .addOption(
      new Option('--save-plan <file>', 'only list the jobs, for shards to share').conflicts([
        'shard',
        'redact',
        'format',
        'json',
        'output',
      ]),
    )
    .option('--workers <count>', 'the most threads to use (default: one for each core)', positiveInteger);
  addAccessFlags(addReportFlags(sweep)).action(runSweep);

  const merge = program
    .command('merge')
    .description("join the reports of a sweep's shards")
    .argument('<parts...>', 'the JSON files from `sweep --shard`');
  addReportFlags(merge)
    .option('--redact', 'replace users, hosts, paths and other names')
    .option('--config <file>', 'a site configuration file')
    .action(runMerge);
}

function addReportFlags(command: Command): Command {
  return addOutputFlags(command, SWEEP_FORMATS).option('-v, --verbose', 'list every repeat and node, with more advice');
}

async function runSweep(target: string | undefined, flags: Flags): Promise<void> {
  const { savePlan, shard, format } = flags;
  if (savePlan !== undefined) {
    const { savePlan: save } = await import('../../features/sweep/save-plan.js');
    return runCancellable((controls) => save(savePlan, target, { ...flags, ...controls }));
  }
  const { sweep } = await import('../../features/sweep/sweep.js');
  await limitGarbage();
  const report = await runCancellable((controls) => sweep(target, { ...flags, ...controls }));
  await print(report, shard !== undefined && format === undefined ? { ...flags, json: true } : flags);
}

async function runMerge(parts: string[], flags: Flags): Promise<void> {
  const { merge } = await import('../../features/sweep/sweep.js');
  await limitGarbage();
  await print(await runCancellable((controls) => merge(parts, { ...flags, ...controls })), flags);
}

/** V8 lets a busy heap grow to four times what is live. The flag is for the whole process, so the library leaves it. */
async function limitGarbage(): Promise<void> {
  (await import('node:v8')).setFlagsFromString('--heap-growing-percent=50');
}

async function print(report: SweepReport, flags: Flags): Promise<void> {
  const format = chosenFormat<SweepFormat>(flags);
  emit(await renderSweep(report, { format, verbose: flags.verbose, ...terminalStyle(flags) }), flags);
  // Rows have no place to say that a shard is absent.
  if (format !== 'csv' && format !== 'jsonl') return;
  for (const problem of report.shardProblems) process.stderr.write(`firstfault: ${printableLine(problem)}\n`);
}
