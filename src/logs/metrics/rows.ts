import type { Citation } from '../../model/report.js';
import { maskedSlice } from '../../secrets/find.js';
import { LONGEST_QUOTE } from '../lines/line.js';
import { meaningOf, numberOf } from '../quantities.js';
import type { Recording } from './recording.js';

/** One step's figures by name, from a line of JSON or of a table. */
export type Row = Record<string, unknown>;

/** Finer counters first. */
const COUNTERS = [
  ['step', /^(?:(?:train(?:er|ing)?[/_])?global_|_|train[/_])?step$/i],
  ['iteration', /^iter(?:ation|_num)?$/i],
  ['epoch', /^epoch$/i],
] as const;
const TIMES = ['time', 'timestamp', '_timestamp', 'wall_time'];
/** Seconds since 1970 from 2001 to 2286: any other number is a duration. */
const UNIX_TIME = { from: 1e9, to: 1e10 };
const NUMERIC = /^\s*[-+]?(?:\.?\d|nan\s*$|inf)/i;
/** Python writes these, though JSON does not allow them. The first branch passes over strings. */
const BARE_WORD = /"(?:[^"\\]|\\.)*"|(NaN|-?Infinity)/g;
const DEEPEST = 3;

/** Whether columns of these names hold a step, and a loss or a reward. */
export function areMetrics(names: readonly string[]): boolean {
  const isVital = (name: string): boolean => ['loss', 'reward'].includes(meaningOf(name)?.quantity ?? '');
  return counterAmong(names) !== undefined && names.some(isVital);
}

function counterAmong(names: readonly string[]): { counter: string; name: string } | undefined {
  for (const [counter, pattern] of COUNTERS) {
    const name = names.find((each) => pattern.test(each));
    if (name !== undefined) return { counter, name };
  }
  return undefined;
}

function figureOf(cell: unknown): number | undefined {
  if (typeof cell !== 'string') return typeof cell === 'number' ? cell : undefined;
  const figure = NUMERIC.test(cell) ? numberOf(cell.trim()) : undefined;
  return Number.isNaN(figure) && !/nan/i.test(cell) ? undefined : figure;
}

/** An object's fields, nested ones as `train/loss`. Undefined for text that is not an object, such as a cut-off line. */
export function parseRow(text: string): Row | undefined {
  try {
    const json = /NaN|Infinity/.test(text) ? text.replace(BARE_WORD, (all, word) => (word ? `"${word}"` : all)) : text;
    const parsed: unknown = JSON.parse(json);
    return isObject(parsed) ? flatten(parsed, '', Object.create(null), DEEPEST) : undefined;
  } catch {
    return undefined;
  }
}

const isObject = (value: unknown): value is Row => typeof value === 'object' && value !== null && !Array.isArray(value);

function flatten(row: Row, prefix: string, into: Row, depth: number): Row {
  for (const [name, cell] of Object.entries(row)) {
    if (!isObject(cell)) into[prefix + name] = cell;
    else if (depth > 0) flatten(cell, `${prefix}${name}/`, into, depth - 1);
  }
  return into;
}

/** `text` is the row as it is written, from line `line` on. */
export function recordRow(recording: Recording, row: Row, line: number, text: string): void {
  const names = Object.keys(row);
  const counted = counterAmong(names);
  const step = counted && figureOf(row[counted.name]);
  const isEvaluation = /^(?:val|eval|test)/i.test(String(row.mode ?? row.split ?? row.phase));
  if (!counted || step === undefined || !Number.isFinite(step) || isEvaluation) return;
  const seconds = TIMES.map((name) => figureOf(row[name]) ?? 0).find(
    (each) => each >= UNIX_TIME.from && each < UNIX_TIME.to,
  );
  const time = seconds && 1000 * seconds;
  if (time) recording.noteTime(time);
  for (const name of names) {
    const value = figureOf(row[name]);
    if (value === undefined) continue;
    recording
      .recorderOf(name, counted.counter, figureOf(row.rank))
      ?.add({ step, value, time, citation: quote(recording.file, line, text, name) });
  }
}

/** Of a row that spans lines, the line that holds the name. */
function quote(file: string, line: number, text: string, name: string): Citation {
  if (!text.includes('\n')) return { file, line, text: maskedSlice(text.trim(), 0, LONGEST_QUOTE) };
  const lines = text.split('\n');
  const at = Math.max(
    0,
    lines.findIndex((each) => each.includes(`"${name}"`)),
  );
  return { file, line: line + at, text: maskedSlice(lines[at]?.trim() ?? '', 0, LONGEST_QUOTE) };
}
