import type { Origin, Remark } from '../../model/event.js';
import type { Citation } from '../../model/report.js';
import { maskedSlice } from '../../secrets/find.js';
import type { Repeats } from '../scan/repeats.js';

export type Level = 'info' | 'warning' | 'error' | 'fatal';

/** One line of one writer. */
export interface Line extends Origin {
  file: string;
  number: number | null;
  /** As printed, without colour. */
  raw: string;
  /** Without the prefixes that launchers and containers add. Indentation is kept. */
  text: string;
  /** Equal for the lines of one writer, as far as prefixes tell. */
  stream: string;
  level?: Level;
  /** It has the `[rankN]:` tag that PyTorch puts on an uncaught exception. */
  hasRankTag?: boolean;
  /** A site's own script printed it, after the job. */
  isSites?: boolean;
  repeats?: Repeats;
  /** How many ordinary lines, and how many lines of progress, the log printed before it. */
  outputBefore: number;
  progressBefore: number;
  lastWords?: readonly Remark[];
}

export const LONGEST_QUOTE = 1000;
const LEAD_IN = 200;

/** Quotes a line. Of a very long one, it quotes the part around `focus`, an index into its `text`. */
export function cite({ file, number, raw, text }: Line, focus = 0): Citation {
  if (raw.length <= LONGEST_QUOTE) return { file, line: number, text: raw.trim() };
  const at = raw.length - text.length + focus;
  const start = at > LONGEST_QUOTE - 2 * LEAD_IN ? at - LEAD_IN : 0;
  const end = start + LONGEST_QUOTE - 2;
  const quote = maskedSlice(raw, start, end);
  return { file, line: number, text: `${start > 0 ? '…' : ''}${quote}${end < raw.length ? '…' : ''}` };
}

export function originOf({ rank, localRank, task, host, pid, time }: Origin): Origin {
  return { rank, localRank, task, host, pid, time };
}
