import { type Force, type Rule, word } from '../model/rule.js';
import type { Category } from '../model/vocabulary.js';

/** A rule as plain data, worded for its first example. */
export interface RuleDescription {
  id: string;
  role: Rule['role'];
  category: Category | null;
  force: Force | null;
  summary: string;
  /** What a match does not prove. */
  caveat: string | null;
  advice: string | null;
  /** The program that prints the message. */
  source: string;
  matches: string[];
  rejects: string[];
}

export function describeRule(rule: Rule): RuleDescription {
  const found = rule.pattern.exec(rule.matches[0] ?? '')?.groups ?? {};
  const start = rule.role === 'start' ? rule : undefined;
  const fetch = rule.role === 'follow' ? rule.fetch : undefined;
  const advice = start?.advice.action ?? fetch?.what;
  return {
    id: rule.id,
    role: rule.role,
    category: start?.category ?? null,
    force: start ? (start.force ?? 'error') : null,
    summary: word(rule.summary, found),
    caveat: start?.caveat ?? null,
    advice: advice === undefined ? null : word(advice, found),
    source: rule.source,
    matches: [...rule.matches],
    rejects: [...(rule.rejects ?? [])],
  };
}
