import type { Rule } from '../../../model/rule.js';
import { kubernetesRules } from './kubernetes.js';
import { runnerRules } from './runners.js';
import { sparkRules } from './spark.js';

export const workflowRules: Rule[] = [...kubernetesRules, ...runnerRules, ...sparkRules];
