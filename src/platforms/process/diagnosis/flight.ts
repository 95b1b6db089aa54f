import { describeFrame, isUsers } from '../../../diagnosis/owner.js';
import { groupBy, maxBy } from '../../../model/collections.js';
import { capitalise, clip, plural } from '../../../model/format.js';
import type { Citation, Clue, NextStep } from '../../../model/report.js';
import type { FlightDump, Operation } from '../flight.js';
import { Collectives, type Culprit, type Waiter } from './collectives.js';
import { nameRanks, type Reading, reading, symptom, verb } from './reading.js';
import { NO_LONGER_TIME_OUT } from './stall-advice.js';

const MOST_CLUES = 3;
const LONGEST_INPUTS = 60;

/** The stuck collective and the ranks that hold it up. */
export function examineFlight(all: readonly FlightDump[]): Reading {
  // A rank may have been dumped twice, or in both forms. A pickle also has frames.
  const richness = ({ operations }: FlightDump): number =>
    (operations.at(-1)?.seq ?? 0) * 2 + Math.sign(operations.at(-1)?.frames.length ?? 0);
  const dumps = [...groupBy(all, ({ rank }) => rank).values()].map((same) => maxBy(same, richness) as FlightDump);
  const { waiters, culprits, isSkewed } = new Collectives(dumps).standstill();
  const facts = [{ label: 'Recorder', value: `dumps of ${nameRanks(dumps.map(({ rank }) => rank))}` }];
  if (waiters.length === 0 || isSkewed) {
    const value = isSkewed ? 'the ranks moved on between one dump and the next' : 'none is in flight on any rank';
    const what = "Dumps from the moment of the stall, or every rank's stack: these dumps show no stuck collective";
    return reading({ outcome: 'unknown', facts: [...facts, { label: 'Collectives', value }], missing: [{ what }] });
  }
  const story = new Story(dumps);
  const ranks = culprits.map(({ rank }) => rank);
  const [lead] = culprits;
  const at = lead?.at ?? (waiters[0] as Waiter);
  const summary = lead ? story.summarise(culprits) : `Every rank entered ${story.name(at)}, and none finished it`;
  const cited = [...culprits.slice(0, 2).flatMap((culprit) => story.citeCulprit(culprit)), story.cite(at)];
  const [citation, ...related] = cited as [Citation];
  const event = symptom({
    category: 'hang',
    summary,
    signature: `${lead?.reason ?? 'stalled'} at ${at.operation.name.split(' ')[0]}`,
    citation,
    related: related.filter((each: Citation) => each.file !== citation.file),
    frames: lead?.own?.frames ?? [],
  });
  const victims = waiters.filter(({ rank }) => lead && !ranks.includes(rank));
  const silent = culprits.filter(({ reason }) => reason === 'silent').map(({ rank }) => rank);
  const isSure = lead !== undefined && lead.reason !== 'silent' && victims.length > 0 && !at.operation.finished;
  return reading({
    outcome: 'hung',
    fault: { event, ranks, confidence: isSure ? 'likely' : 'possible' },
    fallout: story.clues(victims),
    facts: [...facts, ...story.lastCall(lead)],
    missing:
      silent.length > 0 ? [{ what: `The dump of ${nameRanks(silent)}, if one was written on another node` }] : [],
    next: advise(lead, nameRanks(culprits.filter(({ reason }) => reason === lead?.reason).map(({ rank }) => rank))),
  });
}

/** Puts operations into words. */
class Story {
  private readonly dumps: Map<number, FlightDump>;

  constructor(dumps: readonly FlightDump[]) {
    this.dumps = new Map(dumps.map((dump) => [dump.rank, dump]));
  }

  /** `all_reduce #14 of group 0 (default_pg)`. */
  name({ rank, operation }: Waiter): string {
    const description = this.dumps.get(rank)?.groups.get(operation.group)?.description;
    const label = description && description !== 'undefined' ? ` (${description})` : '';
    return `${shortName(operation)} #${operation.seq} of group ${operation.group}${label}`;
  }

  summarise(culprits: readonly Culprit[]): string {
    const byReason = [...groupBy(culprits, ({ reason }) => reason).values()];
    return capitalise(byReason.map((same) => this.blame(same)).join('; '));
  }

  private blame(culprits: readonly Culprit[]): string {
    const [{ reason, at, own, rank }] = culprits as [Culprit];
    const who = nameRanks(culprits.map((culprit) => culprit.rank));
    const isOnePlace = culprits.every((culprit) => culprit.at.operation.group === at.operation.group);
    const where = `${this.name(at)}${isOnePlace ? '' : ' or the like in another group'}`;
    if (reason === 'absent') return `${who} never entered ${where}`;
    if (reason === 'silent') return `${who} left no dump, and the others wait in ${where}`;
    if (reason === 'unfinished')
      return `${who} never finished ${where}, though ${verb(culprits, 'its', 'their')} peers did`;
    if (reason === 'out-of-order' || !own) {
      return `${who} and ${verb(culprits, 'its', 'their')} peers wait for each other, one in ${this.name({ rank, operation: own ?? at.operation })} and another in ${this.name(at)}`;
    }
    return `the ranks disagree on collective #${own.seq} of group ${own.group}: rank ${rank} called ${describeCall(own)}, and rank ${at.rank} ${describeCall(at.operation)}`;
  }

  cite({ rank, operation }: Waiter): Citation {
    const counter = operation.isPointToPoint ? 'p2p_seq_id' : 'collective_seq_id';
    const text = `${operation.name} ${counter} ${operation.seq}, process_group ${operation.group}, inputs ${clip(operation.inputs, LONGEST_INPUTS) || 'none'}`;
    return { file: this.dumps.get(rank)?.file ?? '', line: null, text };
  }

  citeCulprit({ rank, own, at }: Culprit): Citation[] {
    const dump = this.dumps.get(rank);
    if (own) return [this.cite({ rank, operation: own })];
    if (!dump) return [];
    const { group } = at.operation;
    const last = dump.groups.get(group)?.lastEnqueued ?? dump.operations.findLast((each) => each.group === group)?.seq;
    const text =
      last === undefined
        ? `no entry of process_group ${group}`
        : `last_enqueued_collective ${last}, process_group ${group}`;
    return [{ file: dump.file, line: null, text }];
  }

  /** A rank that never arrived is stuck somewhere after the last collective that it did call. */
  lastCall(culprit: Culprit | undefined): { label: string; value: string }[] {
    const last = culprit?.reason === 'absent' ? this.dumps.get(culprit.rank)?.operations.at(-1) : undefined;
    const value = last && `rank ${culprit?.rank} got as far as ${shortName(last)} #${last.seq}${placeOf(last)}`;
    return value ? [{ label: 'Last call', value }] : [];
  }

  clues(victims: readonly Waiter[]): Clue[] {
    const alike = [...groupBy(victims, ({ operation }) => (operation.isPointToPoint ? '' : operation.name)).values()];
    return alike
      .sort((a, b) => b.length - a.length)
      .slice(0, MOST_CLUES)
      .map((same) => {
        const [first] = same as [Waiter];
        const what = first.operation.isPointToPoint ? 'a send or a receive' : shortName(first.operation);
        const summary = `${plural(same.length, 'rank')} left waiting in ${what}${placeOf(first.operation)}`;
        return {
          summary,
          count: same.length,
          ranks: same.map(({ rank }) => rank).sort((a, b) => a - b),
          evidence: this.cite(first),
        };
      });
  }
}

function shortName({ name }: Operation): string {
  return name.replace(/^\w+:_?/, '');
}

function describeCall(operation: Operation): string {
  return `${shortName(operation)}${operation.inputs && ` on ${clip(operation.inputs, LONGEST_INPUTS)}`}`;
}

function placeOf({ frames }: Operation): string {
  const frame = frames.findLast(isUsers);
  return frame ? ` at ${describeFrame(frame)}` : '';
}

function advise(lead: Culprit | undefined, who: string): NextStep {
  switch (lead?.reason) {
    case 'absent':
      return {
        kind: 'check',
        action: `Find what held ${who} back: read the log, and give \`firstfault --pid\` its process id while the job hangs. ${NO_LONGER_TIME_OUT}`,
        expect: 'An error of its own, a lock or a read that never returns, or a branch that skips the collective.',
        cost: 'Nothing while the job is alive. Otherwise: one rerun, up to the stall.',
      };
    case 'silent':
    case 'unfinished':
      return {
        kind: 'fetch',
        action: `Read the log of ${who}, and the kernel's log on the same node.`,
        command: 'dmesg -T | grep -iE "xid|nvrm|oom|segfault"',
        expect: 'A CUDA error, an Xid or a kill from just before the stall. That is the first fault.',
        cost: 'Seconds.',
      };
    case 'different':
    case 'out-of-order':
      return {
        kind: 'fix',
        action: `Find the branch on rank or data that leads to this call${lead.own ? placeOf(lead.own) : ''}. Every rank must call the same collectives, in the same order, on the same shapes. ${NO_LONGER_TIME_OUT}`,
        expect: 'All ranks pass this collective together.',
        cost: 'A rerun on 2 ranks, up to the stall.',
      };
    default:
      return {
        kind: 'check',
        action: "No rank is behind, so suspect the network or a GPU. Rerun with NCCL's own log on.",
        command: 'export NCCL_DEBUG=INFO',
        expect: 'The first `NCCL WARN` line names the link or the peer that failed.',
        cost: 'One rerun, up to the stall.',
      };
  }
}
