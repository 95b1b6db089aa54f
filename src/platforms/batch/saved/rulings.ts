import type { Analysis } from '../../../diagnosis/analysis.js';
import type { NextStep } from '../../../model/report.js';
import { type Advice, type StartRule, word } from '../../../model/rule.js';

/** A scheduler's own names for what advice must mention. */
export interface Terms {
  /** The last word of its rules' ids. */
  id: string;
  source: string;
  time: string;
  memory: string;
  history: string;
}

type Meaning = Pick<StartRule, 'category' | 'summary' | 'caveat'> & { advice: Advice };
type Message = Pick<StartRule, 'cues' | 'pattern' | 'matches'>;

function meaningsFor({ source, time, memory, history }: Terms) {
  return {
    'time-limit': {
      category: 'time-limit',
      summary: `${source} ended the job at its time limit.`,
      caveat: 'A job that hangs also reaches its time limit.',
      advice: {
        kind: 'check',
        action: `See how far the work got, then ask for more time (${time}) or resume from a checkpoint.`,
        expect: 'Progress was steady up to the end. If it had stopped, more time will not help.',
      },
    },
    'memory-limit': {
      category: 'host-oom',
      summary: `${source} stopped the job for going over its memory limit.`,
      caveat: 'A limit on virtual memory also counts address space that was reserved and never used.',
      advice: {
        kind: 'fix',
        action: `Ask for more memory (${memory}).`,
        expect: 'Peak memory levels off below the new limit. If it keeps climbing, memory is leaking.',
      },
    },
    'other-limit': {
      category: 'resource-limit',
      summary: `${source} ended the job for using more cores, threads or processes than it may.`,
      caveat: 'Libraries start a thread for every core of the node unless told otherwise.',
      advice: {
        kind: 'fix',
        action: "Set OMP_NUM_THREADS and the program's own thread option to the cores that the job asks for.",
        expect: "The job's load stays at or below its cores.",
      },
    },
    cancelled: {
      category: 'cancelled',
      summary: 'The job was cancelled.',
      caveat: "A workflow manager cancels jobs in their owner's name, and people cancel jobs that have hung.",
      advice: {
        kind: 'check',
        action: `If that was not meant, read the job's history (${history}), and submit it again.`,
        expect: 'It names who cancelled it, and when.',
      },
    },
    preempted: {
      category: 'preempted',
      summary: `${source} took the job's resources for other work.`,
      caveat: 'The scheduler may have queued it again by itself.',
      advice: {
        kind: 'retry',
        action: 'Run it again from its last checkpoint, or in a queue that is not preempted.',
        expect: 'It runs to the end unchanged.',
      },
    },
    'node-lost': {
      category: 'node-failure',
      summary: ({ host }) => `${source} lost ${host ?? "one of the job's nodes"}.`,
      caveat: "A job that exhausts a node's memory can bring the node down.",
      advice: {
        kind: 'retry',
        action: ({ host }) => `Run the job again, and tell the site's support about ${host ?? 'the node'}.`,
        expect: 'It runs to the end on other nodes.',
      },
    },
  } satisfies Record<string, Meaning>;
}

type Kind = keyof ReturnType<typeof meaningsFor>;

/** Every scheduler ends jobs for the same few reasons, each in its own words. */
export function rulingRules(terms: Terms, messages: Partial<Record<Kind, Message>>): StartRule[] {
  const meanings = meaningsFor(terms);
  return Object.entries(messages).map(([kind, message]) => ({
    id: `scheduler/${kind}-${terms.id}`,
    role: 'start',
    force: 'verdict',
    source: terms.source,
    ...meanings[kind as Kind],
    ...message,
  }));
}

/** The step for a ruling that a record gives as a state or a code, and so no rule explains. */
export function stepAfterRuling({ fault, report }: Analysis, terms: Terms): NextStep | undefined {
  if (fault?.force !== 'verdict' || fault.rule !== undefined || !report.next) return undefined;
  // Which of the other limits it was, only a message says.
  const { 'other-limit': _, ...meanings } = meaningsFor(terms);
  const advice = Object.values<Meaning>(meanings).find(({ category }) => category === fault.category)?.advice;
  const { cost, costly } = report.next;
  return (
    advice && {
      kind: advice.kind,
      action: word(advice.action, fault.captures),
      expect: word(advice.expect, {}),
      cost,
      costly,
    }
  );
}
