import { describe, expect, test } from 'vitest';
import { word } from '../../src/model/rule.js';
import { isValidCue } from '../../src/rules/cues.js';
import { BUILT_IN_RULES } from '../../src/rules/index.js';
import { Rulebook } from '../../src/rules/rulebook.js';

const rulebook = new Rulebook(BUILT_IN_RULES);

const matchOf = ({ role }, line) =>
  role === 'landmark' ? { rule: rulebook.landmark(line.trimStart()), captures: {} } : rulebook.match(line);

function wordings(rule) {
  const { action, expect: expected, command } = rule.advice ?? {};
  return [rule.summary, action, expected, command, rule.fetch?.what, rule.fetch?.command].filter(Boolean);
}

test('ids are unique and read family/name', () => {
  const ids = BUILT_IN_RULES.map((rule) => rule.id);
  expect(ids.filter((id, index) => ids.indexOf(id) !== index || !/^[a-z0-9-]+\/[a-z0-9-]+$/.test(id))).toEqual([]);
});

describe.each(BUILT_IN_RULES.map((rule) => [rule.id, rule]))('%s', (id, rule) => {
  test('its examples resolve to it and read well, and its near misses do not', () => {
    expect(rule.cues.filter((cue) => !isValidCue(cue))).toEqual([]);
    expect(rule.matches.length).toBeGreaterThan(0);
    expect(rule.pattern.flags).not.toMatch(/[gy]/);
    for (const line of rule.matches) {
      const match = matchOf(rule, line);
      expect(match?.rule.id, line).toBe(id);
      for (const wording of wordings(rule)) {
        expect(word(wording, match.captures) ?? '', line).not.toMatch(
          /undefined(?! (symbol|reference|variable))|NaN[BKMG%]/,
        );
      }
    }
    for (const line of rule.rejects ?? []) expect(matchOf(rule, line)?.rule?.id, line).not.toBe(id);
  });
});
