import type { Curve, Point } from '../model/curve.js';
import type { LogDigest, TimedCitation } from '../model/event.js';
import { FARTHEST_ZONE } from '../model/time.js';

export interface Checkpoint extends TimedCitation {
  path?: string;
}

const PATH =
  /(?:\b(?:to|at|in|as|into) |path=|: |(?:checkpoint|ckpt) )['"`]?((?:\w+:\/\/)?[\w.~=+@-]*\/[\w./=+@-]*[\w/]|[\w.=-]+\.(?:pth?|ckpt|bin|safetensors|h5|npz|tar|pkl)\b)/g;
const STEP = /(?:step|iter(?:ation)?|checkpoint|ckpt)[-_= ]*(\d+)(?!.*(?:step|iter|checkpoint|ckpt)[-_= ]*\d)/i;

/**
 * The last checkpoint saved before a curve's last sound point, and whether any came later. One saved after that point
 * holds the very weights that gave the next, bad, value.
 */
export function lastGoodCheckpoint(
  logs: readonly LogDigest[],
  curve: Pick<Curve, 'file' | 'counter'>,
  sound: Point,
): { good?: Checkpoint; hasLater: boolean } {
  const all =
    logs.find(({ file, checkpoints }) => file === curve.file && checkpoints.length > 0) ??
    logs.find(({ checkpoints }) => checkpoints.length > 0);
  const saves = (all?.checkpoints ?? []).map((each) => ({
    ...each,
    path: [...each.citation.text.matchAll(PATH)].at(-1)?.[1],
  }));
  const isInLog = logs.some(({ file }) => file === curve.file);
  const isBefore = ({ citation, path, time }: Checkpoint): boolean => {
    if (citation.file === curve.file) return (citation.line ?? 0) < (sound.citation?.line ?? 0);
    const step = STEP.exec(path ?? '')?.[1] ?? STEP.exec(citation.text)?.[1];
    if (step !== undefined && sound.step !== undefined && curve.counter !== 'epoch') return Number(step) < sound.step;
    // A metrics file keeps UTC, and a log its own zone.
    return time !== undefined && sound.time !== undefined && time < sound.time - (isInLog ? 0 : FARTHEST_ZONE);
  };
  const good = saves.findLast(isBefore);
  const later = saves.slice(good ? saves.indexOf(good) + 1 : 0);
  // A file that was saved again has lost what it held.
  const kept = saves.findLast((each) => isBefore(each) && !later.some(({ path }) => path && path === each.path));
  return { good: kept, hasLater: later.length > 0 };
}
