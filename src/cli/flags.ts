import { type Command, InvalidArgumentError, Option } from 'commander';
import type { DiagnoseOptions } from '../gather/options.js';
import { FORMATS } from '../render/formats.js';

/** What `addTargetFlags` parses. Each flag is the library's option of the same name. */
export type TargetFlags = Omit<DiagnoseOptions, 'signal' | 'onProgress' | 'details' | 'roots'>;

export interface OutputFlags {
  format?: string;
  json?: boolean;
  output?: string;
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

/** Flags that say where and how evidence is read, whatever the target. */
export function addAccessFlags(command: Command): Command {
  return command
    .option('--offline', 'run no command and open no connection')
    .option('--redact', 'replace users, hosts, paths and other names (secrets are always masked)')
    .option('--config <file>', 'a site configuration file')
    .option('--ssh <host>', 'read logs and query Slurm on this host, through your own ssh')
    .option('-M, --cluster <name>', 'the Slurm cluster');
}

export function addTargetFlags(command: Command, { pid = true } = {}): Command {
  addAccessFlags(command);
  if (pid) command.option('--pid <pid>', 'inspect a running process and its workers', positiveInteger);
  return command
    .option('--executable <program>', 'the program that wrote a core')
    .option('--cromwell <url>', 'a Cromwell server; the target is then a workflow id')
    .option('--billing-project <project>', 'the Google project that pays for requester-pays buckets')
    .option('--max-failures <count>', 'the most failed workflows or shards to read logs for', positiveInteger);
}

/** Flags that choose among past jobs. */
export function addAccountingFlags(command: Command): Command {
  return command
    .option('--since <when>', 'jobs that ended since 36h, 7d, 2025-06-01 or 2025-06-01T08:00 (default: 7d)')
    .option('--until <when>', 'and before this (default: now)')
    .option('-u, --user <names>', "these users' jobs (default: your own)")
    .option('-A, --account <names>', 'the jobs of these accounts')
    .option('-p, --partition <names>', 'the jobs in these partitions')
    .option('-a, --all-users', "everyone's jobs");
}

export function addOutputFlags(command: Command, formats: readonly string[] = FORMATS): Command {
  return command
    .addOption(new Option('--format <format>', 'what to print (default: text)').choices(formats))
    .addOption(new Option('--json', 'the same as --format json').conflicts('format'))
    .option('-o, --output <file>', 'write to a file instead of stdout');
}
