import type { Rule } from '../../model/rule.js';
import { firstOf } from '../../rules/families/system/patterns.js';

const PLAN_FIXES: [said: RegExp, fix: string][] = [
  [
    /No rule to produce/,
    "Check that target's spelling against the rules' outputs. A stray word on the command line counts as a target.",
  ],
  [/cannot be determined/, "Put that wildcard of the rule's input in its output too, or fill it in with `expand`."],
  [
    /are ambiguous for/,
    'Say which rule wins with `ruleorder:`, or keep their outputs apart with `wildcard_constraints:`.',
  ],
  [/Cyclic dependency/, "Take out of that rule's input what it makes itself, or what is made from its output."],
  [
    /KeyError/,
    "Add that key to the table or configuration that the rule's input function reads, or constrain the wildcard that took it.",
  ],
];

const fixFor = (said = ''): string | undefined => PLAN_FIXES.find(([form]) => form.test(said))?.[1];

/** What Snakemake says as it reads a workflow and plans its work. */
export const startRules: Rule[] = [
  {
    id: 'snakemake/exception',
    role: 'follow',
    cues: [
      'error in line',
      'error in file',
      'error in rule',
      'exception in line',
      'exception in file',
      'exception in rule',
    ],
    pattern: /^\w*(?:Error|Exception)(?= in (?:rule \S+ +in )?(?:line \d+ of |file )\S)/,
    summary: 'Snakemake met an exception in the workflow.',
    fetch: { what: 'The line under this one, which has the message' },
    source: 'Snakemake',
    matches: ['NameError in line 12 of /proj/Snakefile:', 'KeyError in file "/proj/Snakefile", line 3:'],
  },
  {
    id: 'snakemake/input-missing',
    role: 'start',
    category: 'missing-file',
    force: 'fatal',
    cues: ['missinginputexception', 'missing input files for rule'],
    pattern: /MissingInputException(?: in rule (?<name>\w+))?|Missing input files for rule/,
    summary: "A rule's input does not exist, and no rule can make it.",
    caveat: "A slip in a wildcard or in another rule's output looks the same.",
    advice: {
      kind: 'check',
      action: 'Compare the missing paths with what is on disk and with the outputs of the rule that should write them.',
      expect: 'They differ in a folder, a suffix or a sample name.',
    },
    source: 'Snakemake',
    matches: [
      'MissingInputException in rule align in file /proj/Snakefile, line 12:',
      'Missing input files for rule all:',
    ],
  },
  {
    id: 'snakemake/bad-start',
    role: 'start',
    category: 'config',
    force: 'fatal',
    cues: ['cores have to be specified', 'need to specify the maximum number', 'no snakefile found'],
    pattern:
      /Error: (?<said>cores have to be specified|you need to specify the maximum number of \w+|no Snakefile found)/,
    summary: ({ said }) => `Snakemake refused its command line: ${said}.`,
    caveat: 'A profile that was not found would have supplied the option.',
    advice: {
      kind: 'fix',
      action: ({ said }) =>
        said?.includes('Snakefile')
          ? "Start Snakemake in the workflow's folder, or give --snakefile."
          : 'Give --cores, or --jobs on a cluster.',
      expect: 'Snakemake lists its jobs.',
    },
    source: 'Snakemake',
    matches: ['Error: cores have to be specified for local execution (use --cores N with N being a number >= 1)'],
  },
  {
    id: 'snakemake/no-wildcard',
    role: 'start',
    category: 'config',
    layer: 'user-code',
    cues: ["wildcards' object has no"],
    pattern: /'Wildcards' object has no attribute '(?<name>\w+)'/,
    summary: ({ name }) => `A rule uses the wildcard ${name}, which its output does not have.`,
    caveat: 'A function that several rules share may expect the wildcards of only one of them.',
    advice: {
      kind: 'fix',
      action: ({ name }) => `Put {${name}} in the rule's output, or use a wildcard that is there.`,
      expect: '`snakemake --dry-run --printshellcmds` lists the commands.',
    },
    source: 'Snakemake',
    matches: ["AttributeError: 'Wildcards' object has no attribute 'sample'"],
  },
  {
    id: 'snakemake/no-source',
    role: 'start',
    category: 'missing-file',
    force: 'fatal',
    cues: ['defines configfile', 'failed to open source file'],
    pattern: firstOf(
      /Workflow defines configfile (?<config>\S+) but it is not present/,
      /Failed to open source file (?<path>\/\S+\.(?:ya?ml|smk|py|R|Rmd|sh))$/,
    ),
    summary: ({ config, path }) => `Snakemake could not open ${config ?? path}, which the workflow names.`,
    caveat: 'The file may be there and unreadable.',
    advice: {
      kind: 'fix',
      action: ({ config, path }) =>
        config
          ? `Create ${config}, or start Snakemake in the folder that this path starts from.`
          : `Create ${path}, or correct its path in the workflow: that of a \`script:\`, \`conda:\` or \`include:\` starts from the folder of the file that it stands in.`,
      expect: '`snakemake --dry-run` lists the jobs.',
    },
    source: 'Snakemake',
    matches: [
      'Workflow defines configfile config/config.yaml but it is not present or accessible.',
      'Failed to open source file /proj/workflow/rules/envs/align.yaml',
    ],
  },
  {
    id: 'snakemake/locked',
    role: 'start',
    category: 'config',
    force: 'fatal',
    cues: ['directory cannot be locked', 'lockexception:'],
    pattern: /Directory cannot be locked|^LockException:\s*$/,
    summary: 'Another Snakemake run holds this folder, or was killed while it did.',
    caveat: 'Unlocking under a live run lets two runs write the same files.',
    advice: {
      kind: 'fix',
      action: 'Make sure that no other run is alive, then unlock the folder.',
      command: 'snakemake --unlock',
      expect: 'The next run builds its jobs.',
    },
    source: 'Snakemake',
    matches: [
      'Error: Directory cannot be locked. Please make sure that no other Snakemake process is trying to create the same files',
    ],
  },
  {
    id: 'snakemake/incomplete-files',
    role: 'start',
    category: 'input-data',
    force: 'fatal',
    cues: ['incompletefilesexception'],
    pattern: /IncompleteFilesException/,
    summary: 'An earlier run was stopped while it wrote some outputs.',
    caveat: 'It does not show why that run stopped.',
    advice: {
      kind: 'fix',
      action: 'Add --rerun-incomplete, to write those files again.',
      expect: 'Their jobs are scheduled.',
    },
    source: 'Snakemake',
    matches: ['IncompleteFilesException:'],
  },
  {
    id: 'snakemake/bad-workflow',
    role: 'start',
    category: 'config',
    force: 'fatal',
    cues: [
      'inputfunctionexception',
      'protectedoutputexception',
      'ambiguousruleexception',
      'wildcarderror',
      'cyclicgraphexception',
      'childioexception',
      'missingruleexception',
      'target rules may not',
      'error validating',
    ],
    pattern:
      /(?:(?:AmbiguousRule|CyclicGraph|ChildIO|MissingRule)Exception|WildcardError(?= in |:)|(?:InputFunction|ProtectedOutput)Exception(?= in |:))(?:: (?<said>.{1,200}))?|Target rules may not contain wildcards|Error validating (?:config file|row \d+ of data frame)/,
    summary: ({ said }) =>
      `Snakemake could not plan the workflow${said ? `: ${said}` : ' from its rules and configuration.'}`,
    caveat: 'The rule that it names may only be the first to meet a wrong target or wildcard.',
    advice: {
      kind: 'check',
      action: ({ said }) => fixFor(said) ?? 'Follow how the target resolves to rules, in a dry run.',
      command: ({ said }) => `snakemake --dry-run${fixFor(said) ? '' : ' --debug-dag'}`,
      expect: ({ said }) =>
        fixFor(said)
          ? 'It lists the jobs.'
          : 'A wildcard takes a value that you did not mean, or no rule or two rules match a file.',
    },
    source: 'Snakemake',
    matches: ['AmbiguousRuleException:', 'WildcardError in rule align in file /proj/Snakefile, line 12:'],
  },
  {
    id: 'workflow/conda-environment',
    role: 'start',
    category: 'environment',
    cues: ['createcondaenvironmentexception', 'create conda environment'],
    pattern: /CreateCondaEnvironmentException|(?:Could not|Failed to) create conda environment/i,
    summary: "A task's conda environment could not be created.",
    caveat: "Conda's own output, below it, says whether a package or the network was at fault.",
    advice: {
      kind: 'check',
      action: 'Create that environment by itself, on a machine with network access.',
      expect: 'The solver names the package that is missing or in conflict.',
    },
    source: 'Workflow managers',
    matches: ['CreateCondaEnvironmentException:', '  Failed to create Conda environment'],
  },
];
