import { rulingRules, type Terms } from '../batch/saved/rulings.js';

export const TERMS: Terms = {
  id: 'pbs',
  source: 'PBS',
  time: '`-l walltime`',
  memory: 'the `-l` resource that the message names',
  history: '`tracejob`',
};

export const pbsRules = rulingRules(TERMS, {
  'time-limit': {
    cues: ['job killed: ', 'exceeded its walltime', 'exceeded its cpu'],
    pattern: /job killed: (?:walltime|cput) \S+ exceeded limit|Job exceeded its (?:walltime|CPU time) limit/,
    matches: ['=>> PBS: job killed: walltime 86432 exceeded limit 86400'],
  },
  'memory-limit': {
    cues: ['job killed: ', 'cgroup mem', 'memory resource limit', 'exceeded memory allocation'],
    pattern:
      /job killed: (?:p?v?mem|swap) .{1,60}?exceeded limit|Cgroup mem(?:sw|ory)? limit exceeded|Job exceeded a memory resource limit|has exceeded memory allocation on node/,
    matches: ['=>> PBS: job killed: mem 8912340kb exceeded limit 8388608kb'],
  },
  'other-limit': {
    cues: ['job killed: '],
    pattern: /job killed: ncpus .{1,40}?exceeded limit/,
    matches: ['=>> PBS: job killed: ncpus 15.7 exceeded limit 4 (sum)'],
  },
  cancelled: {
    cues: ['deleted at request'],
    pattern: /Job deleted at request of/,
    matches: ['Job deleted at request of root@head'],
  },
  'node-lost': {
    cues: ['requested job'],
    pattern: /job killed: node \d+ \((?<host>[^)]+)\) requested job (?:die|terminate)/,
    matches: ["=>> PBS: job killed: node 3 (cn044) requested job terminate, 'EOF' (code 1099)"],
  },
});
