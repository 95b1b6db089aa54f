import type { Rule } from '../../../model/rule.js';
import { CORRECT_SETTING, FIND_PATH, MEMORY_CAVEAT, MORE_MEMORY, SETTING_CAVEAT } from '../system/advice.js';
import { firstOf } from '../system/patterns.js';

/** Aligners, assemblers and sequence search. */
export const alignerRules: Rule[] = [
  {
    id: 'aligner/no-index',
    role: 'start',
    category: 'missing-file',
    cues: [
      'fail to locate the index',
      'is not a bowtie',
      'could not locate a bowtie',
      'could not locate a hisat',
      'could not open genome file',
      'no alias or index file',
      'does not contain necessary file',
      'versioninfo.json',
      'kallisto index file not',
      'fail to open file',
    ],
    pattern:
      /fail to locate the index|does not exist or is not a Bowtie 2 index|Could not locate a (?:Bowtie|HISAT2?) index|could not open genome file|No alias or index file found for|does not contain necessary file \w+\.k2d|versionInfo\.json doesn't seem to exist|kallisto index file not found|\[(?:bwt_restore|bns_restore)\w*\] fail to open file/,
    summary: "The tool's index or database was not found.",
    caveat: 'Building it may have stopped part-way.',
    advice: {
      kind: 'check',
      action:
        'List the files at the path given. The option takes their common prefix or folder, and all of them must be staged for the job.',
      expect: 'The prefix is wrong or some files are absent. Correct it, or build the index again.',
    },
    source: 'BWA, Bowtie 2, HISAT2, STAR, BLAST, Kraken 2, Salmon, kallisto',
    matches: [
      '[E::bwa_idx_load_from_disk] fail to locate the index files',
      '(ERR): "ref/hg38" does not exist or is not a Bowtie 2 index',
      'EXITING because of FATAL ERROR: could not open genome file /ref/star//genomeParameters.txt',
      'BLAST Database error: No alias or index file found for protein database [nr] in search path [/data::]',
    ],
  },
  {
    id: 'aligner/index-version',
    role: 'start',
    category: 'environment',
    cues: [
      'incompatible with running star',
      'incompatible indices',
      'not a valid version 4',
      'different version of diamond',
      'in input "genomeparameters',
    ],
    pattern:
      /is INCOMPATIBLE with running STAR|Error: incompatible indices|Not a valid version 4 database|built with a different version of Diamond|unrecognized parameter name "\w+" in input "genomeParameters/i,
    summary: 'The index was built by another version of the tool.',
    caveat: 'Either may be the newer one.',
    advice: {
      kind: 'fix',
      action: 'Rebuild the index with the version that the job runs, or load the version that built it.',
      expect: 'The index loads.',
    },
    source: 'STAR, kallisto, BLAST, DIAMOND',
    matches: [
      'EXITING because of FATAL ERROR: Genome version: 2.7.1a is INCOMPATIBLE with running STAR version: 2.7.10b',
    ],
  },
  {
    id: 'aligner/out-of-memory',
    role: 'start',
    category: 'host-oom',
    cues: [
      'out of memory allocating',
      'allocate memory for bam_mem',
      'gb of free ram to',
      'mmap(2) failed',
      'unable to allocate hash table',
      'cannot allocate enough memory',
      'ran out of memory',
      'out of memory.  the --memory',
    ],
    pattern:
      /Out of memory allocating (?:the |ebwt|plen|offs)|couldn't allocate memory for bam_mem|You need approx\. [\d.]+ ?GB of free RAM to assemble|mmap\(2\) failed\. Reason: Cannot allocate memory|unable to allocate hash table memory|cannot allocate enough memory|Looks like the system ran out of memory|Out of memory\. +The --memory flag/,
    summary: 'The tool could not get the memory for its index or working data.',
    caveat: MEMORY_CAVEAT,
    advice: {
      ...MORE_MEMORY,
      action:
        "Give the job more memory, and keep the tool's own memory option (times its threads, for samtools sort) below that.",
    },
    source: 'Bowtie 2, samtools, SPAdes, Kraken 2, STAR, Flye, PLINK',
    matches: [
      "samtools sort: couldn't allocate memory for bam_mem",
      'The reads contain too many k-mers to fit into available memory. You need approx. 212.4GB of free RAM to assemble your dataset',
      'Error: Out of memory.  The --memory flag may be helpful.',
    ],
  },
  {
    id: 'aligner/child-exit',
    role: 'follow',
    cues: ['died with signal', 'exited with value', 'finished abnormally', 'error occurs'],
    pattern: firstOf(
      /\(ERR\): \S+ (?:died with signal (?<signal>\d+)|exited with value (?<code>\d+))/,
      /system call for: .*finished abnormally, (?:OS return value|err code): (?<code>-?\d+)/,
      /Error occurs.{0,200}?\[Exit code (?<code>-\d+)\]/,
    ),
    summary: ({ signal, code }) =>
      `The tool's main program ended with ${signal ? `signal ${signal}` : `status ${code}`}.`,
    fetch: { what: "The lines just before it, and the tool's own log in its output folder" },
    source: 'Bowtie 2, HISAT2, SPAdes, MEGAHIT',
    matches: [
      '(ERR): bowtie2-align died with signal 9 (KILL) ',
      '(ERR): hisat2-align exited with value 1',
      `== Error ==  system call for: "['/opt/spades/bin/spades-hammer', 'config.info']" finished abnormally, OS return value: -9`,
    ],
  },
  {
    id: 'blast/bad-sequences',
    role: 'start',
    category: 'input-data',
    layer: 'data',
    cues: [
      'match input format type',
      'duplicate seq_ids',
      'cfastareader',
      'invalid character (',
      'expected to be proteins',
      'local id is too long',
    ],
    pattern:
      /Duplicate seq_ids are found|CFastaReader: Near line (?<line>\d+)|Invalid character \(.{1,6}\) in sequence|sequences are expected to be proteins but only contain DNA|the local id is too long|does not match input format type/,
    summary: 'A FASTA file has a name or a letter that the tool cannot take.',
    caveat: 'A compressed file, or one of the other alphabet, looks the same.',
    advice: {
      kind: 'check',
      action: ({ line }) => `Look at ${line ? `line ${line} of the file` : 'the sequence that the message names'}.`,
      expect: 'Its name is repeated or too long, or it holds gaps or text that is no sequence.',
    },
    source: 'BLAST, DIAMOND',
    matches: [
      'BLAST options error: a.fq.gz does not match input format type, default input type is FASTA',
      'BLAST Database creation error: Error: Duplicate seq_ids are found: ',
      "BLAST query error: CFastaReader: Near line 1, there's a line that doesn't look like plausible data",
    ],
  },
  {
    id: 'aligner/no-input',
    role: 'start',
    category: 'missing-file',
    cues: ['fail to open file', 'could not open readfilesin', 'could not open read file'],
    pattern: firstOf(
      /\[E::main_\w+\] fail to open file `(?<path>[^']*)'/,
      /could not open read(?:FilesIn=| file: )(?<path>[^\s-]\S*)/,
    ),
    summary: ({ path }) => `The reads in ${path} could not be opened.`,
    caveat: 'The file may be there and unreadable.',
    advice: FIND_PATH,
    source: 'BWA, STAR',
    matches: [
      "[E::main_mem] fail to open file `r1.fq'.",
      'EXITING because of fatal input ERROR: could not open readFilesIn=r1.fq',
      'EXITING: because of fatal INPUT file error: could not open read file: r1.fq.gz',
    ],
  },
  {
    id: 'aligner/bad-option',
    role: 'start',
    category: 'config',
    layer: 'config',
    cues: ['bwa_set_rg', 'in input "command-line', 'fatal parameter'],
    pattern:
      /\[E::bwa_set_rg\] |parameter (?:name )?"(?<name>\w+)" in input "Command-Line|EXITING because of fatal PARAMETERS? error(?!: limitGenome)/i,
    summary: 'The aligner refused one of its options.',
    caveat: SETTING_CAVEAT,
    advice: CORRECT_SETTING,
    source: 'BWA, STAR',
    matches: [
      '[E::bwa_set_rg] no ID within the read group line',
      'EXITING: FATAL INPUT ERROR: unrecognized parameter name "foo" in input "Command-Line-Initial"',
    ],
  },
];
