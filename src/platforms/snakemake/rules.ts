import type { Rule, StartRule } from '../../model/rule.js';
import type { Category } from '../../model/vocabulary.js';
import { commandOn } from '../../rules/families/system/advice.js';

const JOB_LOG = {
  what: "The failed job's own log: the file after `log:` in Snakemake's report, or the one under .snakemake/slurm_logs",
};

const diagnoseJob = commandOn('job', (job) => `firstfault ${job}`);

/** The Slurm executor passes on the state in which a job ended. */
function slurmEnding(state: string, category: Category, fate: string): StartRule {
  return {
    id: `snakemake/slurm-${category}`,
    role: 'start',
    category,
    force: 'fatal',
    cues: ['slurm status is'],
    pattern: new RegExp(`SLURM-job '(?<job>\\w+)' failed[a-z ]{0,30}, SLURM status is: '${state}`),
    summary: ({ job }) => `Slurm job ${job}, which ran one of the rules, ${fate}.`,
    caveat: "The rule's resources set that job's limits, and those of Snakemake's own job do not.",
    advice: {
      kind: 'fetch',
      action: "Get that job's record and log.",
      command: diagnoseJob,
      expect: 'They show what it used against its `mem_mb` and `runtime`, and what ended it.',
    },
    source: "Snakemake's Slurm executor",
    matches: [
      `    message: SLURM-job '8812' failed, SLURM status is: '${state}'. For further error details see the log`,
    ],
  };
}

export const snakemakeRules: Rule[] = [
  {
    id: 'snakemake/job-failed',
    role: 'follow',
    cues: [
      'error in rule',
      'error in group',
      'ruleexception',
      'calledprocesserror in',
      'exited with non-zero exit code',
      'job execution failed',
      'did not complete successfully',
      'error executing rule',
      'workflowerror:',
      'files of failed job',
      'error submitting jobscript',
      'spawnedjoberror',
    ],
    pattern:
      /Error in (?:rule|group) [\w-]+:|RuleException(?::$| in )|CalledProcessError in (?:file|line) .*|\((?:one of the commands|command) exited with non-zero exit code.*|Exiting because a job execution failed.*|At least one job did not complete successfully|Error executing rule \S+ on cluster.*|WorkflowError:\s*$|Removing output files of failed job.*|Error submitting jobscript|SpawnedJobError$/,
    summary: 'Snakemake reported that a job had failed.',
    fetch: JOB_LOG,
    source: 'Snakemake',
    matches: [
      'Error in rule align:',
      'WorkflowError:',
      '        (one of the commands exited with non-zero exit code; note that snakemake uses bash strict mode!)',
      'Exiting because a job execution failed. Look above for error message',
    ],
  },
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
    id: 'snakemake/slurm-job-failed',
    role: 'follow',
    cues: ['slurm status is'],
    pattern:
      /SLURM-job '(?<job>\w+)' failed, SLURM status is: '(?!TIMEOUT|OUT_OF_MEMORY|NODE_FAIL|PREEMPTED|CANCELLED)\w+'/,
    summary: ({ job }) => `Snakemake saw Slurm job ${job} fail.`,
    fetch: { ...JOB_LOG, command: diagnoseJob },
    source: "Snakemake's Slurm executor",
    matches: [
      "    message: SLURM-job '8812' failed, SLURM status is: 'FAILED'. For further error details see the cluster/cloud log",
    ],
  },
  slurmEnding('TIMEOUT', 'time-limit', 'reached its time limit'),
  slurmEnding('OUT_OF_MEMORY', 'host-oom', 'ran out of memory'),
  slurmEnding('NODE_FAIL', 'node-failure', 'lost its node'),
  slurmEnding('PREEMPTED', 'preempted', 'was preempted'),
  slurmEnding('CANCELLED', 'cancelled', 'was cancelled'),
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
    id: 'snakemake/output-missing',
    role: 'start',
    category: 'missing-file',
    force: 'symptom',
    cues: ['missingoutputexception', 'output files are missing'],
    pattern: /MissingOutputException|completed successfully, but some output files are missing/,
    summary: 'A job ended without error but did not write an output that its rule declares.',
    caveat: 'A command inside it may have failed without passing on its status.',
    advice: {
      kind: 'check',
      action:
        'List the output folder. Correct the rule if the file has another name; raise --latency-wait only if it is there now.',
      expect: 'The tool wrote elsewhere, wrote nothing, or the file showed up late.',
    },
    source: 'Snakemake',
    matches: ['MissingOutputException in rule align in file /proj/Snakefile, line 12:'],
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
      action: 'Follow how the target resolves to rules, in a dry run.',
      command: 'snakemake --dry-run --debug-dag',
      expect: 'A wildcard takes a value that you did not mean, or no rule or two rules match a file.',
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
    source: 'Snakemake, Nextflow',
    matches: ['CreateCondaEnvironmentException:', '  Failed to create Conda environment'],
  },
  {
    id: 'snakemake/signalled',
    role: 'start',
    category: 'cancelled',
    force: 'symptom',
    cues: ['processes on user request'],
    pattern: /Terminating processes on user request/,
    summary: 'Snakemake was interrupted.',
    caveat: "A time limit on Snakemake's own job can look the same.",
    advice: {
      kind: 'retry',
      action: 'Start it again with --rerun-incomplete, where it can outlive your terminal.',
      expect: 'Finished jobs are kept, and the rest run.',
    },
    source: 'Snakemake',
    matches: ['Terminating processes on user request, this might take some time.'],
  },
  {
    id: 'snakemake/routine',
    role: 'noise',
    cues: ['missing output files', 'seconds for missing files', 'building dag of jobs'],
    pattern:
      /[Rr]eason: .{0,400}?Missing output files: .*|^\s*missing output files:\s*$|Waiting at most \d+ seconds for missing files.*|^Building DAG of jobs/,
    summary: 'Snakemake plans its jobs, says why it runs one, or waits for its files.',
    source: 'Snakemake',
    matches: ['    reason: Missing output files: out/a.bam', 'Waiting at most 5 seconds for missing files.'],
  },
];
