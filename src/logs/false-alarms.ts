// A healthy line may hold a cue by chance: `semantic_segmentation INFO`, `DIIS: error= 5.1D-02`, `error=none`.
import { CueIndex } from '../rules/cues.js';
import type { Rulebook } from '../rules/rulebook.js';
import { ACTIVITY_CUES } from './activity.js';
import type { Line } from './lines/line.js';
import { MEASUREMENT_CUES } from './measurements.js';
import { HEADING_CUES } from './outline.js';
import { markerOf } from './wording.js';

/** The cues of healthy lines that are each worth reading. */
export const WORK_CUES = [...ACTIVITY_CUES, ...HEADING_CUES, ...MEASUREMENT_CUES];

/** Counts, statuses and signals that make a fault of a message that is otherwise the same. */
const TELLING_NUMBERS = ['0', '1', '9', '11', '137', '403', '429', '503'];
/** Another number may hide behind any of these, as in `exit code 0` or `3 errors`. */
const STATUS =
  /(?:error|fail|exit|status|code|return|\brc|signal|errno|attempt|retr)[a-z_]*\W{1,4}\d+(?![.\d])|\b\d+ +(?:error|fail)/i;

let workCues: CueIndex | undefined;

/** Whether a line that reported nothing might do so with other numbers, or is wanted for its own sake. */
export function mayTell(line: Line, rulebook: Rulebook): boolean {
  workCues ??= new CueIndex([WORK_CUES]);
  if (workCues.find(line.raw).length > 0 || STATUS.test(line.text)) return true;
  return TELLING_NUMBERS.some((number) => {
    const text = line.text.replace(/\d+/g, number);
    const marker = markerOf({ ...line, text });
    return marker === 'error' || marker === 'fatal' || rulebook.recognise(text.trimStart()) !== undefined;
  });
}
