import type { Frame, Observation } from '../../model/event.js';
import type { Line } from '../lines/line.js';
import type { Marker } from '../wording.js';

/** One error of a chain. */
export interface Link {
  /** The line that states it. */
  head: Line;
  /** That line's message, without gutters or a logger's header. */
  message: string;
  /** The lines that continue the message. */
  body: Line[];
  /** Outermost first. */
  frames: Frame[];
  /** It was raised while the link before it was being handled, rather than because of it. */
  isIncidental?: boolean;
}

/** An error with all its lines. */
export interface ErrorRecord {
  /** Innermost cause first. */
  links: Link[];
  /** Absent when only a rule knows the line. */
  marker?: Marker;
  /** The logger's line that introduces it. */
  preamble?: Line;
  handled?: Observation['handled'];
}

/** A record whose end has not been seen yet. */
export interface OpenRecord {
  /** `mine`: the line belongs to it. `other`: it does not, but more may come. `over`: the record ended before it. */
  offer(line: Line): 'mine' | 'other' | 'over';
  close(): ErrorRecord | undefined;
}

const MOST_FRAMES = 120;

/** Keeps both ends of an endless stack. */
export function addFrame(frames: Frame[], frame: Frame): void {
  if (frames.length >= MOST_FRAMES) frames.splice(MOST_FRAMES / 2, 1);
  frames.push(frame);
}

export function linkOf(head: Line, message = head.text.trim()): Link {
  return { head, message, body: [], frames: [] };
}
