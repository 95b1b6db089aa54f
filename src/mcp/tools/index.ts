import { FirstfaultError } from '../../model/errors.js';
import type { Tool } from '../tool.js';
import { diagnose, inspectProcess } from './diagnose.js';
import { diffRuns } from './diff-runs.js';
import { explainRule } from './explain-rule.js';
import { listJobs } from './list-jobs.js';
import { readLog } from './read-log.js';
import { TERRA_TOOLS } from './terra/index.js';
import { verifyFix } from './verify-fix.js';

const CORE_TOOLS: Tool[] = [diagnose, listJobs, readLog, inspectProcess, diffRuns, verifyFix, explainRule];
const ALL_TOOLS = [...CORE_TOOLS, ...TERRA_TOOLS];

const CHOICES = new Map<string, Tool[]>([
  ['core', CORE_TOOLS],
  ['terra', TERRA_TOOLS],
  ['all', ALL_TOOLS],
  ...ALL_TOOLS.map((tool): [string, Tool[]] => [tool.name, [tool]]),
]);

export function chooseTools(names: readonly string[]): Tool[] {
  const chosen = names.flatMap((name) => {
    const tools = CHOICES.get(name);
    if (tools) return tools;
    throw new FirstfaultError('usage', `--tools has no "${name}"; choose from ${[...CHOICES.keys()].join(', ')}.`);
  });
  return ALL_TOOLS.filter((tool) => chosen.includes(tool));
}
