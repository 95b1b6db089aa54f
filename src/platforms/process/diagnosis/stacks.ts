import type { Pace } from '../../../diagnosis/analysis.js';
import { describeFrame } from '../../../diagnosis/owner.js';
import { uniqueBy } from '../../../model/collections.js';
import { capitalise, formatDuration, plural } from '../../../model/format.js';
import type { Citation, Clue, Hypothesis } from '../../../model/report.js';
import type { Confidence } from '../../../model/vocabulary.js';
import type { Snapshot, StackDump } from '../process.js';
import { frameToOpen, isPython } from './activity.js';
import { FOR_PEERS, isBuilding, type Judgement, judge, stuckLoader } from './judge.js';
import { type Fault, nameRanks, type Reading, reading, symptom, verb } from './reading.js';
import { adviseOnStall, lookAgain, takeStacks } from './stall-advice.js';
import { describeState, groupWorkers, snapshotFacts, stackFacts, unseenBy } from './worker-facts.js';
import { gatherWorkers, nameWorkers, ranksOf, skippedRanks, type Worker } from './workers.js';

const MOST_CLUES = 3;

interface Looks {
  dumps: readonly StackDump[];
  snapshot?: Snapshot;
}

/** Whether the looks so far show progress, however long the log has been silent, so that a watch may end early. */
export function showsProgress({ dumps, snapshot }: Looks): boolean {
  const { kind, suspects } = judge(gatherWorkers(dumps, snapshot), { stalled: true, isOnTime: false, isLive: true });
  return kind === 'progress' && suspects.length === 0;
}

/** What a job's processes are at, from looks at their stacks and at `/proc`. */
export function examineStacks({ dumps, snapshot }: Looks, pace: Pace): Reading {
  const all = gatherWorkers(dumps, snapshot);
  const { stalled, silenceSeconds = Number.POSITIVE_INFINITY, cadenceSeconds = 0 } = pace;
  const isLive = snapshot !== undefined;
  const judgement = judge(all, { stalled, isLive, isOnTime: isLive && silenceSeconds < 2 * cadenceSeconds });
  const isHung = judgement.kind !== 'progress' && judgement.kind !== 'quiet';
  const found = isHung ? describeStall(judgement, all, pace) : describeLife(judgement, all, snapshot);
  found.facts.push(...(snapshot ? snapshotFacts(snapshot) : []));
  const unseen = snapshot ? unseenBy(snapshot) : [];
  found.missing.push(...unseen);
  const remedy = dumps.length === 0 ? unseen[0]?.command : undefined;
  if (remedy && judgement.kind !== 'progress' && judgement.kind !== 'halted') found.next = takeStacks(remedy);
  const skipped = judgement.kind === 'progress' ? [] : skippedRanks(all);
  if (skipped.length > 0) found.missing.push({ what: `The stacks of ${nameRanks(skipped)}; a dead process has none` });
  if (!snapshot && judgement.kind !== 'progress' && judgement.suspects.some(({ looks }) => looks === 1)) {
    found.missing.push({ what: 'A second dump of each process, some seconds on: one look cannot show a standstill' });
  }
  return found;
}

function describeLife({ kind, suspects, waiters }: Judgement, all: readonly Worker[], snapshot?: Snapshot): Reading {
  const workers = all.filter(({ role }) => role === 'worker');
  const facts = stackFacts(workers);
  const again = snapshot && `firstfault --pid ${snapshot.processes[0]?.pid}`;
  if (all.some(isBuilding)) {
    const action = 'Wait: a first compilation can take many minutes, and the ranks look idle meanwhile.';
    return reading({ outcome: 'running', facts, next: lookAgain(action, again) });
  }
  if (kind === 'progress' && waiters.length === 0) return reading({ outcome: 'running', facts });
  const isOneLook = !snapshot && workers.every(({ looks }) => looks === 1);
  const hypothesis: Hypothesis =
    kind === 'quiet'
      ? { claim: 'The job is stuck', for: ['nothing moved or used a CPU'], against: ['such a wait can be normal'] }
      : {
          claim: `${capitalise(nameWorkers(suspects))} ${verb(suspects, 'holds', 'hold')} up the others`,
          for: [`${nameWorkers(waiters)} only waited`],
          against: ['work that one rank does alone, such as saving or evaluating, looks the same'],
        };
  return reading({
    outcome: kind === 'quiet' && isOneLook ? 'unknown' : 'running',
    facts,
    hypotheses: [hypothesis],
    next: lookAgain("Look again in a few minutes, with the job's log.", again),
  });
}

function describeStall(judgement: Judgement, all: readonly Worker[], pace: Pace): Reading {
  const { kind, suspects, waiters } = judgement;
  const [lead] = suspects as [Worker];
  const isShared = waiters.length === 0 && suspects.length > 1;
  const loader = stuckLoader(lead, all);
  const culprit = loader ?? lead;
  const others = [lead, ...groupWorkers(isShared ? suspects : waiters).map(([first]) => first as Worker)];
  const citations = [...cite(culprit), ...others.slice(0, MOST_CLUES).flatMap((worker) => cite(worker).slice(0, 1))];
  const [citation, ...related] = uniqueBy(citations, ({ file, text }) => file + text);
  const frame = frameToOpen(culprit.frames);
  const unseen = kind === 'all-wait' ? skippedRanks(all) : [];
  const summary = summarise(judgement, unseen);
  const event = symptom({
    category: 'hang',
    summary,
    signature: `stalled in ${frame?.name ?? kind}`,
    citation: citation as Citation,
    related,
    frames: kind === 'all-wait' ? [] : culprit.frames.filter(isPython),
    host: isShared ? undefined : lead.host,
  });
  const fault: Fault = {
    event,
    ranks: kind === 'all-wait' || isShared ? unseen : ranksOf(suspects),
    confidence: confidenceIn(judgement, pace),
    frame: frame && describeFrame(frame),
  };
  return reading({
    outcome: 'hung',
    fault,
    fallout: groupWorkers(waiters).slice(0, MOST_CLUES).map(clueOf),
    facts: [
      ...(groupWorkers(suspects).length > 1 ? stackFacts(suspects) : []),
      ...(loader ? [{ label: 'Loader', value: `process ${loader.pid} ${describeState(loader)}` }] : []),
      { label: 'Looks', value: describeLooks(lead, pace) },
    ],
    missing:
      kind === 'all-wait' && unseen.length === 0
        ? [{ what: 'The stacks of any rank that is not among these: it is the suspect' }]
        : [],
    next: adviseOnStall(loader ? { ...judgement, suspects: [loader] } : judgement),
  });
}

function summarise({ kind, suspects, waiters }: Judgement, unseen: readonly number[]): string {
  const groups = groupWorkers(suspects);
  const who = `${capitalise(nameWorkers(suspects))} ${verb(suspects, 'is', 'are')}`;
  const state = describeState(suspects[0] as Worker, 'spinning');
  const stuck = `${who} ${groups.length > 1 ? 'stuck at different places' : state}`;
  if (unseen.length > 0) return `${stuck}, and ${nameRanks(unseen)} left no dump`;
  if (kind === 'all-wait' && suspects.length > 1) return `${stuck}, and none of them is the odd one out`;
  if (waiters.length === 0) return `${stuck}, and not moving`;
  const forWhom = kind === 'diverged' ? 'elsewhere' : verb(suspects, 'for it', 'for them');
  return `${stuck}, while ${nameWorkers(waiters)} ${verb(waiters, 'waits', 'wait')} ${forWhom}`;
}

function confidenceIn({ kind, suspects, waiters }: Judgement, { stalled }: Pace): Confidence {
  if (kind === 'halted') return 'likely';
  const isRepeated = suspects.every(({ looks }) => looks > 1);
  const isHeldUp = waiters.length > 0 && waiters.every(({ activity }) => FOR_PEERS.includes(activity));
  const isBlocked = suspects.every(({ activity, busy }) => !busy && (activity === 'code' || activity === 'lock'));
  const isClear = isRepeated && isHeldUp && (isBlocked || kind === 'diverged');
  if (stalled) return isClear ? 'confirmed' : 'likely';
  return isClear ? 'likely' : 'possible';
}

function describeLooks({ looks, moved }: Worker, { stalled, silenceSeconds }: Pace): string {
  const stacks =
    looks === 0
      ? 'no stacks'
      : looks > 1 && !moved
        ? `the same stack at all ${looks} looks`
        : `${plural(looks, 'look')} at its stack`;
  return stalled && silenceSeconds
    ? `${stacks}; the log has been silent for ${formatDuration(silenceSeconds)}`
    : stacks;
}

/** The innermost frame, and the user's own if that is another. */
function cite({ frames, facts }: Worker): Citation[] {
  const cited = [frameToOpen(frames), frames.at(-1)].flatMap((frame) => frame?.citation ?? []);
  const state = facts && { file: `/proc/${facts.pid}/stat`, line: null, text: `state ${facts.states.at(-1)}` };
  return state && (cited.length === 0 || /[TZD]$/.test(state.text)) ? [state, ...cited] : cited;
}

function clueOf(group: readonly Worker[]): Clue {
  const [first] = group as [Worker];
  const summary = `${nameWorkers(group)} ${describeState(first)}`;
  const evidence = cite(first)[0] ?? null;
  return { summary, count: group.length, ranks: ranksOf(group), evidence };
}
