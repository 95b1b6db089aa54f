import type { Rule } from '../model/rule.js';
import { cromwellRules } from '../platforms/cromwell/rules/index.js';
import { slurmRules } from '../platforms/slurm/rules/index.js';
import { bioRules } from './families/bio/index.js';
import { exitRules } from './families/exits.js';
import { gpuRules } from './families/gpu/index.js';
import { hpcRules } from './families/hpc/index.js';
import { mlRules } from './families/ml/index.js';
import { systemRules } from './families/system/index.js';
import { workflowRules } from './families/workflow/index.js';

export const BUILT_IN_RULES: readonly Rule[] = [
  ...systemRules,
  ...exitRules,
  ...slurmRules,
  ...hpcRules,
  ...gpuRules,
  ...mlRules,
  ...bioRules,
  ...workflowRules,
  ...cromwellRules,
];
