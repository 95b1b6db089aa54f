import type { Rule } from '../../../model/rule.js';
import { CORRECT_SETTING, FIND_PATH, SETTING_CAVEAT } from '../system/advice.js';
import { firstOf, withAnyPath } from '../system/patterns.js';
import { EITHER_FILE, MATCH_REFERENCE } from './advice.js';

/** GATK and Picard. */
export const gatkRules: Rule[] = [
  {
    id: 'gatk/contigs-differ',
    role: 'start',
    category: 'input-data',
    layer: 'data',
    cues: [
      'in common among our input',
      'incompatible contigs',
      'badly formed genome',
      'sequence dictionar',
      'sequencelistsdiffer',
      'md5 mismatch',
      'unable to find entry for contig',
    ],
    pattern:
      /have incompatible contigs|Badly formed genome (?:unclippedLoc|loc)|SequenceListsDifferException|Sequence dictionar(?:y|ies) .{0,200}?(?:do(?:es)? not match|not the same|differ)|[Cc]ontig \S+ (?:is )?not (?:present|found) in the (?:\w+ )?sequence dictionary|Reference sequence MD5 mismatch|Unable to find entry for contig|were found in common among our input files/,
    summary: 'The inputs and the reference do not name the same contigs.',
    caveat: EITHER_FILE,
    advice: MATCH_REFERENCE,
    source: 'GATK, Picard, DeepVariant',
    matches: [
      'A USER ERROR has occurred: Input files reference and reads have incompatible contigs: No overlapping contigs found.',
      'A USER ERROR has occurred: Badly formed genome unclippedLoc: Query interval "chr20" is not valid for this input.',
      'htsjdk.samtools.util.SequenceUtil$SequenceListsDifferException: Sequence dictionaries are not the same size (195, 3366)',
    ],
  },
  {
    id: 'gatk/no-index',
    role: 'start',
    category: 'missing-file',
    cues: [
      'fasta dict file',
      'fasta index file',
      'index is required',
      'must support random access',
      'files are not indexed',
      'could not find dictionary',
    ],
    pattern: withAnyPath(
      /Fasta (?:dict|index) file .{1,800}? does not exist|An index is required but was not found|must support random access to enable|some input files are not indexed|Could not find dictionary next to reference/,
    ),
    summary: 'An input has no index or sequence dictionary beside it.',
    caveat: 'The index may exist, and not have been staged with its file.',
    advice: {
      kind: 'fix',
      action:
        'Create it (`samtools faidx`, `samtools dict`, `samtools index` or `gatk IndexFeatureFile`), and declare it as an input of the task.',
      expect: 'It lies next to its file when the tool runs.',
    },
    source: 'GATK, Picard',
    matches: [
      'A USER ERROR has occurred: Fasta dict file file:///ref/hg38.dict for reference file:///ref/hg38.fa does not exist.',
      'A USER ERROR has occurred: Traversal by intervals was requested but some input files are not indexed.',
    ],
  },
  {
    id: 'gatk/no-input',
    role: 'start',
    category: 'missing-file',
    cues: ['non-existent file', "couldn't read file", 'specified fasta file'],
    pattern: firstOf(
      /Cannot read non-existent file: (?:file:\/\/)?(?<path>\S+)/,
      /Couldn't read file (?:file:\/\/)?(?<path>\S+?)\. Error was: .{0,400}?(?:n't|not) exist/,
      /The specified fasta file \((?:file:\/\/)?(?<path>[^)]+)\) does not exist/,
    ),
    summary: ({ path }) => `${path} does not exist.`,
    caveat: 'A container sees only the folders that are mounted in it.',
    advice: FIND_PATH,
    source: 'GATK, htsjdk',
    matches: [
      'htsjdk.samtools.SAMException: Cannot read non-existent file: file:///data/a.bam',
      "A USER ERROR has occurred: Couldn't read file file:///data/a.vcf. Error was: It doesn't exist.",
    ],
  },
  {
    id: 'gatk/read-groups',
    role: 'start',
    category: 'input-data',
    layer: 'data',
    cues: [
      'list cannot be null',
      'cannot be empty',
      'read groups must be',
      'is malformed',
      'in single sample mode',
      'is not in bam header',
    ],
    pattern:
      /the sample list cannot be null or empty|samples cannot be empty|Number of read groups must be >= 1|is malformed: .{0,300}?(?:missing the|any) read group|Can only be used in single sample mode|is not in BAM header/,
    summary: "The reads' groups or sample names are missing, or are not those that the tool was given.",
    caveat: 'An input with no usable reads gives some of these messages too.',
    advice: {
      kind: 'check',
      action: 'List the @RG lines with `samtools view -H`. Set them when aligning, or with `samtools addreplacerg`.',
      expect: 'There is none, or their SM values are not the one sample expected.',
    },
    source: 'GATK',
    matches: [
      'java.lang.IllegalStateException: the sample list cannot be null or empty',
      'A USER ERROR has occurred: Number of read groups must be >= 1, but is 0',
    ],
  },
  {
    id: 'gatk/bad-argument',
    role: 'start',
    category: 'config',
    layer: 'config',
    cues: ['user error has occurred', 'is not a recognized option'],
    pattern:
      /USER ERROR has occurred: (?:Argument \S+ (?:was missing|has a bad value|cannot be)|Illegal argument value|Invalid argument|\S+ is not a valid command|No argument value)|\S is not a recognized option/,
    summary: 'The tool refused its command line.',
    caveat: SETTING_CAVEAT,
    advice: CORRECT_SETTING,
    source: 'GATK, Picard',
    matches: [
      "A USER ERROR has occurred: Argument reference was missing: Argument 'reference' is required",
      'A USER ERROR has occurred: genotyping-mode is not a recognized option',
    ],
  },
  {
    id: 'gatk/too-few-variants',
    role: 'start',
    category: 'input-data',
    cues: ['argumentexception: no data found', 'occurred: no data found', 'annotations with zero variance'],
    pattern:
      /(?:IllegalArgumentException|A USER ERROR has occurred): No data found|Found annotations with zero variance/,
    summary: 'The variants are too few, or too alike, to fit a recalibration model.',
    caveat: 'Training resources for another reference build overlap no variants either.',
    advice: {
      kind: 'fix',
      action: 'Recalibrate a larger call set, lower --max-gaussians, or drop the annotation that does not vary.',
      expect: 'VariantRecalibrator trains both of its models.',
    },
    source: 'GATK VariantRecalibrator',
    matches: ['java.lang.IllegalArgumentException: No data found.', 'A USER ERROR has occurred: No data found.'],
  },
  {
    id: 'gatk/workspace-exists',
    role: 'start',
    category: 'config',
    cues: ['genomicsdb workspace'],
    pattern: /Error creating GenomicsDB workspace: (?<path>\S+) already exists/,
    summary: ({ path }) => `The workspace ${path} exists already.`,
    caveat: 'It may be left from an attempt that failed for another reason.',
    advice: {
      kind: 'fix',
      action: 'Name a folder that does not exist yet, or add samples with --genomicsdb-update-workspace-path.',
      expect: 'The import starts.',
    },
    source: 'GATK GenomicsDBImport',
    matches: ['A USER ERROR has occurred: Error creating GenomicsDB workspace: /data/db already exists'],
  },
  {
    id: 'gatk/routine',
    role: 'noise',
    cues: [
      'gatk_stacktrace_on',
      'ignoring sam validation',
      'detect whether we are running on google',
      'unable to load libgkl',
      'to get help, see',
    ],
    pattern:
      /Set the system property GATK_STACKTRACE_ON_USER_EXCEPTION.*|Ignoring SAM validation error.*|Failed to detect whether we are running on Google Compute Engine|Unable to load libgkl_.*|To get help, see http\S+picard.*/,
    summary: 'A routine notice of GATK or Picard.',
    source: 'GATK, Picard',
    matches: [
      'Ignoring SAM validation error: ERROR::INVALID_MAPPING_QUALITY:Record 912',
      'WARN  NativeLibraryLoader - Unable to load libgkl_compression.so from native/libgkl_compression.so (No such file or directory)',
    ],
  },
  {
    id: 'gatk/cannot-open',
    role: 'follow',
    cues: ['failed to create reader from', 'create genomicsdbfeaturereader', "couldn't write file"],
    pattern:
      /USER ERROR has occurred: (?:Failed to create reader from|Couldn't create GenomicsDBFeatureReader|Couldn't write file)/,
    summary: 'GATK could not open one of its files, and does not say why.',
    fetch: { what: 'The exception beneath it: rerun with --java-options -DGATK_STACKTRACE_ON_USER_EXCEPTION=true' },
    source: 'GATK',
    matches: ['A USER ERROR has occurred: Failed to create reader from file:///data/a.g.vcf.gz'],
  },
];
