import { endsItem, type Item, loopIn } from '../engine/loops.js';
import { lineIn } from '../engine/work.js';
import { uniqueBy } from '../model/collections.js';
import type { Observation } from '../model/event.js';
import { plural } from '../model/format.js';
import type { Clue } from '../model/report.js';
import { FINISHED_ITEM } from '../model/vocabulary.js';
import type { Rulebook } from '../rules/rulebook.js';
import { analyseRun, type DecidedRun } from './analyse-run.js';
import type { Analysis } from './analysis.js';
import { combineParts, groupParts, type Part } from './groups.js';

/** A script that worked through samples gets what an array gets: counts, and its failures grouped by cause. */
export function withLoop({ analysis, scene, decision }: DecidedRun, rulebook: Rulebook): Analysis {
  const log = scene.logs.length <= 2 ? scene.logs.find(loopIn) : undefined;
  const items = log && loopIn(log);
  if (!log || !items?.every(({ heading }) => heading.isOneOfAll)) return analysis;
  const { report } = analysis;
  const analyseItem = ({ name, heading, log: own }: Item): Part => {
    const unit = { subject: report.subject, logs: [own] };
    const item = own.events.some(endsItem) ? analyseRun(unit, rulebook).analysis : undefined;
    if (!item?.report.cause) return { id: name, status: FINISHED_ITEM };
    const { evidence } = item.report.cause;
    item.report.cause.evidence = uniqueBy([...evidence.slice(0, 1), heading.citation, ...evidence], ({ line }) => line);
    return { id: name, status: 'failed', analysis: item };
  };
  const parts = items.map(analyseItem);
  const last = parts.at(-1) as Part;
  const isOwn = ({ analysis: item }: Part): boolean => item?.fault?.signature === last.analysis?.fault?.signature;
  // What follows the loop cannot be told from its last item, unless it is what a failed item would bring about.
  const isSequel = decision.effects.some(({ event }) => event.citation === last.analysis?.fault?.citation);
  if (isSequel && !parts.slice(0, -1).some(isOwn)) Object.assign(last, { status: FINISHED_ITEM, analysis: undefined });
  const failed = parts.filter((part) => part.analysis);
  // Items do not depend on one another, as the stages of a pipeline do.
  const signatures = new Set(decision.effects.map(({ event }) => event.signature));
  const [first, ...later] = failed.map((part) => part.analysis?.fault);
  const isFallout = (event?: Observation): boolean =>
    event?.category !== first?.category && event?.category === 'missing-file' && signatures.has(event.signature);
  if (!first || later.some(isFallout)) return analysis;
  const { fault } = decision;
  const isBefore = fault?.log === log && lineIn(log, fault.event) < lineIn(log, (items[0] as Item).heading);
  if (fault && (isBefore || fault.event.force === 'verdict' || fault.event.witness === 'scheduler')) {
    const value = `${plural(failed.length, 'item')} of ${parts.length} failed, first ${failed[0]?.id}`;
    return { ...analysis, report: { ...report, facts: [{ label: 'Loop', value }, ...report.facts] } };
  }
  const outcome = scene.recorded === 'running' ? 'running' : 'failed';
  const whole = combineParts(report.subject, outcome, { noun: 'item', parts, grouped: groupParts(parts) });
  const isOutside = ({ evidence }: Clue): boolean => (evidence?.line ?? 0) < (items[0]?.heading.citation.line ?? 0);
  const ruledOut = [...whole.report.ruledOut, ...report.ruledOut.filter(isOutside)];
  return { ...whole, pace: analysis.pace, report: { ...whole.report, ruledOut, missing: report.missing } };
}
