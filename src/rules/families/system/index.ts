import type { Rule } from '../../../model/rule.js';
import { compilerRules } from './compilers.js';
import { containerRules } from './containers.js';
import { fileRules } from './files.js';
import { formatRules } from './formats.js';
import { harmlessRules } from './harmless.js';
import { httpRules } from './http.js';
import { jvmRules } from './jvm.js';
import { languageRules } from './languages.js';
import { limitRules } from './limits.js';
import { loaderRules } from './loader.js';
import { moduleRules } from './modules.js';
import { nativeRules } from './native.js';
import { networkRules } from './network.js';
import { packageRules } from './packages.js';
import { pickleRules } from './pickle.js';
import { pythonRules } from './python.js';
import { rRules } from './r.js';
import { shellRules } from './shell.js';
import { storageRules } from './storage.js';
import { inputWordingRules } from './wording-inputs.js';
import { machineWordingRules } from './wording-machines.js';
import { resourceWordingRules } from './wording-resources.js';
import { runWordingRules } from './wording-runs.js';

export const systemRules: Rule[] = [
  ...compilerRules,
  ...containerRules,
  ...fileRules,
  ...formatRules,
  ...harmlessRules,
  ...httpRules,
  ...jvmRules,
  ...languageRules,
  ...limitRules,
  ...loaderRules,
  ...moduleRules,
  ...nativeRules,
  ...networkRules,
  ...packageRules,
  ...pythonRules,
  ...pickleRules,
  ...rRules,
  ...shellRules,
  ...storageRules,
  ...inputWordingRules,
  ...resourceWordingRules,
  ...runWordingRules,
  ...machineWordingRules,
];
