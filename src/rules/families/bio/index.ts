import type { Rule } from '../../../model/rule.js';
import { alignerRules } from './aligners.js';
import { argumentRules } from './arguments.js';
import { expressionRules } from './expression.js';
import { gatkRules } from './gatk.js';
import { geneticsRules } from './genetics.js';
import { htsjdkRules } from './htsjdk.js';
import { htslibRules } from './htslib.js';
import { indexingRules } from './indexing.js';
import { readRules } from './reads.js';
import { starRules } from './star.js';
import { structureRules } from './structures.js';

export const bioRules: Rule[] = [
  ...alignerRules,
  ...argumentRules,
  ...expressionRules,
  ...gatkRules,
  ...geneticsRules,
  ...htsjdkRules,
  ...htslibRules,
  ...indexingRules,
  ...readRules,
  ...starRules,
  ...structureRules,
];
