import type { Decision } from '../engine/decide.js';
import type { Why } from '../model/report.js';

const MOST_CANDIDATES = 8;

/** The best candidates, with the signals and links behind each. "No fault" is always shown, as the score to beat. */
export function explainDecision({ ranked }: Decision): Why[] {
  return ranked
    .filter(({ sighting }, index) => index < MOST_CANDIDATES || !sighting)
    .map(({ sighting, probability, score, because, chain }) => ({
      citation: sighting?.event.citation ?? null,
      category: sighting?.event.category ?? null,
      probability: Number(probability.toFixed(3)),
      score: Number(score.toFixed(2)),
      signals: because,
      links: chain.map(({ kind: { name, says }, effect }) => ({ name, says, to: effect.event.citation })),
    }));
}
