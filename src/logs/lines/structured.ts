import type { Level } from './line.js';
import { levelOf } from './prefixes.js';
import { findTime } from './timestamps.js';

/** What a structured logger or a container runtime wrapped in one line of JSON or logfmt. */
export interface StructuredRecord {
  /** The message, then any stack. Each may have many lines. */
  texts: string[];
  level?: Level;
  time?: number;
  rank?: number;
}

type Fields = Record<string, unknown>;

const MESSAGE_KEYS = ['message', 'msg', 'log', 'textPayload', 'MESSAGE', 'event', 'text', 'line'];
const ERROR_KEYS = ['error', 'err'];
const STACK_KEYS = ['exc_info', 'exception', 'stack_trace', 'stacktrace', 'stack', 'traceback'];
const LEVEL_KEYS = ['level', 'levelname', 'severity', 'lvl', 'log.level'];
const TIME_KEYS = ['time', 'timestamp', 'ts', 'asctime', '@timestamp'];
const METRIC_KEY = /loss|step|epoch|iter|norm|reward/;

const isFields = (value: unknown): value is Fields => typeof value === 'object' && value !== null;

function firstText(fields: Fields, keys: readonly string[]): string | undefined {
  return keys.map((key) => fields[key]).find((value) => typeof value === 'string');
}

/** Undefined for a line that wraps nothing, or that has no message. */
export function readStructuredLine(text: string): StructuredRecord | undefined {
  const fields = parseJson(text) ?? parseLogfmt(text);
  if (!fields) return readQuotedTraceback(text);
  if (isFields(fields.message)) return readTorchError(fields.message);
  const message = firstText(fields, MESSAGE_KEYS);
  if (message === undefined) return undefined;
  const error = firstText(fields, ERROR_KEYS);
  const stack = firstText(fields, STACK_KEYS);
  const metrics = Object.keys(fields).filter((key) => METRIC_KEY.test(key) && !isFields(fields[key]));
  const level = firstText(fields, LEVEL_KEYS);
  const headline = [error ? `${message}: ${error}` : message, ...metrics.map((key) => `${key}=${fields[key]}`)];
  return {
    texts: stack ? [headline.join(' '), stack] : [headline.join(' ')],
    level: level === undefined ? undefined : levelOf(level),
    time: timeIn(TIME_KEYS.map((key) => fields[key]).find(Boolean)),
    rank: Number.isInteger(fields.rank) ? (fields.rank as number) : undefined,
  };
}

/** The `error.json` that torchrun's `@record` writes. */
function readTorchError({ message, extraInfo }: Fields): StructuredRecord | undefined {
  const { py_callstack: stack = message, timestamp } = isFields(extraInfo) ? extraInfo : ({} as Fields);
  return typeof stack === 'string' ? { texts: [stack], time: timeIn(Number(timestamp)) } : undefined;
}

/** A KeyError prints its message quoted, so a worker's traceback that it passes on comes as one line. */
function readQuotedTraceback(text: string): StructuredRecord | undefined {
  const at = text.startsWith("KeyError: '") ? text.indexOf('Traceback (most recent call last):\\n') : -1;
  if (at < 0) return undefined;
  const lead = unescaped(text.slice(0, at)).trim();
  return { texts: [lead.endsWith(':') ? lead : 'KeyError:', unescaped(text.slice(at, -1))] };
}

const unescaped = (text: string): string => text.replace(/\\(.)/g, (_, escaped) => (escaped === 'n' ? '\n' : escaped));

function timeIn(value: unknown): number | undefined {
  if (typeof value === 'string') return findTime(value);
  if (typeof value !== 'number' || !(value > 1e9)) return undefined;
  return value > 1e12 ? value : value * 1000;
}

function parseLogfmt(text: string): Fields | undefined {
  if (!/^(?:time|ts|level)=/.test(text)) return undefined;
  const pairs = [...text.matchAll(/(?<!\S)([\w.-]+)=(?:"((?:[^"\\]|\\.)*)"|(\S*))/g)];
  return Object.fromEntries(
    pairs.map(([, key, quoted, bare]) => [key, quoted === undefined ? bare : unescaped(quoted)]),
  );
}

function parseJson(text: string): Fields | undefined {
  if (!text.startsWith('{"') && !text.startsWith('{ "')) return undefined;
  try {
    // Python's encoder writes bare NaN and Infinity, which JSON does not allow.
    return JSON.parse(text.replace(/(?<=[^\\]": ?)(NaN|-?Infinity)(?=[,}])/g, '"$1"'));
  } catch {
    return undefined;
  }
}
