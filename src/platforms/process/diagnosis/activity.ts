import { isUsers } from '../../../diagnosis/owner.js';
import type { Frame } from '../../../model/event.js';
import { FOUNDATIONS, GENERAL_LIBRARIES, LIBRARY_LAYERS } from '../../../rules/stages.js';
import { type Activity, NATIVE_RUNTIME, STANDARD_MODULE, TASKS, WAITS } from '../../../rules/waits.js';
import type { StackFrame } from '../process.js';

const PYTHON_SOURCE = /\.py$|^</;
/** These hand the wait on from a caller that says more: a data loader, a collective, a download. */
const PLUMBING: readonly Activity[] = ['queue', 'thread', 'child', 'lock', 'network', 'file'];

export function shows(frames: readonly Frame[], pattern: RegExp): boolean {
  return frames.some(({ file, name }) => pattern.test(`${file} ${name}`));
}

export function isPython({ file }: Frame): boolean {
  return PYTHON_SOURCE.test(file);
}

/** py-spy shortens paths by default, which hides whose file it is. This puts a library's back under its root. */
export function withLibraryRoot(frame: StackFrame): StackFrame {
  if (frame.file.startsWith('/') || !isPython(frame)) return frame;
  if (STANDARD_MODULE.test(frame.file)) return { ...frame, file: `/lib/python3/${frame.file}` };
  const file = `/site-packages/${frame.file}`;
  const libraries = [GENERAL_LIBRARIES, FOUNDATIONS, ...LIBRARY_LAYERS.map(([, pattern]) => pattern)];
  return libraries.some((pattern) => pattern.test(file)) ? { ...frame, file } : frame;
}

/** The frame to open: the innermost of the user's own, else the innermost outside the language's runtime. */
export function frameToOpen(frames: readonly StackFrame[]): StackFrame | undefined {
  const source = frames.some(isPython) ? frames.filter(isPython) : frames.filter((f) => !shows([f], NATIVE_RUNTIME));
  const own = source.filter((frame) => frame.line !== null && isUsers(frame));
  return own.at(-1) ?? source.findLast(({ file }) => !GENERAL_LIBRARIES.test(file)) ?? source.at(-1) ?? frames.at(-1);
}

export function activityOf(frames: readonly StackFrame[]): Activity {
  const own = frameToOpen(frames);
  const inner = own && isUsers(own) && own.line !== null ? frames.slice(frames.indexOf(own) + 1) : frames;
  const wait = WAITS.find(([, pattern]) => shows(innerEnd(inner), pattern))?.[0];
  const task = TASKS.find(([, pattern]) => shows(frames, pattern))?.[0];
  if (task && (wait === undefined || wait === 'backward' || wait === 'gpu' || PLUMBING.includes(wait))) return task;
  return wait ?? 'code';
}

/** The frames after the last that calls back into a model, such as a recomputed `forward` under `backward`. */
function innerEnd(frames: readonly StackFrame[]): readonly StackFrame[] {
  return frames.slice(frames.findLastIndex(({ name }) => name === 'forward' || name === '_call_impl') + 1);
}
