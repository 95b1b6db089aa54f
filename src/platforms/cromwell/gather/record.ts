import type { Context } from '../../../gather/context.js';
import { memorySource } from '../../../io/bytes.js';
import { lastAttempt, logPlaces, type Shard } from '../diagnosis/calls.js';
import { inputFiles, sampleOf } from '../diagnosis/inputs.js';
import { parseBatchJobId, type Submission } from '../workflow.js';

/** Saves a record as it was read, that is, filtered. It is turned into text only if `collect` asks. */
export function keepRecord(context: Context, path: string, record: unknown): void {
  const open = () => memorySource(path, `${JSON.stringify(record, null, 1)}\n`).open();
  context.keep({ path, source: { name: path, open } });
}

/** Tells `--redact` the names that a shard's report may show. */
export function identifyShard(context: Context, shard: Shard): void {
  const call = lastAttempt(shard);
  context.identify('sample', sampleOf(shard));
  context.identify('project', parseBatchJobId(call.jobId)?.project);
  context.identify('name', call.runtimeAttributes?.docker?.match(/^.+\/(?=[^/]+$)/)?.[0].slice(0, -1));
  for (const file of [logPlaces(call).stderr ?? '', ...inputFiles(call)]) identifyBucket(context, file);
}

export function identifyBucket(context: Context, location: string): void {
  context.identify('bucket', /^gs:\/\/([^/]+)/.exec(location)?.[1]);
}

export function identifySubmission(context: Context, { submitter, workflows = [] }: Submission): void {
  context.identify('user', submitter);
  for (const { workflowEntity } of workflows) context.identify('sample', workflowEntity?.entityName);
}

export function identifyServer(context: Context, url: string): void {
  context.identify('host', /^(?:\w+:\/\/)?(?:.*@)?([^/:]+)/.exec(url)?.[1]);
}
