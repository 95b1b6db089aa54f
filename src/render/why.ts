import type { Why } from '../model/report.js';
import { CATEGORY_LABELS } from '../model/vocabulary.js';
import { locate } from './phrases.js';

/** `92%, out of GPU memory (score 10.2)`. */
export function describeCandidate({ category, probability, score }: Why): string {
  return `${Math.round(probability * 100)}%, ${category ? CATEGORY_LABELS[category] : 'no fault'} (score ${score})`;
}

/** One line for each signal and link. */
export function describeReasons({ signals, links }: Why): string[] {
  return [
    ...links.map(({ name, says, to }) => `→ ${locate(to)}, ${name}: ${says}`),
    ...signals.map(({ name, says, weight }) => `${weight > 0 ? '+' : ''}${weight} ${name}: ${says}`),
  ];
}
