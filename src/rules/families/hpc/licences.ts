import type { Rule } from '../../../model/rule.js';

export const licenceRules: Rule[] = [
  {
    id: 'licence/server-unreachable',
    role: 'start',
    category: 'resource-limit',
    cues: ['license'],
    pattern:
      /(?:(?:Cannot|Unable to|Failed to|Could not) connect to (?:the )?(?:FLEXlm )?licen[sc]e server|License server (?:machine|system) is down|License Manager Error -(?:15|16|96|97)\b).*/i,
    summary: 'The job could not reach its licence server.',
    caveat: 'The server may be up, and closed to compute nodes.',
    advice: {
      kind: 'check',
      action: 'From a compute node, query the server that the job names in LM_LICENSE_FILE or its like.',
      command: 'lmutil lmstat -a',
      expect: 'It cannot connect: correct the port and host, or tell whoever runs the server.',
    },
    source: 'FlexNet',
    matches: ['Cannot connect to license server system. (-15,570:115 "Operation now in progress")'],
  },
  {
    id: 'licence/refused',
    role: 'start',
    category: 'resource-limit',
    cues: ['licens', 'no such feature', 'feature has expired', 'flexlm error'],
    pattern:
      /Licensed number of users already reached|License checkout failed|License Manager Error(?! -(?:15|16|96|97)\b)|(?:FlexNet Licensing|FLEXlm) error|No such feature exists|(?:Feature|License) has expired|(?:(?:Unable|Failed) to|Could not|Cannot) (?:check ?out|obtain|acquire) (?:[\w-]+ ){0,3}licen[sc]e|(?:Not enough|Insufficient) (?:[\w-]+ ){0,3}licen[sc]es|No (?:valid )?(?:\w+ )?licen[sc]es? (?:is |are )?(?:available|found)|size-limited license/i,
    summary: 'No licence was available for the program.',
    caveat: 'The licences may be all in use, expired, or not cover this feature or this many cores.',
    advice: {
      kind: 'check',
      action: 'See who holds the licences, then have the scheduler wait for one, or use fewer cores.',
      command: 'lmutil lmstat -a',
      expect: 'All seats of the feature are in use, or the feature is not listed.',
    },
    source: 'FlexNet, MATLAB, Abaqus, ANSYS, Gurobi',
    matches: ['License checkout failed.', 'Licensed number of users already reached. (-4,342)'],
  },
];
