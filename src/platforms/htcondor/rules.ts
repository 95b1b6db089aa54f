import { rulingRules, type Terms } from '../batch/saved/rulings.js';

export const TERMS: Terms = {
  id: 'htcondor',
  source: 'HTCondor',
  time: 'the setting that the message names',
  memory: '`request_memory`',
  history: '`condor_history`',
};

export const htcondorRules = rulingRules(TERMS, {
  'time-limit': {
    cues: ['exceeded allowed', 'wall time exceeded'],
    pattern: /The job exceeded allowed (?:job|execute) duration|due to wall time exceeded/,
    matches: ['The job exceeded allowed execute duration of 20:00:00'],
  },
  'memory-limit': {
    cues: ['gone over', 'used too much memory'],
    pattern: /Job has gone over (?:cgroup )?memory limit of \d+|Your job used too much memory/,
    matches: ['Job has gone over cgroup memory limit of 5120 megabytes. Peak usage: 5118 megabytes.'],
  },
  cancelled: {
    cues: ['aborted by the user', 'via condor_rm'],
    pattern: /Job was aborted by the user|^via condor_rm/,
    matches: ['009 (259.000.000) 03/06 13:23:26 Job was aborted by the user.'],
  },
});
