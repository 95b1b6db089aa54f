import type { Rule } from '../model/rule.js';
import { PLATFORMS } from '../platforms/registry.js';
import { bioRules } from './families/bio/index.js';
import { exitRules } from './families/exits.js';
import { gpuRules } from './families/gpu/index.js';
import { hpcRules } from './families/hpc/index.js';
import { landmarkRules } from './families/landmarks.js';
import { mlRules } from './families/ml/index.js';
import { systemRules } from './families/system/index.js';
import { workflowRules } from './families/workflow/index.js';

export const BUILT_IN_RULES: readonly Rule[] = [
  ...systemRules,
  ...exitRules,
  ...landmarkRules,
  ...hpcRules,
  ...gpuRules,
  ...mlRules,
  ...bioRules,
  ...workflowRules,
  ...PLATFORMS.flatMap(({ rules = [] }) => rules),
];
