import type { Rule } from '../../../model/rule.js';
import { launchRules } from './launch.js';
import { rulingRules } from './rulings.js';
import { submissionRules } from './submission.js';
import { taskRules } from './tasks.js';

export const slurmRules: Rule[] = [...rulingRules, ...taskRules, ...launchRules, ...submissionRules].map((rule) => ({
  ...rule,
  witness: 'scheduler',
}));
