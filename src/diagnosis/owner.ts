import type { Frame } from '../model/event.js';
import type { Owner } from '../model/report.js';
import type { Category, Layer, Stage } from '../model/vocabulary.js';
import { PACKAGED_CLASS } from '../rules/packaged-classes.js';
import {
  CATEGORY_LAYERS,
  FOUNDATIONS,
  GENERAL_LIBRARIES,
  LIBRARY_LAYERS,
  STAGE_LAYERS,
  TRANSPORT,
} from '../rules/stages.js';

const NATIVE_SOURCE = /\.(?:[fF](?:\d\d|or|pp)?|c(?:c|pp|xx)?)$/;
/** A routine that only reports an error and stops. */
const REPORTS_ERRORS = /(?:^|_)(?:die|abort|fatal|err(?:or|ore)?|endrun|stop|check|assert|bug|crash)(?:_|$)/i;
const SAVED_STATE = /checkpoint|ckpt|weights|state_dict|pretrained|safetensors|serialization|restore|resume/i;
const INSTALLED = /[\\/](?:site|dist)-packages[\\/]/;

/** The layer in which a fix belongs, and the frame to open. `layer` is a rule's own claim. */
export function ownerOf(
  frames: readonly Frame[],
  category: Category,
  stage: Stage | null,
  layer?: Layer,
): Owner | null {
  const candidates = frames.filter((frame) => !isGeneral(frame));
  const decisive = candidates.findLast(({ file }) => !FOUNDATIONS.test(file));
  // What an unknown library objects to was, as a rule, passed to it by the user's code.
  const fallback = candidates.some(isUsers) ? 'user-code' : undefined;
  const owner = layer ?? CATEGORY_LAYERS[category] ?? inferLayer(frames, decisive, category, stage) ?? fallback;
  if (!owner) return null;
  const isWorthOpening = (frame: Frame): boolean =>
    isUsers(frame) || (libraryLayer(frame) === owner && !FOUNDATIONS.test(frame.file));
  const frame =
    (owner === 'user-code' ? candidates.findLast(isUsers) : candidates.findLast(isWorthOpening)) ?? decisive;
  if (!frame) return { layer: owner, frame: null };
  const caller = candidates.findLast((each) => isUsers(each) && !reportsErrors(each));
  const shown = caller && (INSTALLED.test(frame.file) || reportsErrors(frame)) ? caller : frame;
  return {
    layer: owner,
    frame: describeFrame(shown),
    ...(shown.source !== undefined && { source: shown.source }),
    ...(shown !== frame && { raisedIn: describeFrame(frame) }),
  };
}

function isGeneral({ file, name }: Frame): boolean {
  return TRANSPORT.test(file) || GENERAL_LIBRARIES.test(file) || PACKAGED_CLASS.test(name);
}

function reportsErrors({ file, name }: Frame): boolean {
  return NATIVE_SOURCE.test(file) && REPORTS_ERRORS.test(name);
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
  const isLibrary = isGeneral(frame) || INSTALLED.test(file) || FOUNDATIONS.test(file);
  return !isLibrary && libraryLayer(frame) === undefined;
}

/** `train.py:63 in score`; a library's file keeps its path within the package. */
export function describeFrame({ file, line, name }: Frame): string {
  const [, inPackage] = file.split(INSTALLED);
  const place =
    inPackage ??
    file
      .split('/')
      .slice(file.endsWith('/__init__.py') ? -2 : -1)
      .join('/');
  return `${place}${line === null ? '' : `:${line}`}${name && ` in ${name}`}`;
}
