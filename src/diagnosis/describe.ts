import { confidenceOf, isGuess } from '../engine/confidence.js';
import { type Culprits, findCulprits } from '../engine/culprits.js';
import type { Decision } from '../engine/decide.js';
import { lastWordsBefore } from '../engine/last-words.js';
import { exitOf, type Ranks } from '../engine/ranks.js';
import type { Scene } from '../engine/scene.js';
import { distance, isBare, isKnown, precedes, type Sighting } from '../engine/sighting.js';
import { THRESHOLDS } from '../engine/thresholds.js';
import { isDefined, uniqueBy } from '../model/collections.js';
import type { Frame, LogDigest, Observation } from '../model/event.js';
import { clip } from '../model/format.js';
import type { Cause, Citation } from '../model/report.js';
import { word } from '../model/rule.js';
import type { Category, Stage } from '../model/vocabulary.js';
import type { Rulebook } from '../rules/rulebook.js';
import { capturesOf, remedyOf } from './message.js';
import { ownerOf } from './owner.js';
import { stageOfFrames, stageOfText } from './stage.js';

const MOST_CITATIONS = 4;
const LONGEST_SUMMARY = 200;

/** A rule's words where it knows the message; otherwise the message speaks for itself. */
export function summaryOf(event: Observation, rulebook: Rulebook): string {
  const rule = rulebook.get(event.rule);
  return (
    event.summary ??
    (rule && isKnown(event) ? word(rule.summary, capturesOf(event)) : clip(event.message, LONGEST_SUMMARY))
  );
}

/** It was printed before the fault, so it cannot have followed from it. A scheduler's ruling is printed late. */
export function comesBefore(sighting: Sighting, fault: Sighting): boolean {
  const isPrintedLate = fault.event.witness === 'scheduler' || fault.event.force === 'verdict';
  return sighting.log === fault.log && !isPrintedLate && precedes(sighting, fault);
}

/** The same fault on other ranks, in other logs, or in the scheduler's records. */
export function twinsOf({ event: fault, fate }: Sighting, sightings: readonly Sighting[]): Sighting[] {
  return sightings.filter(({ event, fate: own }) => {
    if (event.role !== 'start' || (own !== fate && own !== 'final') || event.category !== fault.category) return false;
    return (
      event.signature === fault.signature ||
      event.force === 'verdict' ||
      (fault.force === 'verdict' && event.witness === 'scheduler') ||
      (isKnown(event) && event.rule === fault.rule && event.frames.length > 0)
    );
  });
}

export function describeCause(fault: Sighting, decision: Decision, scene: Scene): Cause {
  const effects = decision.effects.filter(
    ({ event }) => event.role === 'start' && event.signature !== fault.event.signature && event.slip !== 'text',
  );
  const { sightings, ranks, rulebook } = scene;
  const { event } = fault;
  const twins = twinsOf(fault, sightings);
  const culprits = event.category === 'hang' && fault.log ? findCulprits(sightings, ranks) : undefined;
  const exit = culprits ? undefined : exitOf(fault, sightings, ranks);
  const suspects = culprits?.ranks ?? suspectsOf([fault, ...twins], effects, exit, ranks);
  // A killed process prints no stack, so one that comes with its death is that of whoever noticed.
  const frames =
    (culprits && suspects.length > 0) || event.category === 'killed' ? [] : framesOf(fault, effects, twins, scene);
  const stage = stageOf(fault, frames, suspects, culprits, scene);
  const rule = rulebook.get(event.rule);
  return {
    category: event.category,
    confidence: confidenceOf({ fault, decision, twins, culprits }, scene),
    summary: [summaryOf(event, rulebook), culprits?.reason].filter(isDefined).join(' '),
    rank: blamedRank(event, suspects, twins, ranks),
    ranks: suspects,
    stage,
    evidence: evidenceOf(fault, effects, twins, { exit, culprits, neighbour: neighbourOf(fault, sightings) }),
    rule: event.rule ?? null,
    signature: event.signature,
    host: (culprits ? undefined : hostOf(suspects, [event, exit?.event], ranks)) ?? null,
    unit: [event, ...twins.map((twin) => twin.event)].find(({ unit }) => unit)?.unit ?? null,
    owner: ownerOf(frames, event.category, stage, rule?.role === 'start' ? rule.layer : undefined),
    ...(isGuess(event) && event.summary === undefined && { guessed: true }),
    rankCount: ranks.world().length,
  };
}

/** The one host that the suspects' own lines name. An event stands for many ranks' lines, each with its host. */
function hostOf(suspects: number[], events: (Observation | undefined)[], ranks: Ranks): string | undefined {
  const wanted = new Set(suspects);
  const origins = events.filter(isDefined).flatMap((event) => (event.origins.length > 0 ? event.origins : [event]));
  const isOwn = (rank: number | undefined): boolean => rank === undefined || wanted.size === 0 || wanted.has(rank);
  const hosts = new Set(origins.flatMap((origin) => (origin.host && isOwn(ranks.of(origin)) ? origin.host : [])));
  return hosts.size === 1 || wanted.size === 0 ? [...hosts][0] : undefined;
}

const OF_WHOLE_JOB: readonly Category[] = ['time-limit', 'preempted', 'cancelled'];

function suspectsOf(own: Sighting[], effects: Sighting[], exit: Sighting | undefined, ranks: Ranks): number[] {
  const [{ event }] = own as [Sighting];
  const direct = ranks.ofSightings(own);
  // A ruling on the whole job is no rank's doing, whichever noticed it first.
  if (OF_WHOLE_JOB.includes(event.category) && (event.force === 'verdict' || event.witness === 'scheduler')) return [];
  if (direct.length > 0 || event.lasting) return direct;
  const [effect] = effects;
  const isSameProcess = effect !== undefined && effect.event.force !== 'verdict' && effect.fate === own[0]?.fate;
  // Of many ranks' untagged errors, a launcher's report on a few ranks names only some, or others.
  const isOfMany = event.count > 1 && effect?.event.witness !== 'application';
  const indirect = isSameProcess && !isOfMany ? ranks.ofSightings([effect]) : [];
  // An untagged error that was printed more than once is several ranks'.
  return indirect.length > 0 || !exit || (event.count > 1 && event.frames.length > 0)
    ? indirect
    : ranks.ofSightings([exit]);
}

/** Null when all ranks fail alike. A launcher stops the rest at the first exit, so half of them is as good as all. */
function blamedRank(event: Observation, suspects: number[], twins: Sighting[], ranks: Ranks): number | null {
  if (suspects.length <= 1) return suspects[0] ?? null;
  if (event.category === 'hang' || 2 * suspects.length >= ranks.all.length) return null;
  return ranks.ofEvent(event)[0] ?? twins.flatMap((twin) => ranks.ofEvent(twin.event))[0] ?? null;
}

/** A fault with no stack of its own borrows that of the same process's next error. */
function framesOf(fault: Sighting, effects: Sighting[], twins: Sighting[], { sightings }: Scene): Frame[] {
  const { event } = fault;
  if (event.frames.length > 0 || event.lasting || event.force === 'verdict') return event.frames;
  const sameProcess = sightings.filter(
    (each) =>
      each.log === fault.log &&
      each.fate === 'final' &&
      each.event.role === 'start' &&
      (each.event.rank === event.rank ||
        (event.rank === undefined && (each.event.category === event.category || each.event.force === 'symptom'))),
  );
  // A step that lacked this one's output is another program.
  const isOwn = ({ event: { category, frames } }: Sighting): boolean =>
    frames.length > 0 && (category !== 'missing-file' || event.category === category);
  return [...twins, ...(fault.fate === 'final' ? [...effects, ...sameProcess] : [])].find(isOwn)?.event.frames ?? [];
}

function stageOf(
  fault: Sighting,
  frames: Frame[],
  suspects: number[],
  culprits: Culprits | undefined,
  scene: Scene,
): Stage | null {
  if (/^(?:reward|advantage)/.test(fault.event.captures.metrics ?? '')) return 'reward';
  const isTraining = scene.logs.some(isTrainingLog);
  const fromFrames = stageOfFrames(frames, isTraining);
  if (fromFrames || !isTraining || fault.event.lasting) return fromFrames;
  const last = culprits?.lastLine ?? scene.ranks.lastLines().get(suspects[0] ?? -1) ?? fault.log?.lastActivity.at(-1);
  const marked = [fault.event.message, ...fault.event.related.map(({ text }) => text)].find((text) =>
    /\bduring /.test(text),
  );
  return (marked ? stageOfText(marked) : null) ?? (last ? stageOfText(last.citation.text) : null);
}

function isTrainingLog({ progress, about, exits }: LogDigest): boolean {
  return exits.length > 0 || about.worldSize !== undefined || progress.some(({ loss }) => loss !== undefined);
}

/** No rule says which of several errors in a row matters, so the one that a program states most plainly is quoted too. */
function neighbourOf(fault: Sighting, sightings: readonly Sighting[]): Sighting | undefined {
  if (isKnown(fault.event) || fault.event.lasting) return undefined;
  const others = sightings.filter((each) => {
    const { role, tentative, signature, force } = each.event;
    return (
      role === 'start' &&
      !tentative &&
      force !== 'omen' &&
      signature !== fault.event.signature &&
      each.fate === 'final' &&
      distance(fault, each) <= THRESHOLDS.adjacent
    );
  });
  return others.find(({ event }) => /^\W*(?:fatal|error)\b/i.test(event.message)) ?? others[0];
}

function evidenceOf(
  fault: Sighting,
  effects: Sighting[],
  twins: Sighting[],
  { exit, culprits, neighbour }: { exit?: Sighting; culprits?: Culprits; neighbour?: Sighting },
): Citation[] {
  const { citation, related, rule, category } = fault.event;
  // A silence has no line of its own, so the stalled rank's last one stands for it.
  const own = category === 'hang' && rule === undefined ? (culprits?.lastLine?.citation ?? citation) : citation;
  const later = uniqueBy(
    effects.filter((effect) => !comesBefore(effect, fault) && (effect.log === fault.log || !isBare(effect.event))),
    ({ event }) => (isKnown(event) ? event.rule : event.signature),
  );
  const citations = [
    culprits?.citation ?? (fault.log ? own : (twins.find(({ log }) => log)?.event.citation ?? own)),
    own,
    culprits?.lastLine?.citation,
    related[0],
    remedyOf(fault)?.citation,
    neighbour?.event.citation,
    later[0]?.event.citation,
    exit?.event.citation,
    twins.find((twin) => twin.log === undefined)?.event.citation,
    ...related.slice(1),
    later.findLast(({ event }) => event.witness === 'application')?.event.citation,
    isBare(fault.event) ? lastWordsBefore(fault.event).at(-1) : undefined,
  ].filter(isDefined);
  return uniqueBy(citations, ({ text }) => text).slice(0, MOST_CITATIONS);
}
