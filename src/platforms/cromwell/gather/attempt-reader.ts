import type { Context } from '../../../gather/context.js';
import { memorySource } from '../../../io/bytes.js';
import { describeUnreadable } from '../../../io/files/problems.js';
import { readText } from '../../../io/text.js';
import { digestMessages } from '../../../logs/digest.js';
import type { LogDigest } from '../../../model/event.js';
import type { ByteSource } from '../../../model/evidence.js';
import { shellQuote } from '../../../model/format.js';
import type { Citation, MissingEvidence } from '../../../model/report.js';
import type { AttemptEvidence } from '../diagnosis/attempt.js';
import { lastReadings, type Reading } from '../records/monitoring.js';
import { gapIn } from '../workflow.js';
import { mirrorOf } from './files.js';
import { batchRecords, isAbsent, type OpenWorkflow } from './origin.js';
import { keepRecord } from './record.js';

const NOTE_BYTES = 1024;

type Wanted = { name: string; missing: MissingEvidence[]; ifAbsent?: () => void; command?: string };

/** Reads what one workflow's attempts left behind. What cannot be read is missing evidence, never an error. */
export class AttemptReader {
  constructor(
    readonly context: Context,
    private readonly opened: OpenWorkflow & { brief?: boolean },
  ) {}

  /** `ifAbsent` is called when the log was never written. */
  log(
    location: string | undefined,
    missing: MissingEvidence[] = [],
    ifAbsent?: () => void,
  ): Promise<LogDigest | undefined> {
    if (location === undefined) return Promise.resolve(undefined);
    const command = `${location.startsWith('gs://') ? 'gcloud storage cat' : 'cat --'} ${shellQuote(location)}`;
    const read = async (): Promise<LogDigest> =>
      this.context.digest(await this.open(location), {
        sampling: this.opened.brief ? 'brief' : 'full',
        keepAs: mirrorOf(location),
      });
    return this.tolerate(read, { name: location, missing, ifAbsent, command });
  }

  async readings(location: string | undefined): Promise<Reading[]> {
    return lastReadings((await this.log(location))?.tail ?? []);
  }

  async exit(location: string | undefined): Promise<AttemptEvidence['exit']> {
    const citation = await this.note(location);
    return citation && /^-?\d+$/.test(citation.text) ? { code: Number(citation.text), citation } : undefined;
  }

  /** A file of a line or two, such as `rc`. */
  note(location: string | undefined): Promise<Citation | undefined> {
    if (location === undefined) return Promise.resolve(undefined);
    const read = async (): Promise<Citation> => {
      const source = await this.open(location);
      const text = (await readText(source, NOTE_BYTES)).trim();
      this.context.keep({ path: mirrorOf(location), source: memorySource(source.name, `${text}\n`) });
      return { file: source.name, line: 1, text };
    };
    return this.tolerate(read, { name: location, missing: [] });
  }

  batchJob(jobId: string, missing: MissingEvidence[]): Promise<AttemptEvidence['batch']> {
    const path = batchRecords(jobId).job;
    const read = async (): Promise<AttemptEvidence['batch']> => {
      const job = await this.opened.origin.batchJob(jobId);
      keepRecord(this.context, path, job);
      return { file: this.opened.origin.nameOf(path), job };
    };
    const ifAbsent = () =>
      missing.push({ what: 'Google Batch has no record of the job; it keeps one for about 60 days.' });
    return this.tolerate(read, { name: path, missing, ifAbsent });
  }

  async batchLogs(jobId: string, { batch, missing }: AttemptEvidence): Promise<LogDigest | undefined> {
    if (!batch || batch.job.logsPolicy?.destination === 'PATH') return undefined;
    const path = batchRecords(jobId).logs;
    const ifAbsent = () => missing.push({ what: 'Cloud Logging holds no entries for the job.' });
    const logs = await this.tolerate(() => this.opened.origin.batchLogs(jobId, batch.job), {
      name: path,
      missing,
      ifAbsent,
    });
    if (!logs) return undefined;
    keepRecord(this.context, path, logs);
    const gap = gapIn(logs);
    if (gap) missing.push({ what: gap });
    if (logs.truncated && logs.entries.length === 0) return undefined;
    const lines = logs.entries.map((entry) => entry.textPayload);
    return digestMessages(this.opened.origin.nameOf(path), lines, this.context.rulebook);
  }

  private open(location: string): Promise<ByteSource> {
    return this.opened.origin.file(location, this.opened.workflow);
  }

  private async tolerate<Result>(
    read: () => Promise<Result>,
    { name, missing, ifAbsent, command }: Wanted,
  ): Promise<Result | undefined> {
    try {
      return await read();
    } catch (error) {
      this.context.options.signal?.throwIfAborted();
      if (!isAbsent(error)) missing.push({ what: describeUnreadable(name, error), command });
      else ifAbsent?.();
      return undefined;
    }
  }
}
