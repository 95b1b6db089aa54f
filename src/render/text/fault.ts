// What failed: the first fault, or each group of failures.
import { sum } from '../../model/collections.js';
import { plural } from '../../model/format.js';
import type { Cause, Citation, Group, NextStep } from '../../model/report.js';
import { SITE_ADVICE } from '../../model/site.js';
import * as phrases from '../phrases.js';
import { hasMany, unquotedLastWords } from '../selection.js';
import type { Layout } from './layout.js';
import type { Sheet } from './sheet.js';

export function faultLines(sheet: Sheet): string[] {
  const { report, layout } = sheet;
  const { subject, groups } = report;
  const isMany = hasMany(report);
  return [
    ...(isMany ? layout.row(phrases.membersTitle(subject), phrases.describeStatuses(subject)) : []),
    ...(isMany && groups.length > 0 ? allGroups(sheet) : firstFault(sheet)),
    ...lastWords(sheet),
  ];
}

export function nextStepLines(next: NextStep | null, layout: Layout, verbose = false): string[] {
  if (!next) return [];
  return [
    ...layout.row('Next', next.action),
    ...layout.command(next.command),
    ...layout.rows(phrases.termsOf(verbose || next.costly ? next : { ...next, cost: '' })),
  ];
}

function firstFault(sheet: Sheet): string[] {
  const { report, layout } = sheet;
  const { cause } = report;
  if (!cause) return [];
  // The headline and the quotation would make it three times over.
  const isQuoted = cause.guessed && cause.evidence[0]?.text.includes(cause.summary.replace(/…$/, ''));
  return [
    ...layout.row(phrases.causeTitle(report), isQuoted ? "In the program's own words:" : cause.summary),
    ...evidenceOf(cause, sheet),
  ];
}

function evidenceOf(cause: Cause, sheet: Sheet): string[] {
  const { layout, limits, isVerbose } = sheet;
  return [
    ...layout.quotes(sheet.take(cause.evidence, limits.quotes, 'quoted line')),
    ...layout.rows(phrases.whereabouts(cause, isVerbose)),
  ];
}

/** Only where they are all that there is to go by. */
function lastWords({ report, layout, limits, isVerbose }: Sheet): string[] {
  const isWanted = isVerbose || (report.cause?.category ?? 'unknown') === 'unknown';
  const words = isWanted ? unquotedLastWords(report).slice(-Math.max(1, limits.quotes)) : [];
  return words.length > 0
    ? [...layout.row('Last words', 'What it printed last, routine lines aside:', 'dim'), ...layout.quotes(words)]
    : [];
}

function allGroups(sheet: Sheet): string[] {
  const { report, layout, limits } = sheet;
  const shown = report.groups.slice(0, limits.groups).flatMap((group, index) => oneGroup(group, index, sheet));
  const rest = report.groups.slice(limits.groups);
  if (rest.length === 0) return shown;
  const members = plural(sum(rest.map((group) => group.count)), phrases.memberNoun(report.subject));
  return [...shown, ...layout.row('And', sheet.leftOut(`${members} in ${plural(rest.length, 'more group')}`))];
}

function oneGroup(group: Group, index: number, sheet: Sheet): string[] {
  const { layout, limits, report } = sheet;
  const { evidence, next } = group;
  const notes = [report.groups.length > 1 && group.confidence, group.safeToRetry && 'safe to retry'].filter(Boolean);
  const title = phrases.describeGroup(group, report.subject) + (notes.length > 0 ? ` (${notes.join(', ')})` : '');
  const members = phrases.describeMembers(group.members, limits.characters / 4);
  const heading = layout.row(`Group ${index + 1}`, [`${title}: ${members}`, group.summary]);
  const facts = group.facts.filter((fact) => !report.facts.some(({ value }) => value === fact.value));
  if (index === 0 && report.cause)
    return [...heading, ...evidenceOf({ ...report.cause, evidence }, sheet), ...sheet.facts(facts)];
  if (sheet.isVerbose)
    return ['', ...heading, ...layout.quotes(evidence), ...sheet.facts(facts), ...nextStepLines(next, layout, true)];
  const quoted = sheet.take(evidence, Number(index < limits.quoted), 'quoted line');
  const advice = sheet.take(next ? [next.action] : [], Number(index < limits.advised), "group's step", "groups' steps");
  return [
    ...heading,
    ...layout.quotes(quoted.map(shortened)),
    ...layout.row('  Then', advice),
    ...layout.rows(phrases.pairsOf(facts.filter(({ label }) => label === SITE_ADVICE))),
  ];
}

/** A bucket's path would take a line of its own: `…/shard-3/stderr` tells a later group's log well enough. */
function shortened(citation: Citation): Citation {
  const parts = citation.file.split('/');
  return parts.length > 3 ? { ...citation, file: `…/${parts.slice(-2).join('/')}` } : citation;
}
