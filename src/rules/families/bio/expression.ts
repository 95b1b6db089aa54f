import type { Rule } from '../../../model/rule.js';

/** Counting reads, and comparing the counts. */
export const expressionRules: Rule[] = [
  {
    id: 'reads/too-few-usable',
    role: 'start',
    category: 'input-data',
    layer: 'data',
    cues: [
      'only able to assign',
      'no disjointigs were',
      'zero reads pseudoaligned',
      'invalid kmer coverage',
      'error matrix is null',
    ],
    pattern:
      /salmon was only able to assign \d+ fragments|No disjointigs were assembled|zero reads pseudoaligned|Invalid kmer coverage histogram|Error matrix is NULL/,
    summary: 'Too few reads were usable.',
    caveat: 'A reference of another species, or the wrong read type, has the same effect.',
    advice: {
      kind: 'check',
      action: 'Count the reads that reach this step, after trimming and filtering.',
      expect: 'There are almost none, or they are not of the kind or organism that the options say.',
    },
    source: 'Salmon, kallisto, Flye, SPAdes, DADA2',
    matches: [
      'salmon was only able to assign 3 fragments to transcripts in the index, but the minimum number of required assigned fragments (--minAssignedFrags) was 10.',
      'Error in getErrors(err, enforce = TRUE) : Error matrix is NULL.',
    ],
  },
  {
    id: 'featurecounts/wrong-layout',
    role: 'start',
    category: 'config',
    layer: 'config',
    cues: ['reads were detected in'],
    pattern: /[Pp]aired-end reads were detected in (?:single|paired)-end read library/,
    summary: 'The -p option does not match the reads.',
    caveat: 'The files may be a mix of paired and single reads.',
    advice: {
      kind: 'fix',
      action: 'Give `-p --countReadPairs` for paired reads only, and count the two kinds separately.',
      expect: 'Each file is counted.',
    },
    source: 'featureCounts',
    matches: ['ERROR: Paired-end reads were detected in single-end read library : a.bam'],
  },
  {
    id: 'deseq2/unusable-counts',
    role: 'start',
    category: 'input-data',
    layer: 'data',
    cues: ['values in assay are', 'at least one zero', 'samples have 0 counts'],
    pattern:
      /some values in assay are (?:not integers|negative)|every gene contains at least one zero|all samples have 0 counts for all genes/,
    summary: 'The matrix does not hold raw counts that can be normalised.',
    caveat: 'One empty sample is enough.',
    advice: {
      kind: 'check',
      action: 'Look at `summary()` and `colSums()` of the matrix.',
      expect: 'The values are scaled or estimated (import those with tximport), or a sample has no reads.',
    },
    source: 'DESeq2',
    matches: ['Error in DESeqDataSet(se, design = design, ignoreRank) : some values in assay are not integers'],
  },
  {
    id: 'deseq2/confounded-design',
    role: 'start',
    category: 'config',
    layer: 'config',
    cues: ['matrix is not full rank', 'not of full rank', 'samples and coefficients to fit'],
    pattern:
      /the model matrix is not full rank|Design matrix not of full rank|has the same number of samples and coefficients to fit/,
    summary: 'The samples cannot tell the terms of the design apart.',
    caveat: 'A slip in the sample sheet can cause it.',
    advice: {
      kind: 'check',
      action: "Cross-tabulate the design's variables.",
      expect: 'One is determined by another, or a group has no replicates.',
    },
    source: 'DESeq2, edgeR',
    matches: ['  the model matrix is not full rank, so the model cannot be fit as specified.'],
  },
];
