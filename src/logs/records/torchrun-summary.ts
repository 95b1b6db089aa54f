import type { WorkerExit } from '../../model/event.js';
import { cite, type Line } from '../lines/line.js';
import { findTime } from '../lines/timestamps.js';
import type { OpenRecord } from './record.js';

const FIELD = /^\s+(time|host|rank|exitcode|error_file|traceback)\s*: (.*)/;
const MOST_EXITS = 8192;

export function startsSummary(text: string): boolean {
  return text === 'Failures:' || text.startsWith('Root Cause (first observed failure)');
}

/** torchrun's closing list of workers and their exits. */
export class TorchrunSummary implements OpenRecord {
  private entry: Partial<WorkerExit> = {};

  constructor(private readonly exits: WorkerExit[]) {}

  /** The rank whose entry is being read, and so whose traceback it repeats. */
  get rank(): number | undefined {
    return this.entry.rank;
  }

  offer(line: Line): 'mine' | 'other' | 'over' {
    const { text } = line;
    const [, name, value = ''] = FIELD.exec(text) ?? [];
    if (startsSummary(text)) return 'mine';
    if (name === 'time') this.entry = { time: findTime(value) };
    else if (name === 'host') this.entry.host = value;
    else if (name === 'rank') [this.entry.rank, this.entry.localRank] = numbersIn(value);
    else if (name === 'exitcode') this.addExit(line, numbersIn(value));
    else if (name === undefined && !/^(?:\[\d+\]:|-{8,}|\s+<NO_OTHER_FAILURES>)$/.test(text)) {
      return text === '' || /^\s/.test(text) ? 'other' : 'over';
    }
    return value.startsWith('Traceback') ? 'other' : 'mine';
  }

  private addExit(line: Line, [code, pid]: number[]): void {
    if (code === undefined || this.exits.length >= MOST_EXITS) return;
    const { task, outputBefore } = line;
    this.exits.push({ ...this.entry, task, code, pid, citation: cite(line), outputBefore });
  }

  close(): undefined {
    return undefined;
  }
}

function numbersIn(text: string): number[] {
  return (text.match(/-?\d+/g) ?? []).map(Number);
}
