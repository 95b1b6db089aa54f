import { rulingRules, type Terms } from '../batch/saved/rulings.js';

export const TERMS: Terms = {
  id: 'grid-engine',
  source: 'Grid Engine',
  time: '`-l h_rt`',
  memory: '`-l h_vmem`',
  history: '`qacct -j`',
};

export const gridEngineRules = rulingRules(TERMS, {
  'time-limit': {
    cues: ['exceeded hard wallclock', 'enforced h_rt'],
    pattern: /exceeded hard wallclock time|enforced h_rt limit/,
    matches: ['failed       44  : execd enforced h_rt limit'],
  },
  'memory-limit': {
    cues: ['exceeds job hard limit', 'enforced h_vmem', 'enforced h_rss'],
    pattern: /exceeds job hard limit "h_(?:vmem|rss)"|enforced h_(?:vmem|rss) limit/,
    matches: ['failed       46  : execd enforced h_vmem limit'],
  },
});
