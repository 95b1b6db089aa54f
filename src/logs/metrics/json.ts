import type { Recording } from './recording.js';
import { parseRow, recordRow } from './rows.js';

/** An entry of `log_history`. None holds another object. */
const FLAT_OBJECT = /\{[^{}]{1,65536}\}/g;
const LONGEST_ENTRY = 65_538;

/** `blocks` end at the ends of lines. */
export async function readJsonLines(blocks: AsyncIterable<string>, recording: Recording): Promise<void> {
  let line = 1;
  for await (const block of blocks) {
    const lines = block.split('\n');
    for (const [index, text] of lines.entries()) {
      const row = parseRow(text.trim());
      if (row) recordRow(recording, row, line + index, detached(text));
    }
    line += lines.length - 1;
  }
}

/** Hugging Face's `trainer_state.json`, an entry at a time. */
export async function readTrainerState(blocks: AsyncIterable<string>, recording: Recording): Promise<void> {
  let line = 1;
  let pending = '';
  for await (const block of blocks) {
    const text = pending + block;
    let counted = 0;
    const countTo = (end: number): void => {
      line += text.slice(counted, end).split('\n').length - 1;
      counted = end;
    };
    let rest = 0;
    for (const { 0: entry, index } of text.matchAll(FLAT_OBJECT)) {
      countTo(index);
      rest = index + entry.length;
      const row = parseRow(entry);
      // The closing summary's `train_loss` is the mean of the whole run.
      if (row && !('train_runtime' in row)) recordRow(recording, row, line, detached(entry));
    }
    countTo(Math.max(rest, text.length - LONGEST_ENTRY));
    pending = text.slice(counted);
  }
}

/** A slice of a string keeps the whole alive, and a kept point must not hold its block. */
const detached = (text: string): string => ` ${text}`.slice(1);
