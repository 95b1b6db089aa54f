import type { Rule } from '../../../model/rule.js';
import { CORRECT_SETTING, FIND_PATH, SETTING_CAVEAT } from '../system/advice.js';
import { BLOW_UP_CAVEAT, CHANGE_RANKS, RELAX_THE_SYSTEM } from './advice.js';

export const gromacsRules: Rule[] = [
  {
    id: 'gromacs/constraints-strained',
    role: 'start',
    category: 'numerical',
    force: 'omen',
    cues: [
      'lincs warning',
      'listed nonbonded',
      'can not be settled',
      'pressure scaling more',
      'larger than the table limit',
      'shake did not',
    ],
    pattern:
      /LINCS WARNING|can not be settled|[Pp]ressure scaling more than 1%|Listed nonbonded interaction between particles|larger than the table limit|Shake did not converge/,
    summary: 'The simulation became unstable: atoms moved too far for their constraints.',
    caveat: 'A few of these during energy minimisation are harmless.',
    advice: RELAX_THE_SYSTEM,
    source: 'GROMACS',
    matches: [
      'Step 8311, time 16.622 (ps)  LINCS WARNING',
      'step 8313: One or more water molecules can not be settled.',
    ],
  },
  {
    id: 'gromacs/blown-up',
    role: 'start',
    category: 'numerical',
    force: 'fatal',
    cues: [
      'too many lincs',
      'communicated to pme',
      'bonded interactions could',
      'moved more than',
      'moved too far',
      'total potential energy is',
      'atom is not finite',
    ],
    pattern:
      /Too many LINCS warnings|particles communicated to PME (?:rank|node) \d+ are more than|of the \d+ bonded interactions could not be calculated|moved more than the distance allowed by the domain decomposition|moved too far between two domain decomposition steps|The total potential energy is \S+ which is (?:not finite|extremely high)|force on at least one atom is not finite/,
    summary: 'The simulation blew up.',
    caveat: BLOW_UP_CAVEAT,
    advice: RELAX_THE_SYSTEM,
    source: 'GROMACS',
    matches: ['Too many LINCS warnings (1000)', 'Step 100: The total potential energy is nan, which is not finite.'],
  },
  {
    id: 'gromacs/decomposition',
    role: 'start',
    category: 'config',
    force: 'fatal',
    cues: [
      'no domain decomposition',
      'your choice of number of mpi',
      'smaller than the cell size',
      'multiple of the number of',
      'mpi ranks is only supported',
      'contains a large',
    ],
    pattern:
      /There is no domain decomposition for \d+|The number of ranks (?:you )?selected .{0,40}?\(\d+\) contains a large|Your choice of number of MPI ranks and amount of resources|The initial cell size \S+ is smaller than the cell size limit|number of ranks \(\d+\) is not a (?<multiple>multiple) of the number of|Setting the number of thread-MPI ranks is only supported/,
    summary: 'GROMACS cannot divide this system among the ranks and threads that it was given.',
    caveat: 'Very long bonded distances, as from a broken molecule, also force large cells.',
    advice: {
      ...CHANGE_RANKS,
      action: ({ multiple }) =>
        multiple
          ? 'Use a number of MPI ranks that is a multiple of the number of simulations (-multidir).'
          : 'Use fewer MPI ranks, with 2 to 8 OpenMP threads each (-ntomp).',
    },
    source: 'GROMACS',
    matches: [
      'The number of ranks selected for particle-particle work (13) contains a large',
      'There is no domain decomposition for 96 ranks that is compatible with the',
    ],
  },
  {
    id: 'gromacs/topology',
    role: 'start',
    category: 'input-data',
    force: 'fatal',
    cues: [
      'coordinates in coordinate',
      'residue topology',
      'no such moleculetype',
      'atomtype ',
      'in rtp entry',
      'invalid order for',
    ],
    pattern:
      /number of coordinates in coordinate file|not found in residue topology database|No such moleculetype|Atomtype \S+ not found|was not found in rtp entry|Invalid order for directive/,
    summary: 'The topology, the structure and the force field do not agree.',
    caveat: 'Running `solvate` or `genion` twice adds their molecules to the topology twice.',
    advice: {
      kind: 'fix',
      action: 'Make the includes and [ molecules ] in the .top file match the structure, in names, counts and order.',
      expect: '`gmx grompp` writes the .tpr file.',
    },
    source: 'GROMACS',
    matches: ['number of coordinates in coordinate file (solv.gro, 33876)'],
  },
  {
    id: 'gromacs/no-file',
    role: 'start',
    category: 'missing-file',
    force: 'fatal',
    cues: ['is not accessible', 'and the default file', 'file input/output error'],
    pattern:
      /(?:File|and the default file) '(?<path>[^']+)' does not(?: exist or is not accessible|$)|^\s*File input\/output error:/,
    summary: ({ path }) => (path ? `GROMACS cannot find ${path}.` : 'GROMACS could not open or write a file.'),
    caveat: 'A missing .tpr or .gro file means that the step before failed.',
    advice: FIND_PATH,
    source: 'GROMACS',
    matches: [
      'File input/output error:',
      "    File 'npt.tpr' does not exist or is not accessible.",
      "    Required option was not provided, and the default file 'topol' does not",
    ],
  },
  {
    id: 'gromacs/bad-settings',
    role: 'start',
    category: 'config',
    force: 'fatal',
    cues: ['too many warnings', 'in input file(s)', 'is longer than half'],
    pattern:
      /^Too many warnings \(\d+\)|There (?:was|were) \d+ errors? in input file\(s\)|The (?:cut-off length|pair-list cut-off \([^)]+\)) is longer than half/,
    summary: '`grompp` refused the run parameters.',
    caveat: SETTING_CAVEAT,
    advice: {
      ...CORRECT_SETTING,
      action: 'Correct each numbered ERROR and WARNING that `grompp` lists, rather than raising -maxwarn.',
    },
    source: 'GROMACS',
    matches: ['Too many warnings (2).', 'There was 1 error in input file(s)'],
  },
  {
    id: 'gromacs/version',
    role: 'start',
    category: 'environment',
    force: 'fatal',
    cues: ['reading tpx file'],
    pattern: /[Rr]eading tpx file \((?<path>[^)]+)\) version \d+ with version \d+/,
    summary: ({ path }) => `${path} was made by a newer GROMACS than the one that the job ran.`,
    caveat: 'Checkpoints are tied to a version too.',
    advice: {
      kind: 'fix',
      action: 'Load the same GROMACS for `grompp` and `mdrun`.',
      expect: '`mdrun` reads the file.',
    },
    source: 'GROMACS',
    matches: ['reading tpx file (md.tpr) version 127 with version 119 program'],
  },
];
