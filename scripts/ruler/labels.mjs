import fs from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters as plain } from 'node:util';

const failed = (checks) => Object.keys(checks).filter((mistake) => !checks[mistake]);

/** How a report's cause differs from a case's label. The rules are in docs/accuracy.md. */
export function causeMistakesIn({ cause }, expected, folder) {
  const category = cause?.category ?? 'none';
  return failed({
    [`category is ${category}`]: expected.category.includes(category),
    [`cites ${cause?.evidence[0]?.text}`]:
      ['none', 'unknown'].includes(category) || citesCause(cause, expected, folder),
  });
}

/** The same, for every field that the label has. */
export function mistakesIn(report, expected, folder) {
  const { cause } = report;
  const details = failed({
    [`outcome is ${report.outcome}`]: acceptsOutcome(expected, report.outcome, folder),
    [`rank is ${cause?.rank}`]: expected.allRanks ? cause?.rank === null : matches(expected.rank, cause?.rank),
    [`stage is ${cause?.stage}`]: matches(expected.stage, cause?.stage),
    'a group has the wrong size': (expected.groups ?? []).every((group) => sizeOf(report, group) === group.count),
  });
  return [...causeMistakesIn(report, expected, folder), ...details];
}

const matches = (label, value) => label === undefined || label === null || label === value;

function acceptsOutcome({ outcome, category }, found, folder) {
  if (outcome === 'hung' || category.includes('hang')) return found === 'hung' || found === 'failed';
  const hasRecords = fs.readdirSync(folder).some((name) => /^(sacct|seff|metadata)\./.test(name));
  return found === outcome || (outcome === 'succeeded' && found === 'unknown' && !hasRecords);
}

function sizeOf({ groups }, { category, or = [] }) {
  return groups.reduce((size, group) => size + ([category, ...or].includes(group.category) ? group.count : 0), 0);
}

function citesCause({ evidence }, expected, folder) {
  const needles = (expected.evidence?.contains ?? []).map(plain);
  const isRight = ({ file, line, text }) =>
    needles.some(
      (needle) => text.includes(needle) && (file.endsWith('.json') || lineOf(folder, file, line).includes(needle)),
    );
  const [first] = evidence;
  const leadsWithDecoy = first && !isRight(first) && expected.notCause?.some((decoy) => first.text.includes(decoy));
  return !leadsWithDecoy && (needles.length === 0 || evidence.slice(0, 3).some(isRight));
}

function lineOf(folder, file, line) {
  return line === null ? '' : plain(fs.readFileSync(path.resolve(folder, file), 'utf8').split('\n')[line - 1] ?? '');
}
