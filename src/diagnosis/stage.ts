import type { Frame } from '../model/event.js';
import type { Owner } from '../model/report.js';
import type { Category, Layer, Stage } from '../model/vocabulary.js';
import {
  ACTIVITIES,
  CATEGORY_LAYERS,
  FOUNDATIONS,
  GENERAL_LIBRARIES,
  GENERAL_NAMING,
  INNER_STAGES,
  LIBRARY_LAYERS,
  STAGE_LAYERS,
  STAGE_MARKERS,
  STAGE_TABLES,
  type StageRow,
  TRAINING_CODE,
  TRANSPORT,
} from '../rules/stages.js';

const LONGEST_NAME = 200;
const MARKER = /\b(?:stage|phase)[=:] ?["']?([a-z][\w-]*)|\bduring (?:Op\.([A-Z_]+)|(startup):)/;
const INSTALLED = /\/(?:site|dist)-packages\//;
const SAVED_STATE = /checkpoint|ckpt|weights|state_dict|pretrained|safetensors|serialization|restore|resume/i;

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

/** The layer in which a fix belongs, and the frame to open. `layer` is a rule's own claim. */
export function ownerOf(
  frames: readonly Frame[],
  category: Category,
  stage: Stage | null,
  layer?: Layer,
): Owner | null {
  const candidates = frames.filter(({ file }) => !TRANSPORT.test(file) && !GENERAL_LIBRARIES.test(file));
  const decisive = candidates.findLast(({ file }) => !FOUNDATIONS.test(file));
  const owner = layer ?? CATEGORY_LAYERS[category] ?? inferLayer(frames, decisive, category, stage);
  if (!owner) return null;
  const isWorthOpening = (frame: Frame): boolean =>
    isUsers(frame) || (libraryLayer(frame) === owner && !FOUNDATIONS.test(frame.file));
  const frame =
    (owner === 'user-code' ? candidates.findLast(isUsers) : candidates.findLast(isWorthOpening)) ?? decisive;
  return { layer: owner, frame: frame ? describeFrame(frame) : null };
}

function inferLayer(
  frames: readonly Frame[],
  decisive: Frame | undefined,
  category: Category,
  stage: Stage | null,
): Layer | undefined {
  const loadsState = stage === 'config-load' && frames.some(({ file, name }) => SAVED_STATE.test(`${file} ${name}`));
  const ofStage = loadsState ? 'checkpoint' : stage ? STAGE_LAYERS[stage] : undefined;
  if (category === 'input-data' || category === 'missing-file') {
    if (stage === 'config-load' || stage === 'save') return ofStage;
    return category === 'input-data' || stage === 'data' ? 'data' : decisive && 'config';
  }
  if (category === 'gpu-oom' || loadsState || !decisive) return ofStage;
  if (isUsers(decisive)) return 'user-code';
  const ofLibrary = libraryLayer(decisive);
  // A model's code serves every phase, so the phase says whose call it was.
  return ofLibrary === 'training-engine' && stage !== 'reward' ? (ofStage ?? ofLibrary) : (ofLibrary ?? ofStage);
}

function libraryLayer({ file }: Frame): Layer | undefined {
  return LIBRARY_LAYERS.find(([, pattern]) => pattern.test(file))?.[0];
}

/** Not part of Python, of an installed package or of a framework's checkout. */
export function isUsers(frame: Frame): boolean {
  const { file } = frame;
  const isLibrary = [INSTALLED, GENERAL_LIBRARIES, FOUNDATIONS, TRANSPORT].some((pattern) => pattern.test(file));
  return !isLibrary && libraryLayer(frame) === undefined;
}

/** `train.py:63 in score`; a library's file keeps its path within the package. */
export function describeFrame({ file, line, name }: Frame): string {
  const [, inPackage] = file.split(INSTALLED);
  const place = inPackage ?? file.slice(file.lastIndexOf('/') + 1);
  return `${place}${line === null ? '' : `:${line}`} in ${name}`;
}
