import { isStopAtFinish } from '../../engine/episodes.js';
import type { Scene } from '../../engine/scene.js';
import type { Sighting } from '../../engine/sighting.js';
import { told } from '../../model/format.js';
import type { Notes } from './notes.js';

const NEARLY_FULL = /\b(?:mem(?:ory)?|ram)\b.{0,60}?\b(?:9\d|100)(?:\.\d+)? ?%/i;
const ALLOCATING = /\b(?:allocat|load|read|initiali[sz]|gather|merg|sav|sort)\w*ing\b/i;
/** "Loading" alone may be of a module. */
const SIZEABLE =
  /\ballocat|\b(?:data\w*|model|checkpoints?|weights|shards?|index|genome|matri\w+|arrays?|tensors?|tables?|reads|records|rows|samples|[\d.]+ ?[GT]i?B)\b/i;

/** A bare SIGKILL proves nothing about memory, so memory is a hypothesis. */
export function killedNotes({ event, log }: Sighting, scene: Scene): Notes {
  const logs = log ? [log] : scene.logs;
  const full = logs.flatMap(({ tail }) => tail).findLast(({ text }) => NEARLY_FULL.test(text));
  const last = logs[0]?.lastActivity.at(-1)?.citation;
  const takesMemory = last && ALLOCATING.test(last.text) && SIZEABLE.test(last.text);
  const support = told(
    full && `Line ${full.line} shows memory nearly full.`,
    takesMemory && `Its last line (${last.line}) announces work that takes memory.`,
  );
  if (support.length === 0) support.push('The out-of-memory killer is the usual sender of a silent SIGKILL.');
  const against = told(
    scene.verdict?.watchesMemory
      ? 'The scheduler recorded no out-of-memory event.'
      : 'No line here from the kernel or a scheduler says so.',
    isStopAtFinish(log, event) && 'The work had just finished, so the script may have killed a helper of its own.',
  );
  return { hypotheses: [{ claim: 'The node or the container ran out of memory.', for: support, against }] };
}
