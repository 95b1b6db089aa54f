// What kind of fault a message is when no rule knows it.
import type { Frame } from '../model/event.js';
import { CODING_SLIP, ruleOfRaiser, ruleOfType } from '../rules/exceptions.js';
import type { Rulebook, RuleMatch } from '../rules/rulebook.js';
import { inEnglish } from './errno.js';

const LONG_PATH = /\/[^\s'":]{30,}/g;
/** `AccessDeniedException`, `kOutOfMemory`, `CUDA_ERROR_OUT_OF_MEMORY`, `std::bad_alloc`. */
const CODE_NAME = /\b(?:[A-Z]\w*[a-z](?:Error|Exception)|[A-Z]*(?:_[A-Z]+)+_?|cudaError\w+)\b|(?<=std::)\w+/g;
const WORD_BREAK = /_|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g;

/** By its error number, its words, the words that its codes spell, and then its exception's type. */
export function kindByWords(message: string, rulebook: Rulebook): RuleMatch | undefined {
  if (CODING_SLIP.test(message)) return undefined;
  const english = inEnglish(message);
  // A long path may hold two words of a phrase too far apart.
  const shortened = message.replace(LONG_PATH, '/path');
  const spelled = shortened.replace(CODE_NAME, (name) => name.replace(WORD_BREAK, ' '));
  let match = english === undefined ? undefined : rulebook.recognise(english);
  for (const text of new Set([message, shortened, spelled])) match ??= rulebook.classify(text);
  return match ?? rulebook.guess(ruleOfType(message));
}

/** By the library that raised it. `frames` are outermost first. */
export function kindByRaiser(message: string, frames: readonly Frame[], rulebook: Rulebook): RuleMatch | undefined {
  return rulebook.guess(ruleOfRaiser(message, frames));
}

/** Python reports a program that is not on PATH as a missing file. Only the frame that raised it tells them apart. */
export function asMissingProgram(match: RuleMatch, frames: readonly Frame[], rulebook: Rulebook): RuleMatch {
  const { path = '/' } = match.captures;
  const isProgram =
    frames.at(-1)?.name === '_execute_child' && match.rule.id === 'files/not-found' && !path.includes('/');
  const program = isProgram ? rulebook.guess('shell/command-not-found') : undefined;
  return program ? { ...match, rule: program.rule, captures: { name: path } } : match;
}
