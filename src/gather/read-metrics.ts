import path from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { chunksOf, memorySource, readBytes } from '../io/bytes.js';
import { describeUnreadable } from '../io/files/problems.js';
import { textBlocks } from '../io/line-blocks.js';
import { openText } from '../io/text.js';
import { readEvents } from '../logs/metrics/events.js';
import { readJsonLines, readTrainerState } from '../logs/metrics/json.js';
import { Recording } from '../logs/metrics/recording.js';
import { areMetrics, parseRow, recordRow } from '../logs/metrics/rows.js';
import { layoutOf, type TableLayout, withPlainNumbers } from '../logs/metrics/table.js';
import { groupBy } from '../model/collections.js';
import type { MetricsFile } from '../model/curve.js';
import { errorMessage } from '../model/errors.js';
import type { LogDigest } from '../model/event.js';
import type { EvidenceFile } from '../model/evidence.js';
import { plural } from '../model/format.js';
import type { MissingEvidence } from '../model/report.js';
import { isSeries, metricsOfRun } from '../training/metrics-files.js';
import type { Context } from './context.js';

type Reader = (file: EvidenceFile, recording: Recording, signal?: AbortSignal) => Promise<void>;

export interface FoundMetrics {
  file: EvidenceFile;
  read: Reader;
}

const HEAD_BYTES = 64 << 10;
const MOST_FILES = 256;
/** A file system's clock and a program's may differ by this much. */
const CLOCK_SLACK = 600_000;
/** Keras and `add_scalars` tell validation from training only by the folder. */
const EVALUATION_FOLDER = /(?:^|[/_-])(?:val|valid|validation|eval|test)\/[^/]+$/i;

/** TensorBoard puts the host, and then the process, in a file's name. */
const WRITER_HOST = /tfevents\.\d+\.([a-z][^/]*?)(?:\.\d+){0,2}(?:\.v2)?(?:\.jsonl)?$/i;

const readEventFile: Reader = async (file, recording, signal) => {
  async function* chunks() {
    for await (const chunk of chunksOf(await file.open())) yield await nextTurn(chunk, { signal });
  }
  await readEvents(chunks(), recording);
};
const readLines: Reader = (file, recording, signal) => readJsonLines(textBlocks(file, signal), recording);
const readState: Reader = (file, recording, signal) => readTrainerState(textBlocks(file, signal), recording);
const tableReader =
  (layout: TableLayout): Reader =>
  async (file, recording, signal) => {
    const { parse } = await import('csv-parse');
    const parser = parse({
      delimiter: layout.delimiter,
      from_line: layout.line,
      record_delimiter: ['\r\n', '\n'],
      columns: true,
      bom: true,
      raw: true,
      info: true,
      trim: true,
      relax_quotes: true,
      relax_column_count: true,
      skip_empty_lines: true,
    });
    parser.on('data', ({ record, raw, info }) =>
      recordRow(recording, withPlainNumbers(record, layout), info.lines, raw.trim()),
    );
    await pipeline(Readable.from(textBlocks(file, signal)), parser);
  };

/** Those of some files, chosen by their names, that do hold a training run's metrics. */
export async function findMetrics(candidates: readonly EvidenceFile[]): Promise<FoundMetrics[]> {
  const found: FoundMetrics[] = [];
  for (const file of candidates) {
    const read = await readerOf(file).catch(() => undefined);
    if (read) found.push({ file, read });
  }
  return found;
}

async function readerOf(file: EvidenceFile): Promise<Reader | undefined> {
  if (file.kind === 'binary')
    return /tfevents/.test(file.name) && !(file.folder && EVALUATION_FOLDER.test(file.name))
      ? readEventFile
      : undefined;
  const head = (await readBytes(await openText(file), HEAD_BYTES)).toString('utf8', 0, HEAD_BYTES);
  if (/"log_history"\s*:/.test(head)) return readState;
  const lines = head.split('\n');
  if (!head.trimStart().startsWith('{')) {
    const layout = layoutOf(lines);
    return layout && tableReader(layout);
  }
  // What a program prints beside its figures may be its last words, so such a file stays a log.
  const rows = lines.slice(0, -1).map((line) => parseRow(line.trim()));
  if (file.kind === 'log' && rows.some((row) => !row || 'message' in row || 'msg' in row)) return undefined;
  return rows.some((row) => row && areMetrics(Object.keys(row))) ? readLines : undefined;
}

/** Reads the metrics of the run that the logs are of, and records them as evidence. */
export async function readMetrics(
  found: readonly FoundMetrics[],
  logs: readonly LogDigest[],
  context: Context,
): Promise<{ metrics: MetricsFile[]; missing: MissingEvidence[] }> {
  const { signal } = context.options;
  const newestFirst = found.toSorted((a, b) => (b.file.modified ?? 0) - (a.file.modified ?? 0));
  const read = new Map<MetricsFile, FoundMetrics>();
  const missing: MissingEvidence[] = [];
  for (const each of newestFirst.slice(0, MOST_FILES)) {
    const { file } = each;
    context.identify('host', WRITER_HOST.exec(file.name)?.[1]);
    const [latest] = metricsOfRun([...read.keys()], logs);
    if (latest?.span && file.modified !== undefined && file.modified < latest.span.from - CLOCK_SLACK) continue;
    context.progress({ message: `Reading ${file.name}` });
    const recording = new Recording(file.name);
    const failure = await each.read(file, recording, signal).catch((error: unknown) => error);
    signal?.throwIfAborted();
    const { curves, ...rest } = recording.finish();
    if (failure)
      missing.push({
        what:
          curves.length > 0
            ? `The rest of ${file.name}: ${errorMessage(failure)}`
            : describeUnreadable(file.name, failure),
        unread: true,
      });
    const series = curves.filter(isSeries);
    if (series.length > 0) read.set({ ...rest, curves: series, modified: file.modified }, each);
  }
  if (found.length > MOST_FILES)
    missing.push({
      what: `${plural(found.length - MOST_FILES, 'older metrics file')}: only the newest ${MOST_FILES} are read`,
    });
  const metrics = metricsOfRun([...read.keys()], logs);
  for (const each of metrics) keep(each, read.get(each) as FoundMetrics, context);
  return { metrics, missing };
}

/** An event file cannot be masked, and may hold sampled text, so only its curves are kept, as JSON Lines. */
function keep({ curves }: MetricsFile, { file, read }: FoundMetrics, context: Context): void {
  const place = file.folder === undefined ? path.basename(file.name) : file.name;
  if (read !== readEventFile) {
    context.keepLog(file, place);
    return;
  }
  const cells = curves.flatMap(({ name, points }) => points.map((point) => ({ name, ...point })));
  const rows = [...groupBy(cells, ({ step = 0 }) => step)]
    .sort(([a], [b]) => a - b)
    .map(([step, own]) => {
      const figures = own.map(({ name, value }) => [name, Number.isFinite(value) ? value : String(value)]);
      return `${JSON.stringify({ step, time: (own[0]?.time ?? 0) / 1000, ...Object.fromEntries(figures) })}\n`;
    });
  context.keep({ path: `${place}.jsonl`, source: memorySource(file.name, rows.join('')) });
}
