import type { LogDigest } from '../../model/event.js';
import type { Rule } from '../../model/rule.js';
import type { Platform } from '../platform.js';
import type { LazyManager, Manager } from './manager.js';

interface Description {
  /** What its rules' ids start with. */
  name: string;
  rules: readonly Rule[];
  /** The name of a file or folder that the manager keeps at the top of a project, or in a task's folder. */
  marker: RegExp;
  taskOf: Manager['taskOf'];
  load(): Promise<LazyManager>;
}

/** A workflow manager as a platform. A log holds its output if one of its rules matched there. */
export function workflowPlatform({ name, rules, marker, taskOf, load }: Description): Platform {
  const isMarked = ({ events }: LogDigest): boolean => events.some(({ rule }) => rule?.startsWith(`${name}/`));
  return {
    rules,
    claimsFolder: ({ names }) => names.some((each) => marker.test(each)),
    isInside: ({ report: { subject }, logs, rows = [], submission }) =>
      !['workflow', 'submission'].includes(subject.kind) &&
      rows.length <= 1 &&
      (logs.some(isMarked) || (submission !== undefined && taskOf(submission) !== undefined)),
    async load() {
      const [{ WorkflowInvestigator }, manager] = await Promise.all([import('./gather/investigator.js'), load()]);
      return new WorkflowInvestigator({ ...manager, taskOf, isMarked });
    },
  };
}
