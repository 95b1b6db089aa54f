import type { Rule } from '../../../model/rule.js';
import { launchRules } from './launch.js';
import { neighbourRules } from './neighbours.js';
import { rulingRules } from './rulings.js';
import { submissionRules } from './submission.js';
import { taskRules } from './tasks.js';

const ownRules = [...rulingRules, ...taskRules, ...launchRules, ...submissionRules].map(
  (rule): Rule => ({
    ...rule,
    witness: 'scheduler',
  }),
);

export const slurmRules = [...ownRules, ...neighbourRules];
