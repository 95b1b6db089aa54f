import type { Rule, StartRule } from '../../model/rule.js';
import type { Category } from '../../model/vocabulary.js';
import { commandOn } from '../../rules/families/system/advice.js';
import { startRules } from './start-rules.js';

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
  ...startRules,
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
