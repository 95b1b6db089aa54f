import type { Rule } from '../../../model/rule.js';
import { RANK_OUTPUT } from './advice.js';

/** Flux and Cray's ALPS, which are no platforms, write their rulings into the job's output. */
export const schedulerRules: Rule[] = [
  {
    id: 'scheduler/time-limit',
    role: 'start',
    category: 'time-limit',
    force: 'verdict',
    cues: ['allocation expired'],
    pattern: /resource allocation expired/,
    summary: 'Flux ended the job at its time limit.',
    caveat: 'A job that hangs also reaches its time limit.',
    advice: {
      kind: 'check',
      action: 'See how far the work got, then raise `--time-limit` or resume from a checkpoint.',
      expect: 'Progress was steady up to the end. If it had stopped, more time will not help.',
    },
    source: 'Flux',
    matches: ['job.exception type=timeout severity=0 resource allocation expired'],
  },
  {
    id: 'scheduler/node-lost',
    role: 'start',
    category: 'node-failure',
    force: 'verdict',
    cues: ['ec_node_failed', 'node failure on'],
    pattern: /Received node event ec_node_failed|type=node-failure.{0,40}node failure on/,
    summary: "The scheduler lost one of the job's nodes.",
    caveat: "A job that exhausts a node's memory can bring the node down.",
    advice: {
      kind: 'retry',
      action: "Run the job again, and tell the site's support about the node.",
      expect: 'It runs to the end on other nodes.',
    },
    source: 'ALPS, Flux',
    matches: ['Apid 4760902 killed. Received node event ec_node_failed for nid 1063'],
  },
  {
    id: 'alps/out-of-memory',
    role: 'start',
    category: 'host-oom',
    force: 'verdict',
    cues: ['oom killer terminated'],
    pattern: /OOM killer terminated this process/,
    summary: 'A node ran out of memory, and the kernel killed the program.',
    caveat: 'The ranks on a node share its memory, so the one that was killed need not be the largest.',
    advice: {
      kind: 'fix',
      action: 'Put fewer ranks on each node (`aprun -N`), on more nodes, or make the problem smaller.',
      expect: 'It gets past that point.',
    },
    source: 'ALPS',
    matches: ['[NID 01063] 2015-03-13 18:10:46 Apid 4760902: OOM killer terminated this process.'],
  },
  {
    id: 'alps/exit',
    role: 'follow',
    cues: ['exit codes: ', 'exit signals: '],
    pattern: /^Application \d+ exit (?:codes: (?<code>[1-9]\d*)|signals: ).*/,
    summary: ({ code }) =>
      `The program that aprun started ${code ? `exited with status ${code}` : 'died of a signal'}.`,
    fetch: RANK_OUTPUT,
    source: 'ALPS',
    matches: ['Application 4760902 exit codes: 139', 'Application 4760902 exit signals: Killed'],
  },
];
