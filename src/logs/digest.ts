import { remembered } from '../model/collections.js';
import type { LogDigest } from '../model/event.js';
import type { ByteReader } from '../model/evidence.js';
import type { Citation } from '../model/report.js';
import type { Rulebook } from '../rules/rulebook.js';
import { Digester } from './digester.js';
import { WORK_CUES } from './false-alarms.js';
import { RECORD_CUES } from './records/assembler.js';
import type { CueMap } from './scan/cue-map.js';
import { PrefilterPool } from './scan/prefilter.js';
import { Scan } from './scan/scan.js';
import type { Density } from './scan/selector.js';
import { WORDING_CUES } from './wording.js';

export interface DigestOptions {
  rulebook: Rulebook;
  sampling?: Sampling;
  cueMap?: CueMap;
  signal?: AbortSignal;
  onBytes?: (bytes: number) => void;
}

export const DENSITIES = {
  full: { sampleShare: 1 / 64, lookBehind: 64, tail: 300 },
  /** For one job among hundreds. */
  brief: { sampleShare: 4, lookBehind: 4, tail: 10 },
  /** Enough to tell which of hundreds of ranks went alike. */
  skim: { lookBehind: 2, tail: 6 },
} satisfies Record<string, Density>;

/** How much of the healthy output is read. Lines with a cue are read whatever it is. */
export type Sampling = keyof typeof DENSITIES;

const pools = new WeakMap<Rulebook, PrefilterPool>();

/** Every fragment that makes a line worth decoding. */
export function scanCues(rulebook: Rulebook): string[] {
  return [...new Set([...WORDING_CUES, ...RECORD_CUES, ...WORK_CUES, ...rulebook.scanCues()])];
}

export function prefiltersOf(rulebook: Rulebook): PrefilterPool {
  return remembered(pools, rulebook, () => new PrefilterPool(() => scanCues(rulebook)));
}

/** Reads a log to its end in constant memory, and closes the reader. */
export async function digestLog(file: string, reader: ByteReader, options: DigestOptions): Promise<LogDigest> {
  const { rulebook, sampling = 'full' } = options;
  const digester = new Digester(file, rulebook);
  try {
    const scanned = await prefiltersOf(rulebook).lend(async (prefilter) => {
      const scan = new Scan(prefilter, digester, DENSITIES[sampling]);
      await scan.read(reader, options);
      return scan.finish();
    });
    return { ...digester.finish(scanned), isSkimmed: sampling === 'skim' };
  } finally {
    await reader.close();
  }
}

/** Reads messages that have no line of their own, such as a JSON record's, as if they were a log. */
export function digestMessages(file: string, messages: readonly string[], rulebook: Rulebook): LogDigest {
  const digester = new Digester(file, rulebook);
  for (const message of messages) {
    for (const text of message.split(/\r\n?|\n/)) digester.read(text, null);
    digester.separate();
  }
  return digester.finish({ lines: 0, bytes: 0 });
}

/** Reads lines that another log quotes as a log of their own, under that log's name and line numbers. */
export function digestLines(file: string, lines: readonly Citation[], rulebook: Rulebook): LogDigest {
  const digester = new Digester(file, rulebook);
  for (const { text, line } of lines) digester.read(text, line);
  return digester.finish({ lines: lines.at(-1)?.line ?? 0, bytes: 0 });
}
