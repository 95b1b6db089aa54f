import type { Rule } from '../../../model/rule.js';

export const starRules: Rule[] = [
  {
    id: 'star/own-limit',
    role: 'start',
    category: 'host-oom',
    layer: 'config',
    cues: ['not enough memory for bam sorting', 'limitgenomegenerateram='],
    pattern: /not enough memory for BAM sorting|limitGenomeGenerateRAM= ?\d+ ?is too small/,
    summary: 'STAR needs more memory than its own options allow it.',
    caveat: "The limit is STAR's, so more memory for the job alone does not help.",
    advice: {
      kind: 'fix',
      action: "Set the --limit option to the value on STAR's SOLUTION line, and give the job at least that much.",
      expect: 'STAR reports that it finished successfully.',
    },
    source: 'STAR',
    matches: [
      'EXITING because of fatal ERROR: not enough memory for BAM sorting: ',
      'EXITING because of FATAL PARAMETER ERROR: limitGenomeGenerateRAM=31000000000is too small for your genome',
    ],
  },
  {
    id: 'star/too-many-files',
    role: 'start',
    category: 'resource-limit',
    cues: ['bamsort/'],
    pattern: /could not create output file \S{0,400}BAMsort\/\d/,
    summary: 'STAR could not open one of the many files that it sorts with.',
    caveat: 'A full disk gives the same message.',
    advice: {
      kind: 'fix',
      action: 'Raise `ulimit -n` above threads × --outBAMsortingBinsN, or lower --outBAMsortingThreadN.',
      expect: 'Mapping starts.',
    },
    source: 'STAR',
    matches: [
      'BAMoutput.cpp:27:BAMoutput: exiting because of *OUTPUT FILE* error: could not create output file ./_STARtmp//BAMsort/19/48',
    ],
  },
  {
    id: 'star/short-write',
    role: 'start',
    category: 'disk-full',
    cues: ['expected from the bam bin'],
    pattern: /number of bytes expected from the BAM bin does not agree with the actual size on disk/,
    summary: "STAR's temporary files were not written in full.",
    caveat: 'Two runs that share one output prefix damage them too.',
    advice: {
      kind: 'check',
      action: 'Check the free space and quota under the output prefix or --outTmpDir.',
      expect: 'It is full. Sorting needs several times the size of the compressed reads.',
    },
    source: 'STAR',
    matches: [
      'EXITING because of FATAL ERROR: number of bytes expected from the BAM bin does not agree with the actual size on disk: Expected bin size=1 ; size on disk=0',
    ],
  },
  {
    id: 'star/gave-up',
    role: 'follow',
    cues: ['fatal error, exiting'],
    pattern: /\.{6} FATAL ERROR, exiting/,
    summary: 'STAR stopped.',
    fetch: { what: 'The line that begins with EXITING, here or in Log.out', files: ['*Log.out', '*/*Log.out'] },
    source: 'STAR',
    matches: ['Mar 02 11:33:26 ...... FATAL ERROR, exiting'],
  },
];
