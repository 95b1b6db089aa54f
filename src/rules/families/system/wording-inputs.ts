import type { StartRule } from '../../../model/rule.js';
import { FIND_PATH } from './advice.js';
import { withAnyPath } from './patterns.js';
import { anyOf, CANNOT, VAGUE, words } from './wording.js';

const FILE = `(?:files?|director(?:y|ies)|dir|folder|path|checkpoint|database|index|dataset|bucket)`;
const FILE_NAME = String.raw`(?:/[\w.-]+|\w\.[a-z]\w{0,7})`;
const ABSENT = `(?:not (?:be )?(?:found|opened|located|present|accessible)|(?:not|n't) (?:appear to |seem to )?exist|(?:is|are) (?:missing|absent))`;
const SETTING = `(?:options?|flags?|parameters?|keywords?|settings?|config(?:uration)?|namelist|directive|command[- ]line|(?:sub)?command)`;
const DATA = `(?:input|data|records?|rows?|lines?|header|file|format|columns?|fields?|entry|sequence|samples?|characters?|byte|magic|checksum)`;
const UNITS = String.raw`(?:columns|fields|rows|records|reads|samples|sequences|entries|variants|data)\b`;

export const inputWordingRules: StartRule[] = [
  {
    ...VAGUE,
    id: 'wording/missing-file',
    category: 'missing-file',
    cues: words(`not, cannot, can't, couldn't, doesn't, unable, failed, missing, open, nonexistent, non-existent,
      found, find, such, no input, absent, nosuch, can not, fail, match, without, no files`),
    pattern: withAnyPath(
      anyOf(
        String.raw`(?:\b${FILE}\b|${FILE_NAME}\b)[^;]{0,160}?(?<!command )${ABSENT}`,
        String.raw`${CANNOT} (?:find|locate|access|stat)\b(?!.{0,80}[io]n (?:your |the )?\$?PATH(?![\w/]| ?['":]| /))(?:.{0,60}?\b${FILE}\b|(?: \w+){0,3}:? \S{0,200}?${FILE_NAME})`,
        String.raw`(?:${CANNOT} open|(?:error|failed) (?:while |in |on |in routine \S+ \(\d+\): )?open(?:ing|(?=:)))\b(?! (?:\w+ )?(?:display|socket|device|port))`,
        String.raw`\b(?:missing|non-?existent|no such) (?:\w+ ){0,2}${FILE}\b`,
        String.raw`\bno (?:\S+ ){0,3}${FILE} (?:\w+ )?found|\bcould find (?:neither|no)\b`,
        String.raw`(?:not found|not exist): ['"]?\S{0,200}?${FILE_NAME}`,
        String.raw`${CANNOT} read (?:the |from )?(?:\w+ )?file\b|${CANNOT} read \S{0,200}?${FILE_NAME}$|\bno (?:\w+ )?input files?\b(?! (?:specified|given|provided))|: not a (?:regular )?file\b`,
        String.raw`\b(?:Path|Blob|Object|Bucket)NotFound|\bNoSuch(?:Key|Bucket)\b|\b${FILE}\b.{0,160}?(?:was|has) not (?:been )?(?:created|written|generated|produced)`,
        String.raw`\b(?:INCAR|POSCAR|POTCAR|KPOINTS|WAVECAR|CHGCAR)\b.{0,20}?${ABSENT}|\bno (?:INCAR|POSCAR|POTCAR|KPOINTS) found`,
        String.raw`\bno (?:\w+ ){0,2}(?:files?|URLs|objects|paths?) (?:\w+ )?match|\bmatched no (?:files|objects)|\bno input \w+ (?:were |was )?found|\bfails? to (?:open|locate)\b|${CANNOT} (?:retrieve|load) (?:the )?index\b|\bwithout (?:an )?index|\bnot indexed`,
        String.raw`\bis not an? (?:existing|local|valid) (?:folder|directory|path)\b|\bnot a directory`,
      ),
    ),
    summary: ({ path }) => `The program could not find or open ${path ?? 'a file'}.`,
    advice: FIND_PATH,
    matches: [
      'ERROR: input file "mesh/wing.msh" does not exist',
      'FATAL: could not open restart.bin',
      'Error: cannot find the index for sample 3',
    ],
    rejects: ['ERROR: user not found', 'Error: cannot find a feasible solution'],
  },
  {
    ...VAGUE,
    id: 'wording/config',
    category: 'config',
    cues: words(`option, flag, missing, input, param, keyword, setting, config, namelist, directive, command,
      subcommand, argument, key, must, mutually, expected one, invalid, unknown, unsupported, unrecogni, required,
      should, has to, needs to, not, number of, no. of, specified, given, provided, cannot be, before, earlier,
      fatal io, only, but, ambiguous, understand, either, both, implemented, available, supported, unbound, error,
      arg, world, batch, decomposition, hyperparam, misconfig, choose, valid, please set, syntax, usage, already,
      empty, consistency, z-matrix, basis, removed`),
    pattern: anyOf(
      String.raw`\b(?:invalid|unknown|unrecogni[sz]ed|unsupported|illegal|unexpected|bad|missing|required|conflicting|incompatible|inconsistent|duplicate|no such|wrong) (?:(?:value|type) (?:\S+ )?(?:for|of|in) )?(?:\S+ ){0,2}?${SETTING}\b(?! argument)`,
      String.raw`\b(?:unknown|unrecogni[sz]ed|unsupported|missing(?: required)?|required) (?:arguments?|keys?)\b`,
      String.raw`\b${SETTING}\b.{0,80}?\b(?:is required|is missing|is invalid|must (?:be|have)|requires|not (?:be )?(?:valid|recogni[sz]ed|supported|allowed|set|specified|defined)|(?<!optimal parameters |command )not found|out of range|undefined|should be|cannot be)`,
      String.raw`\b(?:config(?:uration)?|parameter|control|settings) file (?:does(?: not|n't) (?:have|contain|define|specify)|has no|lacks)|\b(?:units?|keyword) (?:is |are )?missing|\b(?:error|problem) in (?:the )?input (?:file|deck|script|line)`,
      String.raw`\bconfig(?:uration)? ?(?:error|exception)|\breading (?:\w+ )?namelist|\b(?:expected|expects|requires?) (?:an? )?(?:\w+ ){0,6}config(?:uration)?\b|FATAL IO ERROR|(?:error|problem) (?:in|reading|parsing) (?:the )?(?:config|namelist|parameter|setting)`,
      String.raw`\s--[a-z][\w-]*.{0,60}?\b(?:required|must|invalid)|\b(?:invalid|must|required)\b.{0,60}?\s['"]?--[a-z]`,
      String.raw`\b(?:requires?|requested|needs?) \d+ (?:GPUs?|devices?|cores?|CPUs?|nodes?|ranks?)\b.{0,30}\b(?:only|but)\b|\bmust (?:be (?:one of|specified|set|provided|given|(?:evenly )?divisible|a multiple)|specify|provide)|mutually exclusive|expected one of`,
      String.raw`\b(?:unknown|unsupported|invalid|unrecogni[sz]ed) (?:\w+ )?(?:mode|method|solver|scheme|model|algorithm|backend|optimizer|preset|profile|choice|style|dataset|task|architecture|scheduler|strategy)\b|(?:^|: )(?:unknown|unrecogni[sz]ed) (?!error|exception|host|format)[a-z]+: ?['"]?[\w.-]+['"]?$`,
      String.raw`\b(?:must|should|has to|needs to) be (?:an? )?(?:strictly )?(?:positive|non-?negative|(?:greater|larger|less|smaller) than|at (?:least|most)|(?:\w+ )?between|in the range|power of|[<>]=? ?\d)|\bnot (?:evenly )?(?:divisible|a multiple|a power of)`,
      String.raw`\b(?:number of|no\. of) (?:MPI )?(?:processors|processes|procs|tasks|ranks|cores|threads)\b.{0,80}?(?:must|should|not (?:match|equal)|inconsistent|too (?:many|few|large|small)|exceeds)`,
      String.raw`\bno (?:\w+ ){1,3}(?:was |were )?(?:specified|given|provided)|\b(?:too (?:few|many)|(?:wrong|incorrect) number of) (?:command[- ]line )?arguments(?! (?:to|for|in) )|\binvalid argument (?:for|to) ['"]?-`,
      String.raw`\bcannot be (?:used|combined|specified|set) (?:together|with|when)|\bunknown \w+ \S+ in (?:the )?input|\b(?:end|stop)[ _]?(?:date|time)\b.{0,40}?(?:before|earlier than)`,
      String.raw`\b(?:ambiguous|undefined|unused|obsolete|deprecated and removed) ${SETTING}|\b(?:not|n't) (?:understand|recogni[sz]e|an? (?:recogni[sz]ed|valid|known)) (?:\S+ )?(?:${SETTING}|arguments?)\b|\bnamelist\b|\bmisconfig`,
      String.raw`\b(?:has|have|needs?) to be (?:specified|set|given|provided)|\b(?:keyword|argument|key) (?:\S+ )?(?:was|is) (?:not (?:provided|given|specified)|missing|required)|\bplease (?:specify|provide|choose)\b|\b(?:cannot|can't) (?:specify|set|use) both|\b(?:exactly|only|at least) one of\b.{0,120}?\b(?:must|can|should) be`,
      String.raw`\b(?:valid|available|supported|allowed|possible) (?:options|choices|values|modes) (?:are|is)\b|\bchoose from\b|\bshould be one of|\bvalidation of (?:\w+ )?parameters|\bsyntax error\b.{0,40}?\b(?:input|config)|\binput (?:syntax )?error\b`,
      String.raw`\b(?:world|batch|parallel)[_ ]size\b.{0,120}?(?:not equal|must|should|(?:not|n't) match|divisible)|\b(?:no|invalid|impossible) (?:\w+ )?decomposition|\btoo (?:small|large) for (?:this many|the number of)`,
      String.raw`\b(?:requested|required|desired) (?:number of )?(?:GPUs?|devices|cores|CPUs|slots)\b.{0,80}?\b(?:available|only)|\b(?:not enough|too few) (?:slots|GPUs|processors|cores|ranks)\b`,
      String.raw`^usage: \S+ |\balready exists\b.{0,80}?--(?:force|overwrite)|\boutput (?:directory|folder)\b.{0,200}?(?:must be|is not) empty|\bconsistency of input`,
      String.raw`\b(?:has been|was) removed\b.{0,60}?\bplease use|\w not (?:set|specified)\.?$|\bz-matrix\b|\bbasis (?:set|functions?)\b.{0,60}?(?:${ABSENT}|not (?:available|defined))|\bno basis (?:set|functions?)\b`,
    ),
    summary: 'The program rejected one of its settings.',
    advice: {
      kind: 'check',
      action: ({ name = 'the setting that the message objects to' }) =>
        `Find where ${name} comes from, in the job script or the program's own input, and correct it there.`,
      expect: 'The message is gone.',
    },
    matches: [
      "ERROR: unknown keyword 'tolerence' in section solver",
      'FATAL: parameter nsteps must be positive',
      'error: --reference is required',
    ],
    rejects: ["TypeError: f() got an unexpected keyword argument 'x'", 'OSError: [Errno 22] Invalid argument'],
  },
  {
    ...VAGUE,
    id: 'wording/input-data',
    category: 'input-data',
    cues: words(`must, incompatible, variance, levels, malformed, corrupt, truncated, pars, unexpected, premature,
      invalid, illegal, bad, mismatch, empty, not, duplicate, inconsistent, expected, unsorted, missing, wrong,
      unknown, unrecogni, unsupported, incomplete, decode, incorrect, too few, too many, number of, no valid,
      no usable, no objects, has no, have no, contain, found, left, remain, absent, exist, length, dimension, size,
      locus, snp, variant, sample, individual, sequence, contig, atom, residue, short read, read, ran out,
      degenerate, inverted, manifold, nonmanifold, array with, deseriali, convert, sorted, order, fewer, differ,
      longer, more than once, identify, ended, magic, fasta, fastq, bam, vcf, gtf, gff, bed, sam, cram, paired,
      element, token, unique, format, columns`),
    pattern: withAnyPath(
      anyOf(
        String.raw`\bis \S+, but must be (?:strictly )?(?:positive|non-?negative|greater than|less than|in the|finite)|\b(?:zero|low|no) variance|\b(?:2|two) or more levels|\bmissing values?\b`,
        String.raw`\b(?:assembly|genome|reference|contigs?|chromosomes?)\b.{0,100}?(?:not match|mismatch|incompatible)`,
        String.raw`\bmalformed|\bcorrupt(?:ed)?\b|\btruncated\b|\bunsorted\b|\bnot (?:\w+ )?sorted`,
        `pars(?:e|er|ing) ?(?:error|exception|fail)|(?:error|failed) (?:while )?parsing|${CANNOT} (?:parse|decode)`,
        String.raw`\b(?:unexpected|premature)(?:ly)? (?:EOF|end[- ]of)`,
        String.raw`\b(?:invalid|illegal|bad|unexpected|duplicated?|inconsistent|missing|wrong|incorrect|empty|incomplete) (?:\w+ ){0,2}?${DATA}\b(?! descriptor)`,
        String.raw`\b(?:unknown|unrecogni[sz]ed|unsupported) (?:\w+ )?format|\bnot (?:a valid (?:\S+ ){0,2}|an? (?!regular)\S+ )file\b|\bnot in (?:\S+ ){1,2}format`,
        String.raw`\b(?:file|input|dataset|table)\b.{0,100}?\b(?:is|was) empty|\b(?:checksum|md5|sha\d*|crc|hash)\b.{0,30}?(?:mismatch|not match)`,
        String.raw`\b(?:line \d+|while reading)\b.{0,200}?\bexpected\b.{0,200}?\b(?:found|got)\b|\bexpected \d+ (?:columns|fields|values|records|rows|bytes)|\bcolumns?\b.{0,80}?${ABSENT}`,
        String.raw`\b(?:too (?:few|many)|(?:wrong|incorrect|unequal|different) number of) ${UNITS}|\b(?:has|have|contains?) no ${UNITS}|\bno (?:valid|usable) (?:\w+ )?${UNITS}|\bno ${UNITS} (?:were )?(?:found|left|remain)`,
        String.raw`\b(?:number of ${UNITS}|dimensions?|lengths?|sizes?)\b.{0,60}?\b(?:file|record|input|table)\b.{0,80}?(?:not|n't) (?:match|agree)|\blengths? differs?`,
        String.raw`\b(?:variable|field|column|dimension|attribute|key|sample|contig|chromosome) \S+ (?:(?:was |is )?not (?:found|present) in|(?:is )?missing from|does not exist in) .{0,80}?(?:file|dataset|table|header|\.\w{2,5}\b)`,
        String.raw`\bshort read(?=:| from| on)|\b(?:end[- ]of[- ]file|EOF) (?:\w+ )?(?:while|during|when) read|ran out of input|${CANNOT} read (?:the )?(?:\w+ )?(?:header|record|line|row|block)|${CANNOT} read (?:\w+ ){1,3}from\b|error reading (?:\S+ ){0,3}(?:header|record|line|row|block|stream)|\b(?:locus|snp|variant|sample|individual|read|sequence|contig|atom|residue) \S+ (?:has|is|contains|does not)\b`,
        String.raw`\binvalid (?:UTF-?8|literal for (?:int|float))|\b(?:degenerate|inverted|non-?manifold) (?:elements?|cells?|faces?|mesh)|no objects to concatenate|array with 0 sample`,
        String.raw`\b(?:error|failed) (?:while )?deseriali[sz]ing|${CANNOT} (?:deseriali[sz]e|convert string|identify (?:\w+ )?file)|\b(?:file|stream|data) ended (?:before|early|premature)|\bmagic (?:number|bytes|string)`,
        String.raw`\bmust be (?:\w+[ -])?sorted|\b(?:records?|alignments?|reads|positions?)\b.{0,20}?out of order|\bout of order (?:records?|positions?)|\b(?:fewer|more) (?:${UNITS}|tokens\b).{0,60}?\b(?:than|file)|\bline \d+\b.{0,40}?\b(?:fewer|did not have|too (?:few|many|short)|has \d+)`,
        String.raw`\b(?:different|unequal|inconsistent) (?:line |read |sequence )(?:lengths?|names)|\b(?:quality|sequence) (?:\w+ )?length is not equal|\b(?:improperly|not properly) paired|\b(?:name|sample|id|sequence) (?:\S+ )?(?:appears|occurs) more than once`,
        String.raw`\b(?:prompt|input|sequence)\b.{0,40}?\b(?:longer|larger) than\b.{0,40}?(?:max|context)|\bmaximum context length`,
        String.raw`\b(?:invalid|no valid|not a valid|bad|not (?:defined|found|present) in the)\b.{0,40}?\b(?:FAST[AQ]|[SB]AM|CRAM|[VB]CF|G[TF]F3?|BED)\b|\b(?:format|sample ?sheet) (?:error|exception)|\b(?:file|input|data) format\b.{0,30}?(?:not|n't) (?:recogni[sz]ed|supported|valid)`,
        String.raw`\bNone of \[.{0,400}?are in the \[columns\]`,
      ),
    ),
    summary: ({ path }) => `The program could not use the contents of ${path ?? 'an input'}.`,
    advice: {
      kind: 'check',
      action: ({ path }) =>
        `Look in ${path ?? 'the input'} for what the message objects to, and correct it there or in the step that wrote it.`,
      expect: 'The message is gone. If the input is sound, check the options that it is read with.',
    },
    matches: ['ERROR: malformed record at line 8812', 'error: row 17: expected 12 columns, found 9'],
    rejects: ['OSError: [Errno 9] Bad file descriptor'],
  },
];
