import type { Rule } from '../../../model/rule.js';
import { batchRules } from './batch.js';
import { imageRules } from './images.js';
import { storageRules } from './storage.js';
import { wdlRules } from './wdl.js';
import { wrapperRules } from './wrappers.js';

export const cromwellRules: Rule[] = [...wrapperRules, ...wdlRules, ...batchRules, ...imageRules, ...storageRules];
