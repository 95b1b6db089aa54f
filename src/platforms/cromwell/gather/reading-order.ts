import { digestMessages } from '../../../logs/digest.js';
import { isDefined } from '../../../model/collections.js';
import type { LogDigest } from '../../../model/event.js';
import type { AttemptEvidence } from '../diagnosis/attempt.js';
import { logPlaces } from '../diagnosis/calls.js';
import { parseBatchJobId } from '../workflow.js';
import type { AttemptReader } from './attempt-reader.js';

const DOCKER_STATUS = [125, 126, 127];

/** How much of an attempt's evidence may be read. */
export type Depth = 'records' | 'stderr' | 'batch' | 'all';

/** The steps that add to an attempt's evidence, cheapest first. */
export function readingOrder(
  evidence: AttemptEvidence,
  depth: Depth,
  reader: AttemptReader,
  givenLogs: readonly LogDigest[] = [],
): (() => Promise<unknown>)[] {
  const { call, file, messages, quoted, missing } = evidence;
  const { stderr, stdout, rc, backend, launch = [] } = logPlaces(call, messages);
  const { jobId = '' } = call;
  const add = (...read: (LogDigest | undefined)[]): void => {
    evidence.logs = [...(evidence.logs ?? []), ...read.filter(isDefined)];
  };
  const streams = async (): Promise<void> => {
    const [errors, output, exit] = await Promise.all([
      depth === 'records'
        ? undefined
        : reader.log(stderr, missing, () => Object.assign(evidence, { unwritten: stderr })),
      depth === 'all' ? reader.log(stdout) : undefined,
      evidence.exit ?? (depth === 'all' ? reader.exit(rc) : undefined),
    ]);
    evidence.exit = exit;
    add(errors, output, ...(!errors && depth === 'all' ? givenLogs : []));
    if (quoted.length > 0 && !evidence.logs?.some(({ tail }) => tail.length > 0))
      add(digestMessages(file, quoted, reader.context.rulebook));
  };
  const launchLogs = async (): Promise<void> => {
    // After a command that ran, these hold only the complaints of Cromwell's own script.
    const code = evidence.exit?.code ?? -1;
    if (code < 0 || DOCKER_STATUS.includes(code)) add(...(await Promise.all(launch.map((log) => reader.log(log)))));
  };
  const monitoring = async () => Object.assign(evidence, { readings: await reader.readings(call.monitoringLog) });
  const batchJob = async () => Object.assign(evidence, { batch: await reader.batchJob(jobId, missing) });
  const batch = parseBatchJobId(jobId) ? [batchJob, async () => add(await reader.batchLogs(jobId, evidence))] : [];
  if (depth !== 'all') return depth === 'batch' ? batch : [streams];
  return [streams, monitoring, async () => add(await reader.log(backend, missing)), launchLogs, ...batch];
}
