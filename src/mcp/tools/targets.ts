import { z } from 'zod';
import type { DiagnoseOptions } from '../../gather/options.js';

const target = z
  .string()
  .min(1)
  .max(4096)
  .refine((text) => text !== '-', "Standard input is the server's own; save the text to a file and give its path.");

/** A job id often arrives as a number. */
export const targetSchema = z.union([target, z.array(target), z.int().nonnegative().transform(String)]);

/** The command's flags, but for `--ssh` and `--config`: those would let a caller choose what the server may read. */
export const TARGET_OPTIONS = {
  offline: z.boolean().optional().describe('Run no command and open no connection'),
  redact: z.boolean().optional().describe('Replace users, hosts, paths and other names, for sharing'),
  cluster: z.string().optional().describe('The Slurm cluster'),
  executable: z.string().optional().describe('The program that wrote a core'),
  cromwell: z.string().optional().describe("A Cromwell server's URL; the target is then a workflow id"),
  billing_project: z.string().optional().describe('Pays for requester-pays buckets. Only one that the user named'),
  max_failures: z.int().positive().optional().describe('The most failed workflows or shards to read logs for'),
};

export function optionsOf(input: z.output<z.ZodObject<typeof TARGET_OPTIONS>>): DiagnoseOptions {
  const { billing_project: billingProject, max_failures: maxFailures, ...sameName } = input;
  return { ...sameName, billingProject, maxFailures };
}
