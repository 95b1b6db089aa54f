import type { Rule } from '../../../model/rule.js';
import { SETTING_CAVEAT } from '../system/advice.js';
import { firstOf } from '../system/patterns.js';

/** Tools that refuse what their command line gives them. */
export const argumentRules: Rule[] = [
  {
    id: 'reads/stray-argument',
    role: 'start',
    category: 'config',
    force: 'fatal',
    layer: 'config',
    cues: ['no positional arguments were', 'could not open readfilesin'],
    pattern: firstOf(
      /in argument, but no positional arguments were ready to receive it: (?<name>\S+)/,
      /could not open readFilesIn=(?<name>-\S+)/,
    ),
    summary: ({ name }) => `The program found ${name} where its command line has no place for it.`,
    caveat: 'The word may be right, and the option before it have too many values or too few.',
    advice: {
      kind: 'fix',
      action: ({ name }) =>
        `Remove ${name} from the command, or the extra value before it. A variable or a glob may have put several words in place of one.`,
      expect: 'The program starts on its input.',
    },
    source: 'Filtlong and others that use args.hxx, STAR',
    matches: [
      'Error: passed in argument, but no positional arguments were ready to receive it: 7',
      'EXITING because of fatal input ERROR: could not open readFilesIn=-1',
    ],
  },
  {
    id: 'jellyfish/bad-value',
    role: 'start',
    category: 'config',
    force: 'fatal',
    layer: 'config',
    cues: ['invalid uint', 'invalid int'],
    pattern: /Invalid u?int(?:32|64)_t '(?<value>[^']*)' for \[(?:-\w, )?(?<name>--?[\w-]+)/,
    summary: ({ name, value }) => `The option ${name} needs a number, and got '${value}'.`,
    caveat: SETTING_CAVEAT,
    advice: {
      kind: 'fix',
      action: ({ name }) =>
        `Give ${name} a number. If it got the next option, the variable that should hold it is empty.`,
      expect: 'The program starts on its input.',
    },
    source: 'Jellyfish',
    matches: ["Invalid uint32_t '-s' for [-m, --mer-len=uint32]: Negative value"],
  },
  {
    id: 'plink/no-output',
    role: 'start',
    category: 'config',
    force: 'fatal',
    layer: 'config',
    cues: ['no output requested.'],
    pattern: /Warning: No output requested\. +(?:\(Did you forget --make-bed\?\) +)?Exiting/,
    summary: 'PLINK was given nothing to write, so it stopped.',
    caveat: 'An empty variable may have stood for the option.',
    advice: {
      kind: 'fix',
      action: 'Add an option that writes something, such as --make-bed: --out only names the files.',
      expect: 'PLINK applies its filters, and writes them.',
    },
    source: 'PLINK 1.9',
    matches: ['Warning: No output requested.  (Did you forget --make-bed?)  Exiting.'],
  },
  {
    id: 'ncbi/no-such-accession',
    role: 'start',
    category: 'input-data',
    force: 'fatal',
    cues: ['no genome assemblies that'],
    pattern: /There are no genome assemblies that match your query/,
    summary: 'NCBI has no assembly for the accession or the search that was given.',
    caveat: 'The assembly may have been withdrawn, or a filter may exclude it.',
    advice: {
      kind: 'fix',
      action: 'Look the accession up at NCBI, and give one that exists there, with its version.',
      expect: '`datasets summary genome accession` describes it.',
    },
    source: 'NCBI datasets',
    matches: ['Error: There are no genome assemblies that match your query.'],
  },
  {
    id: 'pindel/not-fasta',
    role: 'start',
    category: 'input-data',
    force: 'fatal',
    cues: ['fasta line starts with'],
    pattern: /fasta line starts with .{0,4} instead of '>'/,
    summary: 'The reference could not be read as a FASTA file.',
    caveat: 'Pindel says the same of a file that it cannot open.',
    advice: {
      kind: 'check',
      action:
        'Check the reference after -f as the program sees it: it must be there, also inside any container, and be uncompressed.',
      expect: '`head -c 1` of it, run in the same place, prints `>`.',
    },
    source: 'Pindel',
    matches: ["Error: fasta line starts with x instead of '>'. Aborting."],
  },
];
