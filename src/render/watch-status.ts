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
  const parts = {
    state,
    place: placeOf(status),
    pace: paceOf(status),
    forecast,
    silence: isQuiet && `silent for ${formatDuration(quietSeconds)}`,
    note: note && clip(note, SHORTEST_NOTE),
  };
  const urgent = [state !== 'running' && 'state', 'note', 'silence', isLate && 'forecast'] as const;
  const shortLabel = Math.min(label.length, SHORTEST_LABEL) + 2;
  const kept = new Set<string>();
  let room = width + BETWEEN.length;
  for (const name of [...urgent, 'place', 'state', 'forecast', 'label', 'pace'] as const) {
    const text = name && name !== 'label' && parts[name];
    const length = name === 'label' ? shortLabel : text ? text.length + BETWEEN.length : 0;
    if (!name || length === 0 || length > room || kept.has(name)) continue;
    kept.add(name);
    room -= length;
  }
  const shown = Object.entries({ ...parts, note }).flatMap(([name, text]) => (kept.has(name) ? text : []));
  const head = kept.has('label') ? `${clip(label, room + shortLabel - 2)}: ` : '';
  return clip(head + shown.join(BETWEEN), width);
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
  const limit = left === undefined ? undefined : `time limit in ${formatDuration(Math.ceil(left))}`;
  if (needed === undefined) return { forecast: limit };
  const toGo = `${formatDuration(Math.ceil(needed))} to go`;
  if (left === undefined) return { forecast: toGo };
  if (needed <= left) return { forecast: `${toGo}, within the limit` };
  return { forecast: `will miss its time limit by ${formatDuration(Math.ceil(needed - left))}`, isLate: true };
}
