import { FirstfaultError } from '../../../model/errors.js';

const STEP = /\[(\d+|\*)\]|\["([^"]*)"\]|\['([^']*)'\]|\.?([^.[\]]+)|\.(?=\[)/y;
const MOST_KEYS_LISTED = 25;

/** A key, an index, or `*`. */
export type Step = string | number;

export function parseFieldPath(path: string): Step[] {
  const steps: Step[] = [];
  for (STEP.lastIndex = 0; STEP.lastIndex < path.length; ) {
    const found = STEP.exec(path);
    if (!found) {
      throw new FirstfaultError(
        'usage',
        `field_path ${path} does not parse; write it as calls.Workflow.Task[0].stderr.`,
      );
    }
    const [, index, ...names] = found;
    const step = index === undefined || index === '*' ? (index ?? names.find(Boolean)) : Number(index);
    if (step !== undefined) steps.push(step);
  }
  return steps;
}

/** The value at a path. Cromwell's keys hold dots, so the longest run of steps that is a key wins. */
export function followPath(value: unknown, steps: readonly Step[], at = 'The metadata'): unknown {
  const [step, ...rest] = steps;
  if (step === undefined) return value;
  if (typeof value !== 'object' || value === null) {
    throw new FirstfaultError('usage', `${at} is a single value; end field_path there.`);
  }
  if (step === '*') return followEach(value, rest, at);
  if (Array.isArray(value)) {
    if (typeof step === 'number' && step < value.length) return followPath(value[step], rest, `${at}[${step}]`);
    throw new FirstfaultError(
      'usage',
      `${at} is a list of ${value.length}; follow it with an index from [0], or with [*].`,
    );
  }
  for (let length = steps.length; length > 0; length--) {
    const key = steps.slice(0, length).join('.');
    if (Object.hasOwn(value, key)) return followPath(Reflect.get(value, key), steps.slice(length), key);
  }
  const keys = Object.keys(value).slice(0, MOST_KEYS_LISTED);
  throw new FirstfaultError(
    'usage',
    `${at} has no ${steps.join('.')}; ${keys.length > 0 ? `it has ${keys.join(', ')}` : 'it is empty'}.`,
  );
}

/** A member that lacks the rest of the path is null, unless all do. */
function followEach(value: object, steps: readonly Step[], at: string): unknown {
  const failures: unknown[] = [];
  const entries = Object.entries(value).map(([key, member]) => {
    try {
      return [key, followPath(member, steps, Array.isArray(value) ? `${at}[${key}]` : key)] as const;
    } catch (error) {
      failures.push(error);
      return [key, null] as const;
    }
  });
  if (failures.length > 0 && failures.length === entries.length) throw failures[0];
  return Array.isArray(value) ? entries.map(([, member]) => member) : Object.fromEntries(entries);
}
