import type { LogDigest } from '../../model/event.js';
import type { Rule } from '../../model/rule.js';
import type { Platform } from '../platform.js';
import type { Manager } from './manager.js';

interface Description {
  name: string;
  rules: readonly Rule[];
  /** The name of a file or folder that the manager keeps at the top of a project. */
  marker: RegExp;
  taskOf: Manager['taskOf'];
  load(): Promise<Omit<Manager, 'taskOf'>>;
}

/** A workflow manager as a platform. A log holds its output if one of its rules matched there. */
export function workflowPlatform({ name, rules, marker, taskOf, load }: Description): Platform {
  const isMarked = ({ events }: LogDigest): boolean => events.some(({ rule }) => rule?.startsWith(`${name}/`));
  return {
    name,
    rules,
    claimsFolder: ({ names }) => names.some((each) => marker.test(each)),
    isInside: ({ report: { subject }, logs, rows = [], submission }) =>
      !['workflow', 'submission'].includes(subject.kind) &&
      rows.length <= 1 &&
      (logs.some(isMarked) || (submission !== undefined && taskOf(submission) !== undefined)),
    async load() {
      const [{ investigatorOf }, manager] = await Promise.all([import('./investigator.js'), load()]);
      return investigatorOf({ ...manager, taskOf }, isMarked);
    },
  };
}
