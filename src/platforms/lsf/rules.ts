import type { Rule } from '../../model/rule.js';
import { rulingRules, type Terms } from '../batch/saved/rulings.js';

export const TERMS: Terms = {
  id: 'lsf',
  source: 'LSF',
  time: '`-W`',
  memory: '`-M` and `rusage[mem]`',
  history: '`bhist -l`',
};

export const lsfRules: Rule[] = [
  ...rulingRules(TERMS, {
    'time-limit': {
      cues: ['term_runlimit', 'term_cpulimit', 'term_deadline'],
      pattern: /TERM_(?:RUNLIMIT|CPULIMIT|DEADLINE)\b.*/,
      matches: ['TERM_RUNLIMIT: job killed after reaching LSF run time limit.'],
    },
    'memory-limit': {
      cues: ['term_memlimit', 'term_swap'],
      pattern: /TERM_(?:MEMLIMIT|SWAP)\b.*/,
      matches: ['TERM_MEMLIMIT: job killed after reaching LSF memory usage limit.'],
    },
    'other-limit': {
      cues: ['term_threadlimit', 'term_processlimit'],
      pattern: /TERM_(?:THREAD|PROCESS)LIMIT\b.*/,
      matches: ['TERM_THREADLIMIT: job killed after reaching LSF thread limit.'],
    },
    cancelled: {
      cues: ['term_owner', 'term_admin', 'term_force_'],
      pattern: /TERM_(?:FORCE_)?(?:OWNER|ADMIN)\b.*/,
      matches: ['TERM_OWNER: job killed by owner.'],
    },
    preempted: {
      cues: ['term_preempt', 'term_rc_recall'],
      pattern: /TERM_(?:PREEMPT|RC_RECALL)\b.*/,
      matches: ['TERM_PREEMPT: job killed after preemption.'],
    },
    'node-lost': {
      cues: ['term_zombie', 'term_remove_hung'],
      pattern: /TERM_(?:ZOMBIE|REMOVE_HUNG_JOB)\b.*/,
      matches: ['TERM_ZOMBIE: job exited while LSF is not available.'],
    },
  }),
  // For a report in a log that another platform reads, such as a workflow task's.
  {
    id: 'landmark/lsf-report',
    role: 'landmark',
    marks: 'closing',
    cues: ['sender: lsf'],
    pattern: /^Sender: LSF System/,
    summary: "LSF's report on the job begins.",
    source: 'LSF',
    matches: ['Sender: LSF System <lsfadmin@node12>'],
  },
  {
    id: 'landmark/lsf-report-end',
    role: 'landmark',
    marks: 'end',
    cues: ['is above this job'],
    pattern: /^The output \(if any\) is above this job summary/,
    summary: "LSF's report on the job ends.",
    source: 'LSF',
    matches: ['The output (if any) is above this job summary.'],
  },
];
