import type { Rule } from '../../../model/rule.js';
import { CORRECT_SETTING, SETTING_CAVEAT } from '../system/advice.js';
import { CHANGE_RANKS } from './advice.js';

const SCF = {
  role: 'start',
  category: 'numerical',
  summary: 'The self-consistent field did not converge.',
  caveat: 'More cycles help only if the energy was still falling steadily.',
  advice: {
    kind: 'fix',
    action:
      'Check the geometry, charge and spin, then restart with a steadier solver: SCF=XQC in Gaussian, SlowConv in ORCA, less mixing in plane-wave codes.',
    expect: 'The change in energy falls from cycle to cycle instead of swinging.',
  },
} as const;

export const electronicStructureRules: Rule[] = [
  {
    ...SCF,
    id: 'scf/failed',
    force: 'fatal',
    cues: [
      'convergence failure',
      'convergence not achieved',
      'scf not converged',
      'could not converge scf',
      'not fully converged',
      'failed to converge',
    ],
    pattern:
      /Convergence failure -- run terminated|convergence NOT achieved after +\d+ iterations: stopping|SCF NOT CONVERGED AFTER|Could not converge SCF iterations|^\s*Calculation failed to converge|This wavefunction IS NOT FULLY CONVERGED|SCF failed to converge/,
    source: 'Gaussian, Quantum ESPRESSO, ORCA, Psi4, NWChem, Q-Chem',
    matches: [
      ' Convergence failure -- run terminated.',
      '     convergence NOT achieved after 100 iterations: stopping',
    ],
  },
  {
    ...SCF,
    id: 'scf/struggling',
    force: 'omen',
    cues: ['criterion not met', 'scf run not', 'is not hermitian', 'brmix', 'self-consistency was not'],
    pattern:
      /Convergence criterion not met|SCF run NOT converged|Sub-Space-Matrix is not hermitian|BRMIX: very serious problems|electronic self-consistency was not achieved/,
    source: 'Gaussian, CP2K, VASP',
    matches: [
      ' >>>>>>>>>> Convergence criterion not met.',
      ' WARNING: Sub-Space-Matrix is not hermitian in DAV            4',
    ],
  },
  {
    id: 'scf/diagonalisation',
    role: 'start',
    category: 'numerical',
    force: 'fatal',
    cues: [
      'zpotrf failed',
      'edddav',
      'pssyevx',
      'pdsyevx',
      'problems computing chol',
      'not positive definite',
      'too many bands are',
      'charge is wrong',
      'cholesky decompos',
      'fexcp',
      'fexcf',
    ],
    pattern:
      /Error EDDDAV: Call to \w+ failed|LAPACK: Routine ZPOTRF failed|ERROR in subspace rotation P[SD]SYEVX|problems computing cholesky|S matrix not positive definite|too many bands are not converged|^\s*charge is wrong|Cholesky decompos\w+ failed|ERROR FEXC[PF]: supplied [Ee]xchange-correlation table/,
    summary: 'The electronic solver broke down.',
    caveat: 'Some library versions and rank counts fail this way on a sound input.',
    advice: {
      kind: 'check',
      action:
        'Look for atoms that are too close, delete the old wavefunction files, and try another algorithm (ALGO in VASP, `diagonalization` in Quantum ESPRESSO).',
      expect: 'The structure has an overlap, or the fresh start converges.',
    },
    source: 'VASP, Quantum ESPRESSO, CP2K',
    matches: ['Error EDDDAV: Call to ZHEGV failed. Returncode =   7 1   8', '     problems computing cholesky'],
  },
  {
    id: 'scf/optimisation',
    role: 'start',
    category: 'numerical',
    force: 'fatal',
    cues: [
      'zbrent: fatal',
      'steps exceeded',
      'formbx had',
      'error in internal coord',
      'linear angle in',
      'tors failed',
      'bend failed',
      'de0s is positive',
    ],
    pattern:
      /ZBRENT: fatal error|-- Number of steps exceeded|FormBX had a problem|Error in internal coordinate system|Linear angle in (?:Bend|Tors)|(?:Tors|Bend) failed for|dE0s is positive which should never happen/,
    summary: 'The geometry optimisation could not go on.',
    caveat: 'It may already be as near the minimum as the accuracy of the forces allows.',
    advice: {
      kind: 'fix',
      action: 'Restart from the last geometry with a tighter SCF, and another optimiser or Cartesian coordinates.',
      expect: 'The forces keep falling.',
    },
    source: 'VASP, Gaussian, Quantum ESPRESSO',
    matches: ['ZBRENT: fatal error in bracketing', '    -- Number of steps exceeded,  NStep= 100'],
  },
  {
    id: 'scf/bad-structure',
    role: 'start',
    category: 'input-data',
    force: 'fatal',
    cues: [
      'combination of multiplicity',
      'and number of electrons',
      'small interatomic',
      'atoms too close',
      'number of potentials',
      'error reading poscar',
      'overlap!',
      'atomic number out',
    ],
    pattern:
      /The combination of multiplicity +\d+ and +\d+ electrons is impossible|multiplicity \(\d+\) is \w+ and number of electrons|Small interatomic distances encountered|^\s*Atoms too close|number of potentials on File POTCAR incompatible|[Ee]rror reading POSCAR|atoms # *\d+ and # *\d+ overlap!|Atomic number out of range for/,
    summary: 'The structure does not fit its charge, spin or basis, or has atoms on top of each other.',
    caveat: 'Wrong units, or a lost hydrogen, give the same messages.',
    advice: {
      kind: 'fix',
      action: 'View the structure, count its electrons, and check that each element has a basis or potential.',
      expect: 'The first SCF cycle starts.',
    },
    source: 'Gaussian, ORCA, VASP, Quantum ESPRESSO',
    matches: [' The combination of multiplicity 1 and    49 electrons is impossible.'],
  },
  {
    id: 'scf/bad-input',
    role: 'start',
    category: 'config',
    force: 'fatal',
    cues: [
      'qperr',
      'end of file in zsymb',
      'end of file reading',
      'as input.',
      'bad line in namelist',
      'error reading item',
      'unrecognized or duplicated',
      'found an unknown',
    ],
    pattern:
      /QPErr --- |End of file (?:in ZSymb|reading (?:connectivity|basis))|Wanted an? [\w ]{1,30} as input\.|bad line in namelist|Error reading item '?\w+'? from file INCAR|UNRECOGNIZED OR DUPLICATED KEYWORD|found an unknown (?:keyword|subsection)/,
    summary: 'The program could not parse its input file.',
    caveat: SETTING_CAVEAT,
    advice: {
      ...CORRECT_SETTING,
      action:
        'Correct the keyword or section that the output shows beside this message, and check the blank lines and closing marks of the input.',
    },
    source: 'Gaussian, Quantum ESPRESSO, VASP, ORCA, CP2K',
    matches: [' QPErr --- A syntax error was detected in the input line.'],
  },
  {
    id: 'scf/memory',
    role: 'start',
    category: 'host-oom',
    force: 'fatal',
    cues: ['galloc', 'out-of-memory error in', 'increase maxcore', 'not enough memory to run', 'ma error'],
    pattern:
      /galloc: +could not allocate memory|Out-of-memory error in routine|[Pp]lease increase MaxCore|Not enough memory to run \w+|MA error: MA_\w+: not enough/,
    summary: 'The calculation needs more memory than its input or its job allows.',
    caveat: "The input's own figure can be too low for the method, or too high for the job.",
    advice: {
      kind: 'fix',
      action:
        "Set the input's memory (%mem, or %maxcore times the ranks) to about 75% of the job's, and raise both if need be.",
      expect: 'The step that failed completes.',
    },
    source: 'Gaussian, ORCA, NWChem',
    matches: ['galloc:  could not allocate memory.'],
  },
  {
    id: 'gaussian/scratch-full',
    role: 'start',
    category: 'disk-full',
    force: 'fatal',
    cues: ['erroneous write'],
    pattern: /Erroneous write(?:\.| during file extend)/,
    summary: 'Gaussian could not write its scratch file.',
    caveat: 'A quota or a file size limit has the same effect as a full disk.',
    advice: {
      kind: 'fix',
      action: 'Point GAUSS_SCRDIR at a larger scratch space, and delete old .rwf files.',
      command: 'df -h "$GAUSS_SCRDIR"',
      expect: 'There is room for the .rwf file to grow.',
    },
    source: 'Gaussian',
    matches: ['Erroneous write. Write 8192 instead of 16384.'],
  },
  {
    id: 'scf/too-many-ranks',
    role: 'start',
    category: 'config',
    force: 'fatal',
    cues: ['have no planes', 'have no k-points', 'have no g-vectors', 'm_divide', 'invalid number of pools'],
    pattern:
      /some (?:processors|nodes) have no (?:planes|k-points|G-vectors)|M_divide: can not subdivide|invalid number of pools/,
    summary: 'The calculation cannot be divided among this many ranks.',
    caveat: 'Pools, bands and images each have to divide the rank count.',
    advice: CHANGE_RANKS,
    source: 'Quantum ESPRESSO, VASP',
    matches: ['     some nodes have no k-points'],
  },
  {
    id: 'scf/terminated',
    role: 'follow',
    reasonAbove: true,
    cues: ['error termination', 'i refuse to continue', 'aborting the run', 'current input line'],
    pattern:
      /Error termination (?:via Lnk1e|request processed by link)|ORCA finished by error termination|I REFUSE TO CONTINUE WITH THIS SICK JOB|\.\.\.\. aborting the run|^current input line :/,
    summary: 'The program stopped at an error.',
    fetch: { what: "The job's standard error, where the system or MPI may have said why the program stopped." },
    source: 'Gaussian, ORCA, VASP, NWChem',
    matches: [' Error termination via Lnk1e in /apps/g16/l502.exe at Mon Mar  4 03:41:19 2024.'],
  },
];
