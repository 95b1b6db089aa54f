import type { Frame } from '../model/event.js';
import type { Stage } from '../model/vocabulary.js';
import {
  ACTIVITIES,
  GENERAL_NAMING,
  INNER_STAGES,
  STAGE_LAYERS,
  STAGE_MARKERS,
  STAGE_TABLES,
  type StageRow,
  TRAINING_CODE,
} from '../rules/stages.js';
import { isUsers } from './owner.js';

const LONGEST_NAME = 200;
const MARKER = /\b(?:stage|phase)[=:] ?["']?([a-z][\w-]*)|\bduring (?:Op\.([A-Z_]+)|(startup):)/;

/**
 * The innermost specific phase in some frames, outermost first. Everyday names such as `score` and `cleanup` count
 * only in a training or inference program: say `isTraining` when the logs show one and the frames may not.
 */
export function stageOfFrames(frames: readonly Frame[], isTraining = false): Stage | null {
  const trustsLoose = isTraining || frames.some(({ file, name }) => TRAINING_CODE.test(`${file} ${name}`));
  let stage: Stage | null = null;
  for (const frame of frames) {
    const row = rowFor(frame, trustsLoose);
    if (row?.stage === 'loop') stage = null;
    else if (row?.stage && (stage === null || beginsInside(stage, row.stage, row.loose))) stage = row.stage;
  }
  // `__getitem__` is a dataset's only where nothing else claims the call.
  const indexesData = trustsLoose && frames.some((frame) => frame.name === '__getitem__' && isUsers(frame));
  return stage ?? (indexesData ? 'data' : null);
}

/** Everyday names are too weak to end a phase, except a rollout, which holds many. */
function beginsInside(outer: Stage, inner: Stage, loose = false): boolean {
  return INNER_STAGES[outer].includes(inner) && (!loose || outer === 'decode');
}

function rowFor({ file, name }: Frame, trustsLoose: boolean): StageRow | undefined {
  const table = STAGE_TABLES.find((each) => each.file.test(file));
  const words = wordsOf(name);
  const fits = (row: StageRow): boolean => {
    if (row.loose && !trustsLoose) return false;
    return (row.file?.test(file) ?? true) && (row.name?.test(words) ?? true);
  };
  return table?.rows.find(fits) ?? (table?.only ? undefined : GENERAL_NAMING.find(fits));
}

function wordsOf(name: string): string {
  return name
    .slice(-LONGEST_NAME)
    .replace(/^.*(?:\.|::)(?=\w)/, '')
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, '$1$3 $2$4')
    .replace(/[^A-Za-z\d]+/g, ' ')
    .trim()
    .toLowerCase();
}

/** The phase that a marker or an activity line announces; null when it ends one, or names several. */
export function stageOfText(text: string): Stage | null {
  const marker = MARKER.exec(text)?.slice(1).find(Boolean)?.toLowerCase();
  if (marker !== undefined) return stageOfMarker(marker);
  const [only, ...others] = ACTIVITIES.filter(([, pattern]) => pattern.test(text));
  return only && others.length === 0 ? only[0] : null;
}

function stageOfMarker(marker: string): Stage | null {
  if (/[_-](?:end|done|skip|finished|complete)$/.test(marker)) return null;
  const name = marker.replace(/[_-](?:start|begin)$/, '');
  if (Object.hasOwn(STAGE_LAYERS, name)) return name as Stage;
  if (Object.hasOwn(STAGE_MARKERS, name)) return STAGE_MARKERS[name] ?? null;
  return stageOfFrames([{ file: '', line: null, name }], true);
}
