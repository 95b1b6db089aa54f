import type { Rule } from '../../model/rule.js';
import { startRules } from './start-rules.js';

const TASK_LOG = {
  what: 'The files .command.err and .command.log, in the folder that Nextflow prints under "Work dir"',
};

export const nextflowRules: Rule[] = [
  ...startRules,
  {
    id: 'nextflow/task-exit',
    role: 'follow',
    cues: ['terminated with an error exit'],
    pattern: /Process `(?<name>[^`]{1,300})` terminated with an error exit status \((?<code>\d+)\)(?! -- )/,
    summary: ({ name, code }) => `The task ${name} ended with status ${code}.`,
    fetch: TASK_LOG,
    source: 'Nextflow',
    matches: ['  Process `RNASEQ:ALIGN (s1)` terminated with an error exit status (137)'],
  },
  {
    id: 'nextflow/task-failed',
    role: 'follow',
    cues: [
      'killing running tasks',
      'killing pending tasks',
      'command error:',
      'error executing process',
      'execution cancelled --',
      'pipeline completed with errors',
      'pipeline failed. please',
      'execution aborted due to',
    ],
    pattern:
      /(?:ERROR ~ )?(?:Error executing process > .*|Pipeline failed\. Please refer.*|Execution aborted due to an unexpected error)|Execution cancelled -- Finishing pending tasks|Pipeline completed with errors|^\s*Command error:\s*$|Killing (?:running|pending) tasks \(/,
    summary: 'Nextflow stopped because a task had failed.',
    fetch: TASK_LOG,
    source: 'Nextflow',
    matches: [
      "ERROR ~ Error executing process > 'RNASEQ:ALIGN (s1)'",
      'Execution cancelled -- Finishing pending tasks before exit',
    ],
  },
  {
    id: 'nextflow/handled',
    role: 'noise',
    cues: ['error is ignored', 'execution is retried'],
    pattern: /NOTE: .{0,600} -- (?:Error is ignored|Execution is retried)/,
    summary: 'Nextflow retried or ignored a task, as its error strategy says.',
    source: 'Nextflow',
    matches: [
      '[4f/a1b2c3] NOTE: Process `QC (s1)` terminated with an error exit status (137) -- Execution is retried (1)',
    ],
  },
  {
    id: 'nextflow/time-limit',
    role: 'start',
    category: 'time-limit',
    force: 'fatal',
    layer: 'config',
    cues: ['exceeded running time limit'],
    pattern: /Process exceeded running time limit \((?<limit>[^)]+)\)/i,
    summary: ({ limit }) => `Nextflow stopped a task at its time limit of ${limit}.`,
    caveat: 'It does not show whether the task was slow or stuck.',
    advice: {
      kind: 'fix',
      action: ({ limit }) =>
        `If the task's .command.log shows progress, raise its \`time\` directive above ${limit} and rerun with -resume.`,
      expect: 'Finished tasks are reused, and this one completes.',
    },
    source: 'Nextflow',
    matches: ['  Process exceeded running time limit (4h)'],
  },
  {
    id: 'nextflow/task-vanished',
    role: 'follow',
    cues: ['terminated by the external system'],
    pattern: /terminated for an unknown reason -- Likely it has been terminated by the external system/,
    summary: 'A task left the queue without writing its exit status.',
    fetch: { what: "The scheduler's record of that task, whose job id is in .nextflow.log" },
    source: 'Nextflow',
    matches: [
      '  Process `ALIGN (s1)` terminated for an unknown reason -- Likely it has been terminated by the external system',
    ],
  },
  {
    id: 'nextflow/output-missing',
    role: 'start',
    category: 'missing-file',
    force: 'symptom',
    cues: ['missing output file'],
    pattern: /Missing output file\(s\) `(?<output>[^`]+)` expected by process `(?<name>[^`]+)`/,
    summary: ({ name, output }) => `The task ${name} ended without error but did not write ${output}.`,
    caveat: 'A command inside it may have failed without passing on its status.',
    advice: {
      kind: 'check',
      action: ({ output }) =>
        `List the task's work folder, and read its .command.err. Make the script leave ${output} there, or correct the \`output:\` block.`,
      expect: 'The file has another name than the `output` block says, or the tool says why it wrote none.',
    },
    source: 'Nextflow',
    matches: ['  Missing output file(s) `*.bam` expected by process `ALIGN (s1)`'],
  },
  {
    id: 'nextflow/too-large-for-host',
    role: 'start',
    category: 'resource-limit',
    force: 'fatal',
    layer: 'config',
    cues: ['requirement exceed'],
    pattern:
      /Process requirement exceeds? available (?<what>memory|CPUs) -- req: (?<asked>[^;]+); avail: (?<available>[\d.]+(?: \w?B)?)/,
    summary: ({ what, asked, available }) =>
      `A task asks for more ${what} (${asked}) than this machine has (${available}).`,
    caveat: 'Tasks run on the launching machine unless an executor is set.',
    advice: {
      kind: 'fix',
      action: "Cap requests with `process.resourceLimits`, or use your cluster's executor or profile.",
      expect: 'The task is submitted.',
    },
    source: 'Nextflow',
    matches: ['  Process requirement exceeds available memory -- req: 72 GB; avail: 31.2 GB'],
  },
  {
    id: 'nextflow/no-kubernetes',
    role: 'start',
    category: 'config',
    layer: 'config',
    cues: ['lookup kubernetes cluster'],
    pattern: /Unable to lookup Kubernetes cluster configuration/,
    summary: 'Nextflow was told to use Kubernetes, and found no cluster to use.',
    caveat: 'Under sudo or in a container, the home folder is another one.',
    advice: {
      kind: 'fix',
      action:
        "Put the cluster's settings in ~/.kube/config, or name their file in KUBECONFIG, for the user who runs Nextflow.",
      expect: '`kubectl get pods` works for that user.',
    },
    source: 'Nextflow',
    matches: ['java.lang.IllegalStateException: Unable to lookup Kubernetes cluster configuration'],
  },
  {
    id: 'nextflow/submission-failed',
    role: 'follow',
    cues: ['to grid scheduler for'],
    pattern: /Failed to submit process to grid scheduler for execution/,
    summary: 'The scheduler refused a task.',
    fetch: { what: 'The scheduler\'s reply, which Nextflow prints under "Command output"' },
    source: 'Nextflow',
    matches: ['  Failed to submit process to grid scheduler for execution'],
  },
];
