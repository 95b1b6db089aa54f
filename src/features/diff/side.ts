import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Analysis } from '../../diagnosis/analysis.js';
import { firstLineOfLastRun } from '../../engine/runs.js';
import type { Context } from '../../gather/context.js';
import { readLogName } from '../../gather/runs/names.js';
import { readOpening } from '../../io/log-parts.js';
import { LineSplitter } from '../../logs/lines/splitter.js';
import { isDefined, uniqueBy } from '../../model/collections.js';
import type { Setup } from '../../model/comparison.js';
import type { ByteSource } from '../../model/evidence.js';
import type { Citation } from '../../model/report.js';
import { messageOf } from './steady.js';
import type { Veil } from './veil.js';

/** A run says how it was set up as it starts. Of the rest, the diagnosis has kept what stands out. */
const OPENING_BYTES = 512 << 10;
const MOST_LOGS = 6;
/** The line after it is a program's code, which would read as a setting. */
const FRAME = /^\s+File ".*", line \d/;
const LONGEST_LINE = 16_384;

/** A run that has been diagnosed, with the context that read it. */
export interface Diagnosed {
  analysis: Analysis;
  context: Context;
}

/** The start and the end of one log: the messages alone, with their secrets veiled. */
export interface Transcript {
  file: string;
  lines: Citation[];
  /** The first line that was passed over, if any was. */
  gapAt?: number;
}

/** All that is compared of one run. */
export interface Side {
  analysis: Analysis;
  setup: Setup;
  transcripts: Transcript[];
}

/** Equal for the same log of two runs, and for the logs of one run's ranks. */
export const roleOf = (file: string): string => path.basename(file).replace(/\d+/g, '0');

export function isBeforeFault({ file, line }: Citation, { report }: Analysis): boolean {
  const fault = report.cause?.evidence[0];
  return file !== fault?.file || (line ?? 0) < (fault.line ?? 0);
}

export async function sideOf(run: Diagnosed, veil: Veil): Promise<Side> {
  const { analysis, context } = run;
  const { settings = [], scripts = {}, ids = [], startTime } = analysis.setup?.() ?? {};
  const cited = analysis.report.cause?.evidence.map(({ file }) => file) ?? [];
  const names = [...cited, ...analysis.logs.map(({ file }) => file), ...context.logSources.keys()];
  const sources = uniqueBy(names.map((name) => context.logSources.get(name)).filter(isDefined), ({ name }) =>
    roleOf(name),
  );
  const transcripts: Transcript[] = [];
  for (const source of sources.slice(0, MOST_LOGS)) transcripts.push(await transcriptOf(source, run, veil));
  const inNames = sources.map(({ name }) => readLogName(name)).flatMap(({ id }) => (id && id.length > 4 ? id : []));
  const setup: Setup = {
    settings: settings.map((each) => ({ ...each, value: veil.hideValue(each.name, each.value) })),
    scripts: Object.fromEntries(Object.entries(scripts).map(([name, text]) => [name, veil.hide(text)])),
    ids: [...ids, ...inNames],
    startTime,
  };
  return { analysis, setup, transcripts };
}

async function transcriptOf(source: ByteSource, { analysis, context }: Diagnosed, veil: Veil): Promise<Transcript> {
  const file = source.name;
  const log = analysis.logs.find((each) => each.file === file);
  const firstLine = log ? firstLineOfLastRun(log) : 1;
  const { lines, isWhole } = await readOpening(source.own ?? source, {
    firstLine,
    bytes: OPENING_BYTES,
    signal: context.options.signal,
  });
  const gapAt = isWhole ? undefined : firstLine + lines.length;
  const later = [...(log?.progress ?? []), ...(log?.events ?? [])]
    .map(({ citation }) => citation)
    .concat(log?.tail ?? [])
    .filter(({ line }) => gapAt !== undefined && (line ?? 0) >= gapAt)
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  const read = [...lines, ...uniqueBy(later, ({ line }) => line)];
  // As one text, since a secret may be named on the line before it. Colour could stand between the two.
  const hidden = veil.hide(stripVTControlCharacters(read.map(({ text }) => text).join('\n'))).split('\n');
  const said: Citation[] = [];
  const splitter = new LineSplitter(file, {}, ({ number, text }) => {
    if (text.length <= LONGEST_LINE && text.trim() !== '') said.push({ file, line: number, text: messageOf(text) });
  });
  for (const [at, text] of hidden.entries()) splitter.split(text, read[at]?.line ?? null);
  const isCode = (at: number): boolean => /^\s/.test(said[at]?.text ?? '') && FRAME.test(said[at - 1]?.text ?? '');
  return { file, lines: said.filter((_, at) => !isCode(at)), gapAt };
}
