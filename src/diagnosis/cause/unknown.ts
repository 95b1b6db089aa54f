import { uniqueBy } from '../../model/collections.js';
import type { LogDigest } from '../../model/event.js';
import type { Cause, MissingEvidence, NextStep } from '../../model/report.js';
import { word } from '../../model/rule.js';
import { SIGTERM } from '../../model/signals.js';
import type { Scene } from './describe.js';
import { isExit, signalOf } from './exits.js';
import { earliest, type Finding } from './finding.js';
import { isVictim } from './ranks.js';

const ANY_OUTPUT =
  "The output of the process that failed first: its stderr, or the scheduler's record of why it was stopped";

/** A failure that left only fallout. The report names what to fetch, and guesses nothing. */
export function describeUnknown(
  fallout: readonly Finding[],
  logs: readonly LogDigest[],
  { ranks, rulebook }: Scene,
): { cause: Cause; missing: MissingEvidence; next: NextStep } {
  const exits = fallout.filter(({ event }) => isExit(event) && signalOf(event) !== SIGTERM);
  const first = earliest(exits) ?? earliest(fallout);
  const victims = fallout.filter(isVictim);
  const exited = first && exits.includes(first) ? ranks.ofFindings([first]) : [];
  const suspects = exited.filter((rank) => !ranks.ofFindings(victims).includes(rank));
  const asks = [...(suspects.length > 0 ? [] : victims), first, ...fallout].flatMap((finding) => {
    const rule = rulebook.get(finding?.event.rule);
    if (!finding || rule?.role !== 'follow' || !rule.fetch) return [];
    const { what, command } = rule.fetch;
    const { captures } = finding.event;
    return [
      {
        what: word(what, captures),
        command: typeof command === 'function' ? command(captures) : command,
        isGeneral: rule.precision !== undefined,
      },
    ];
  });
  const { what, command } = asks.find(({ isGeneral }) => !isGeneral) ?? asks[0] ?? { what: ANY_OUTPUT };
  const lastLine = logs
    .flatMap(({ progress, lastActivity }) => (first ? progress : lastActivity).at(-1)?.citation ?? [])
    .slice(-1);
  const quoted = uniqueBy([...(first ? [first] : []), ...fallout], ({ event }) => event.signature);
  const wanted = what.replace(/\.$/, '');
  return {
    cause: {
      category: 'unknown',
      confidence: 'possible',
      summary: 'The diagnosis is incomplete: the evidence shows that the job failed, but holds no first error.',
      rank: suspects.length === 1 ? (suspects[0] as number) : null,
      ranks: suspects,
      stage: null,
      evidence: [...quoted.slice(0, 2).map(({ event }) => event.citation), ...lastLine],
      rule: null,
      signature: first?.event.signature ?? 'no error',
      host: first?.event.host ?? null,
      unit: fallout.find(({ event }) => event.unit)?.event.unit ?? null,
      owner: null,
    },
    missing: { what: wanted, command },
    next: {
      kind: 'fetch',
      action: `Get ${wanted.replace(/^[A-Z](?![A-Z])/, (initial) => initial.toLowerCase())}, and run firstfault on that too.`,
      command,
      expect: 'It holds the error that came before this exit.',
      cost: 'No rerun, if that output was kept.',
    },
  };
}
