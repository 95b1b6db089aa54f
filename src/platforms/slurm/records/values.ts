import { MEBIBYTE, parseBytes } from '../../../model/format.js';
import type { MemoryRequest } from '../../batch/job.js';
import type { ExitStatus } from '../job.js';

/** The array index of a job that has none. */
export const NO_TASK = 4_294_967_294;

/** Each state with squeue's short code. Where a cut cell fits several, the first wins. */
const STATES = {
  COMPLETED: 'CD',
  FAILED: 'F',
  CANCELLED: 'CA',
  TIMEOUT: 'TO',
  OUT_OF_MEMORY: 'OOM',
  NODE_FAIL: 'NF',
  PREEMPTED: 'PR',
  BOOT_FAIL: 'BF',
  DEADLINE: 'DL',
  PENDING: 'PD',
  RUNNING: 'R',
  SUSPENDED: 'S',
  COMPLETING: 'CG',
  CONFIGURING: 'CF',
  REQUEUED: 'RQ',
  REQUEUE_HOLD: 'RH',
  REQUEUE_FED: 'RF',
  RESV_DEL_HOLD: 'RD',
  RESIZING: 'RS',
  REVOKED: 'RV',
  SIGNALING: 'SI',
  SPECIAL_EXIT: 'SE',
  STAGE_OUT: 'SO',
  STOPPED: 'ST',
  EXPEDITING: '',
};
const STATE_ENTRIES = Object.entries(STATES);

/** Reads `CANCELLED by 1001`, the cut `OUT_OF_ME+` and squeue's `PD`. */
export function parseState(text = ''): string | undefined {
  if (Object.hasOwn(STATES, text)) return text;
  const word = /^([A-Z_]+)(?:\+|[ ,(].*)?$/.exec(text.toUpperCase())?.[1];
  if (!word || Object.hasOwn(STATES, word)) return word;
  const isCut = text.endsWith('+') || word.length >= 7;
  return STATE_ENTRIES.find(([state, code]) => (isCut ? state.startsWith(word) : code === word))?.[0];
}

/** Reads `1:0`, and the `1:00` that a spreadsheet makes of it. */
export function parseExit(text: string | undefined, isExact: boolean): ExitStatus | undefined {
  const found = /^(\d{1,3}):(\d{1,3})(?::00)?$/.exec(text ?? '');
  const code = Number(found?.[1]);
  return found ? { code, signal: Number(found[2]), isExact: isExact || code >= 128 } : undefined;
}

/** Only the standard format and epoch seconds are read: what SLURM_TIME_FORMAT can make of a date is ambiguous. */
export function parseTime(text = ''): number | undefined {
  if (/^1\d{9}$/.test(text)) return Number(text) * 1000;
  const found = /^(\d{4})[-/](\d\d)[-/](\d\d)[T -](\d\d?):(\d\d)(?::(\d\d))?/.exec(text);
  if (!found) return undefined;
  const [, year, month, day, hour, minute, second = 0] = found;
  return Date.UTC(Number(year), Number(month) - 1, Number(day), Number(hour), Number(minute), Number(second));
}

/** sacct shortens a large count to `1K` or `1.50K`. */
export function parseCount(text = ''): number | undefined {
  if (/^\d+$/.test(text)) return Number(text);
  const count = /^[\d.]+[KM]$/.test(text) ? parseBytes(text) : Number(/^(\d+)(?:-\d+|\.0+)$/.exec(text)?.[1]);
  return count ? Math.round(count) : undefined;
}

/** A size in a request, where a bare number is mebibytes. 0 asks for a whole node, so it gives no figure. */
export function parseRequestedBytes(text = ''): number | undefined {
  return (/^\d+\+?$/.test(text) ? Number.parseInt(text, 10) * MEBIBYTE : parseBytes(text)) || undefined;
}

/** ReqMem: `4000Mn` and `2Gc` up to 20.11, the job's total since. */
export function parseMemoryRequest(text = ''): MemoryRequest | undefined {
  const suffix = /[nc]$/.exec(text)?.[0];
  const bytes = parseRequestedBytes(suffix ? text.slice(0, -1) : text);
  if (bytes === undefined) return undefined;
  return { bytes, per: suffix === 'n' ? 'node' : suffix === 'c' ? 'cpu' : 'job' };
}

/** One amount in `cpu=4,mem=120M,gres/gpu=2`. A cell's last amount is not trusted if the cell was cut. */
export function tresAmount(tres: string | undefined, name: string): string | undefined {
  const entry = tres?.split(',').find((each) => each.startsWith(name) && /[=:]/.test(each[name.length] ?? ''));
  return entry?.endsWith('+') ? undefined : entry?.slice(entry.lastIndexOf('=') + 1);
}
