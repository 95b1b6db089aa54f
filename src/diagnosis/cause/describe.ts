import { isDefined, uniqueBy } from '../../model/collections.js';
import type { Frame, Observation } from '../../model/event.js';
import { clip } from '../../model/format.js';
import type { Cause, Citation } from '../../model/report.js';
import { word } from '../../model/rule.js';
import { SIGABRT } from '../../model/signals.js';
import type { Confidence, Outcome, Stage } from '../../model/vocabulary.js';
import type { Rulebook } from '../../rules/rulebook.js';
import { ownerOf, stageOfFrames, stageOfText } from '../stage.js';
import { signalOf } from './exits.js';
import { ADJACENT } from './explains.js';
import { distance, type Finding, isEnding, isKnown } from './finding.js';
import { type Culprits, findCulprits } from './hang.js';
import { exitOf, type Ranks } from './ranks.js';
import { isSignalAtFinish } from './recovery.js';
import type { FirstFault } from './root.js';

/** What the engine has worked out about a unit, before it chooses words. */
export interface Scene {
  findings: readonly Finding[];
  ranks: Ranks;
  rulebook: Rulebook;
  recorded?: Outcome;
  isTraining: boolean;
}

const MOST_CITATIONS = 4;
const LONGEST_SUMMARY = 200;

/** A rule's words where it knows the message; otherwise the message speaks for itself. */
export function summaryOf(event: Observation, rulebook: Rulebook): string {
  const rule = rulebook.get(event.rule);
  return (
    event.summary ??
    (rule && isKnown(event) ? word(rule.summary, event.captures) : clip(event.message, LONGEST_SUMMARY))
  );
}

/** The same fault on other ranks, in other logs, or in the scheduler's records. */
export function twinsOf({ event: fault, fate }: Finding, findings: readonly Finding[]): Finding[] {
  return findings.filter(({ event, fate: own }) => {
    if (event.role !== 'start' || (own !== fate && own !== 'live') || event.category !== fault.category) return false;
    return (
      event.signature === fault.signature ||
      event.force === 'verdict' ||
      (fault.force === 'verdict' && event.witness === 'scheduler') ||
      (isKnown(event) && event.rule === fault.rule && event.frames.length > 0)
    );
  });
}

export function describeCause(found: FirstFault, scene: Scene): Cause {
  const { findings, ranks, rulebook } = scene;
  const { event } = found.fault;
  const twins = twinsOf(found.fault, findings);
  const culprits = event.category === 'hang' && found.fault.log ? findCulprits(findings, ranks) : undefined;
  const exit = culprits ? undefined : exitOf(found.fault, findings, ranks);
  const suspects = culprits?.ranks ?? suspectsOf([found.fault, ...twins], found.effects, exit, ranks);
  const frames = culprits && suspects.length > 0 ? [] : framesOf(found, twins, scene);
  const stage = stageOf(found, frames, suspects, culprits, scene);
  const rule = rulebook.get(event.rule);
  return {
    category: event.category,
    confidence: confidenceOf(found, twins, culprits, scene),
    summary: [summaryOf(event, rulebook), culprits?.reason].filter(isDefined).join(' '),
    rank: blamedRank(event, suspects, twins, ranks),
    ranks: suspects,
    stage,
    evidence: evidenceOf(found, twins, { exit, culprits, neighbour: neighbourOf(found.fault, findings) }),
    rule: event.rule ?? null,
    signature: event.signature,
    host: (culprits ? undefined : (event.host ?? exit?.event.host)) ?? null,
    unit: [event, ...twins.map((twin) => twin.event)].find(({ unit }) => unit)?.unit ?? null,
    owner: ownerOf(frames, event.category, stage, rule?.role === 'start' ? rule.layer : undefined),
  };
}

function suspectsOf(own: Finding[], effects: Finding[], exit: Finding | undefined, ranks: Ranks): number[] {
  const [{ event }] = own as [Finding];
  const direct = ranks.ofFindings(own);
  if (direct.length > 0 || event.lasting) return direct;
  const [effect] = effects;
  const isSameProcess = effect !== undefined && effect.event.force !== 'verdict' && effect.fate === own[0]?.fate;
  const indirect = isSameProcess ? ranks.ofFindings([effect]) : [];
  // An untagged error that was printed more than once is several ranks'.
  return indirect.length > 0 || !exit || (event.count > 1 && event.frames.length > 0)
    ? indirect
    : ranks.ofFindings([exit]);
}

/** Null when all ranks fail alike. A launcher stops the rest at the first exit, so half of them is as good as all. */
function blamedRank(event: Observation, suspects: number[], twins: Finding[], ranks: Ranks): number | null {
  if (suspects.length <= 1) return suspects[0] ?? null;
  if (event.category === 'hang' || 2 * suspects.length >= ranks.all.length) return null;
  return ranks.ofEvent(event)[0] ?? twins.flatMap((twin) => ranks.ofEvent(twin.event))[0] ?? null;
}

/** A fault with no stack of its own borrows that of the same process's next error. */
function framesOf({ fault, effects }: FirstFault, twins: Finding[], { findings }: Scene): Frame[] {
  const { event } = fault;
  if (event.frames.length > 0 || event.lasting || event.force === 'verdict') return event.frames;
  const sameProcess = findings.filter(
    (each) =>
      each.log === fault.log &&
      each.fate === 'live' &&
      each.event.role === 'start' &&
      (each.event.rank === event.rank ||
        (event.rank === undefined && (each.event.category === event.category || each.event.force === 'symptom'))),
  );
  return (
    [...twins, ...(fault.fate === 'live' ? [...effects, ...sameProcess] : [])].find(
      (each) => each.event.frames.length > 0,
    )?.event.frames ?? []
  );
}

function stageOf(
  { fault }: FirstFault,
  frames: Frame[],
  suspects: number[],
  culprits: Culprits | undefined,
  scene: Scene,
): Stage | null {
  if (/^(?:reward|advantage)/.test(fault.event.captures.metrics ?? '')) return 'reward';
  const fromFrames = stageOfFrames(frames, scene.isTraining);
  if (fromFrames || !scene.isTraining || fault.event.lasting) return fromFrames;
  const last = culprits?.lastLine ?? scene.ranks.lastLines().get(suspects[0] ?? -1) ?? fault.log?.lastActivity.at(-1);
  const marked = [fault.event.message, ...fault.event.related.map(({ text }) => text)].find((text) =>
    /\bduring /.test(text),
  );
  return (marked ? stageOfText(marked) : null) ?? (last ? stageOfText(last.citation.text) : null);
}

function confidenceOf(
  { fault, effects, isIndirect }: FirstFault,
  twins: Finding[],
  culprits: Culprits | undefined,
  { recorded }: Scene,
): Confidence {
  const { event, log } = fault;
  if (isIndirect || isSignalAtFinish(event, log)) return 'possible';
  if (event.force === 'verdict')
    return new Set([fault, ...twins].map((each) => each.log === undefined)).size > 1 ? 'confirmed' : 'likely';
  if (event.force === 'symptom') return isTelling(event, culprits) ? 'likely' : 'possible';
  const isDirect = isEnding(event) && effects.every((effect) => effect.event.force !== 'fatal');
  if (recorded === 'failed' && log && isDirect) return 'confirmed';
  return isKnown(event) ||
    isEnding(event) ||
    event.lasting ||
    event.frames.length > 0 ||
    effects.length > 0 ||
    recorded === 'failed'
    ? 'likely'
    : 'possible';
}

/** A symptom often stands for a cause that left no line. These few speak for themselves. */
function isTelling(event: Observation, culprits: Culprits | undefined): boolean {
  if (event.category === 'hang')
    return event.rule === undefined || (culprits?.citation ?? culprits?.lastLine) !== undefined;
  if (event.category === 'native-crash') return signalOf(event) !== SIGABRT;
  return event.category === 'killed' || event.witness === 'scheduler';
}

/** No rule says which of several errors in a row matters, so the one that a program states most plainly is quoted too. */
function neighbourOf(fault: Finding, findings: readonly Finding[]): Finding | undefined {
  if (isKnown(fault.event) || fault.event.lasting) return undefined;
  const others = findings.filter((each) => {
    const { role, tentative, signature, force } = each.event;
    return (
      role === 'start' &&
      !tentative &&
      force !== 'omen' &&
      signature !== fault.event.signature &&
      each.fate === 'live' &&
      distance(fault, each) <= ADJACENT
    );
  });
  return others.find(({ event }) => /^\W*(?:fatal|error)\b/i.test(event.message)) ?? others[0];
}

function evidenceOf(
  { fault, effects }: FirstFault,
  twins: Finding[],
  { exit, culprits, neighbour }: { exit?: Finding; culprits?: Culprits; neighbour?: Finding },
): Citation[] {
  const { citation, related, rule, category } = fault.event;
  // A silence has no line of its own, so the stalled rank's last one stands for it.
  const own = category === 'hang' && rule === undefined ? (culprits?.lastLine?.citation ?? citation) : citation;
  const citations = [
    culprits?.citation ?? (fault.log ? own : (twins.find(({ log }) => log)?.event.citation ?? own)),
    own,
    culprits?.lastLine?.citation,
    related[0],
    neighbour?.event.citation,
    effects[0]?.event.citation,
    exit?.event.citation,
    twins.find((twin) => twin.log === undefined)?.event.citation,
    ...related.slice(1),
    effects.at(-1)?.event.citation,
  ].filter(isDefined);
  return uniqueBy(citations, ({ text }) => text).slice(0, MOST_CITATIONS);
}
