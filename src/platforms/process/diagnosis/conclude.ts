import type { Analysis } from '../../../diagnosis/analysis.js';
import { ownerOf } from '../../../diagnosis/owner.js';
import { stageOfFrames } from '../../../diagnosis/stage.js';
import { uniqueBy } from '../../../model/collections.js';
import { sortedSet } from '../../../model/format.js';
import type { Cause, Clue } from '../../../model/report.js';
import type { Category, Confidence } from '../../../model/vocabulary.js';
import { type Fault, type Reading, reading } from './reading.js';

const MOST_CITATIONS = 5;
/** What logs and schedulers say of a hang or a crash when they cannot see inside it. */
const OUTWARD_SIGNS: readonly Category[] = ['hang', 'communication', 'time-limit', 'cancelled', 'killed', 'unknown'];
const STRENGTH: readonly Confidence[] = ['possible', 'likely', 'confirmed'];

/** One reading from several kinds of evidence. The surest leads, and two that name the same ranks confirm each other. */
export function combineReadings(readings: readonly Reading[]): Reading {
  const weight = ({ fault, outcome }: Reading): number => {
    if (!fault) return outcome === 'unknown' ? 0 : 1;
    return 2 + STRENGTH.indexOf(fault.confidence) + (outcome === 'failed' ? 4 : 0) + (fault.ranks.length > 0 ? 0.5 : 0);
  };
  const [lead, ...rest] = readings.toSorted((a, b) => weight(b) - weight(a)) as [Reading, ...Reading[]];
  const { fault } = lead;
  const second = rest.find((each) => each.fault?.ranks.some((rank) => fault?.ranks.includes(rank)))?.fault;
  return {
    ...lead,
    fault: fault && second ? confirm(fault, second) : fault,
    facts: readings.flatMap(({ facts }) => facts),
    missing: [...lead.missing, ...rest.flatMap(({ missing, fault: own }) => (own || !fault ? missing : []))],
  };
}

function confirm(fault: Fault, { event }: Fault): Fault {
  const related = [...fault.event.related.slice(0, 1), event.citation, ...fault.event.related.slice(1)];
  return { ...fault, confidence: 'confirmed', event: { ...fault.event, related } };
}

/** Saved stacks and dumps show a moment. A run that went on to finish was only slow then. */
export function outlived(found: Reading): Reading {
  if (found.outcome !== 'hung' || !found.fault) return found;
  const value = `${found.fault.event.summary}. The run went on from there, and finished.`;
  return reading({ outcome: 'unknown', facts: [{ label: 'Earlier', value }] });
}

/** Lays a reading over what the logs say. A fault in the logs that explains the hang or the crash stays the first. */
export function sharpen(analysis: Analysis, found: Reading): Analysis {
  const { report } = analysis;
  const { fault } = found;
  const logged = analysis.fault === fault?.event ? null : report.cause;
  const merged = {
    ...report,
    facts: [...found.facts, ...report.facts],
    hypotheses: [...found.hypotheses, ...report.hypotheses],
    missing: [...found.missing, ...report.missing],
  };
  if (!fault) return { ...analysis, report: { ...merged, next: report.cause ? report.next : found.next } };
  if (logged && logged.category !== fault.event.category && !OUTWARD_SIGNS.includes(logged.category)) {
    return { ...analysis, report: { ...merged, fallout: withClue(report.fallout, fault) } };
  }
  const cause = causeOf(fault, logged);
  const isOwn = ({ evidence }: Clue): boolean => evidence !== null && cause.evidence.includes(evidence);
  return {
    ...analysis,
    fault: fault.event,
    report: {
      ...merged,
      outcome: report.outcome === 'failed' ? 'failed' : found.outcome,
      cause,
      otherFaults: report.otherFaults.filter((clue) => !isOwn(clue)),
      fallout: [...found.fallout, ...report.fallout.filter((clue) => !isOwn(clue))],
      // The logs' guesses and requests were about a cause that they could not see.
      hypotheses: found.hypotheses,
      next: found.next,
    },
  };
}

function withClue(clues: readonly Clue[], { event, ranks }: Fault): Clue[] {
  const own = { summary: event.summary, count: 1, ranks, evidence: event.citation };
  return [own, ...clues.filter(({ evidence }) => evidence !== event.citation)];
}

function causeOf({ event, confidence, frame, ...fault }: Fault, logged: Cause | null): Cause {
  const isSameKind = logged?.category === event.category;
  const ranks = sortedSet(fault.ranks.length === 0 && isSameKind ? logged.ranks : fault.ranks);
  const agrees = isSameKind && logged.ranks.every((rank) => ranks.includes(rank));
  const stage = stageOfFrames(event.frames, ranks.length > 0) ?? (agrees ? logged.stage : null);
  const owner = event.frames.length > 0 ? ownerOf(event.frames, event.category, stage) : null;
  const fromLogs = logged?.evidence.slice(0, 1) ?? [];
  const evidence = [event.citation, ...event.related.slice(0, 1), ...fromLogs, ...event.related.slice(1)];
  return {
    category: event.category,
    confidence: agrees && confidence === 'likely' ? 'confirmed' : confidence,
    summary: event.summary,
    rank: ranks.length === 1 ? (ranks[0] as number) : null,
    ranks,
    stage,
    evidence: uniqueBy(evidence, ({ file, line, text }) => `${file} ${line} ${text}`).slice(0, MOST_CITATIONS),
    rule: null,
    signature: event.signature,
    host: event.host ?? (agrees ? logged.host : null),
    unit: logged?.unit ?? null,
    owner: frame
      ? { layer: owner?.layer ?? layerOfNative(frame, event.category), frame }
      : (owner ?? (agrees ? logged.owner : null)),
  };
}

function layerOfNative(frame: string, category: Category): NonNullable<Cause['owner']>['layer'] {
  if (/nccl|gloo|c10d|mpi|uc[pxt]|fabric|ibverbs/i.test(frame)) return 'distributed-runtime';
  if (/libcu|cudnn|cublas|libtorch|blas|mkl|dnnl|triton|flash_attn|\bat::/.test(frame)) return 'kernel';
  return category === 'hang' ? 'distributed-runtime' : 'user-code';
}
