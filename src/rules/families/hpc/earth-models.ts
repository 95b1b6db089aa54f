import type { Rule } from '../../../model/rule.js';
import { FIND_PATH } from '../system/advice.js';
import { withAnyPath } from '../system/patterns.js';
import { BLOW_UP_CAVEAT, CHANGE_RANKS, SHORTEN_THE_STEP } from './advice.js';

export const earthModelRules: Rule[] = [
  {
    id: 'earth-model/cfl',
    role: 'start',
    category: 'numerical',
    force: 'omen',
    cues: ['points exceeded', 'cfl violat', 'cfl condition', 'cfl criteri', 'extreme surface', 'bad departure'],
    pattern:
      /points exceeded (?:[vw]_)?(?:cfl|W_CRITICAL_CFL)|CFL violat(?:ion|ed)(?!s?:? *(?:= *)?0\b)|CFL (?:condition|criterion) (?:is |was )?(?:likely )?(?:violated|exceeded)|Extreme surface sfc_state detected|bad departure points/i,
    summary: 'The model became unstable: the flow crosses more than a cell in one time step.',
    caveat: 'A run can survive a few brief violations.',
    advice: SHORTEN_THE_STEP,
    source: 'WRF, MOM6, CICE',
    matches: [
      'd01 2018-01-09_05:21:00            4  points exceeded cfl=2 in domain d01 at time 2018-01-09_05:21:00 hours',
    ],
    rejects: ['CFL violations: 0'],
  },
  {
    id: 'earth-model/blown-up',
    role: 'start',
    category: 'numerical',
    force: 'fatal',
    cues: [
      'reproducing_',
      'truncated too many',
      'stopping calculation',
      'due to extreme',
      'heading out of bounds',
      'rstarfac',
      'blowing-up',
      'termination: blowup',
      'stp_ctl',
      'pressure table overflow',
      'negative layer thick',
      'nan found in',
      'one or more of the',
    ],
    pattern:
      /NaN in input field of reproducing_\w+|Overflow in reproducing_\w+|Ocean velocity has been truncated too many times|(?:STOPPING CALCULATION at Iter|stops due to EXTREME|SOLUTION IS HEADING OUT OF BOUNDS)|too SMALL rStarFac|Blowing-up: Saving latest model state|MAIN: Abnormal termination: BLOWUP|stp_ctl ?: (?:the zonal velocity|\|ssh\||NEGATIVE|NaN)|saturation vapor pressure table overflow|ERROR.{0,60}negative layer thickness|NaN found in field|One or more of the (?:output from CLM|CTSM cap \w+ fields).{0,40}NaN/,
    summary: 'The model blew up.',
    caveat: BLOW_UP_CAVEAT,
    advice: SHORTEN_THE_STEP,
    source: 'MOM6, MITgcm, ROMS, NEMO, FMS, CESM',
    matches: [
      'FATAL from PE    12: NaN in input field of reproducing_EFP_sum(_2d).',
      'SOLUTION IS HEADING OUT OF BOUNDS: tMin,tMax= -1.2E+05  3.1E+04',
    ],
  },
  {
    id: 'earth-model/decomposition',
    role: 'start',
    category: 'config',
    force: 'fatal',
    cues: ['decomposed', 'reduce the mpi rank', 'not equal to npx', 'mpp_define_domains', 'too small for this many'],
    pattern:
      /domain size is too small for this many processors|Minimum decomposed computational patch size|Reduce the MPI rank count|No\. of (?:processes|procs)=? *\d* *not equal to nPx\*nPy|FATAL.{0,40}MPP_DEFINE_DOMAINS.*/i,
    summary: "The model's grid cannot be divided among this many ranks.",
    caveat: 'With nests, the smallest domain sets the limit.',
    advice: CHANGE_RANKS,
    source: 'WRF, MITgcm, FMS',
    matches: [
      'For domain            1 , the domain size is too small for this many processors, or the decomposition aspect ratio is poor.',
    ],
  },
  {
    id: 'earth-model/no-input',
    role: 'start',
    category: 'missing-file',
    force: 'fatal',
    cues: ['error opening', 'getfil', 'missing file', 'open failure for'],
    pattern: withAnyPath(
      /error opening (?:\S{0,200}\/)?(?:wrf(?:input|bdy|rst|lowinp|fdda)|met_em)\S*|GETFIL\)?: FAILED to get|Model \w+ missing file|open failure for \S+\.TBL/,
    ),
    summary: ({ path }) => `The model could not open ${path ?? 'one of its input files'}.`,
    caveat: "The file's name is built from the dates and domains in the namelist.",
    advice: FIND_PATH,
    source: 'WRF, CESM',
    matches: [' program wrf: error opening wrfinput_d01 for reading ierr=       -1021'],
  },
  {
    id: 'earth-model/input-mismatch',
    role: 'start',
    category: 'config',
    force: 'fatal',
    cues: ['size mismatch', 'mismatch between namelist', 'ran out of valid', 'mismatch between input'],
    pattern:
      /input_wrf\.F: ?SIZE MISMATCH|Mismatch between (?:namelist and (?:global attribute|input file)|input file and namelist)|Ran out of valid boundary conditions/i,
    summary: 'The namelist and the input files describe different grids or periods.',
    caveat: 'The input files may be left over from an earlier set-up.',
    advice: {
      kind: 'fix',
      action: 'Make the namelist agree with `ncdump -h` of the inputs, or run the preprocessing again.',
      expect: 'The model reads its inputs for the whole period.',
    },
    source: 'WRF',
    matches: ['d01 2020-01-01_00:00:00  input_wrf.F: SIZE MISMATCH:  namelist num_metgrid_levels =           32'],
  },
  {
    id: 'earth-model/stopped',
    role: 'follow',
    cues: ['model did not complete', 'run fail', 'abnormal end: s/r all_proc', 'submitted to shr_'],
    pattern:
      /ERROR: RUN FAIL: Command.*|ERROR: Model did not complete.*|ERROR: Unknown error submitted to shr_\w+|STOP ABNORMAL END: S\/R ALL_PROC_DIE/,
    summary: 'The model stopped at an error.',
    fetch: {
      what: "The model's own logs in its run folder (cesm.log, STDERR.0000).",
      files: ['cesm.log*', 'STDERR.*'],
    },
    source: 'CIME, MITgcm',
    matches: ["ERROR: RUN FAIL: Command 'mpirun -np 128 cesm.exe' failed"],
  },
  {
    id: 'earth-model/defaults',
    role: 'noise',
    cues: ['using registry defaults'],
    pattern: /Namelist \w+ not found in namelist\.input\. Using registry defaults/,
    summary: 'WRF uses its defaults for an optional namelist.',
    source: 'WRF',
    matches: ['Namelist logging not found in namelist.input. Using registry defaults for variables in logging.'],
  },
];
