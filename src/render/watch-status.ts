import { clip, formatCount, formatDuration } from '../model/format.js';
import type { WatchStatus } from '../model/watch-status.js';
import { printableLine } from './printable.js';

const BETWEEN = ' | ';
const SHORTEST_NOTE = 24;
const SHORTEST_LABEL = 16;
/** A shorter silence is not worth a mention. */
const QUIET_SECONDS = 30;

/** One line of at most `width` characters. What does not fit is left out, the least telling first. */
export function renderStatus(status: WatchStatus, width: number): string {
  const { state, quietSeconds = 0, secondsPerStep = 0 } = status;
  const isQuiet = quietSeconds >= Math.max(QUIET_SECONDS, 2 * secondsPerStep);
  const [label = '', note] = [status.label, status.problem ?? status.note].map((text) => text && printableLine(text));
  const { forecast, isLate } = forecastOf(status);
  // In the order shown. The lowest `need` goes first.
  let parts = [
    { text: state, need: 7 },
    { text: placeOf(status), need: 4 },
    { text: paceOf(status), need: 1 },
    { text: forecast, need: isLate ? 5 : 3 },
    { text: isQuiet && `silent for ${formatDuration(quietSeconds)}`, need: 5 },
    { text: note && clip(note, SHORTEST_NOTE), need: 6, whole: note },
  ].filter(({ text }) => text);
  const lengthOf = (some: typeof parts): number => some.map(({ text }) => text).join(BETWEEN).length;
  for (let least = 1; least < 7; least++) {
    const forLabel = least <= 2 ? Math.min(label.length, SHORTEST_LABEL) + 2 : 0;
    if (lengthOf(parts) + forLabel > width) parts = parts.filter(({ need }) => need > least);
  }
  const room = width - lengthOf(parts) - 2;
  const name = room >= Math.min(label.length, SHORTEST_LABEL) ? `${clip(label, room)}: ` : '';
  return clip(name + parts.map(({ text, whole }) => whole ?? text).join(BETWEEN), width);
}

function placeOf({ members, step, total, counter = 'step' }: WatchStatus): string | undefined {
  if (members) {
    const counts = Object.entries(members.byStatus).map(([name, n]) => `${formatCount(n)} ${name.toLowerCase()}`);
    return printableLine(counts.join(', '));
  }
  if (step === undefined) return undefined;
  return counter === 'percent' ? `${step}%` : `${counter} ${formatCount(step)}${total ? `/${formatCount(total)}` : ''}`;
}

function paceOf({ step, secondsPerStep, counter = 'step' }: WatchStatus): string | undefined {
  if (step === undefined || !secondsPerStep) return undefined;
  return `${formatDuration(secondsPerStep)}/${counter === 'percent' ? '%' : counter}`;
}

function forecastOf({ remainingSeconds: needed, allowedSeconds: left }: WatchStatus) {
  const limit = left === undefined ? undefined : `time limit in ${formatDuration(left)}`;
  if (needed === undefined) return { forecast: limit };
  const toGo = `${formatDuration(Math.ceil(needed))} to go`;
  if (left === undefined) return { forecast: toGo };
  if (needed <= left) return { forecast: `${toGo}, within the limit` };
  return { forecast: `will miss its time limit by ${formatDuration(Math.ceil(needed - left))}`, isLate: true };
}
