import type { Rule } from '../../../model/rule.js';

/** What other programs and plugins say of their dealings with Slurm. */
export const neighbourRules: Rule[] = [
  {
    id: 'open-mpi/wrong-launcher',
    role: 'start',
    category: 'environment',
    force: 'fatal',
    cues: [
      'direct launched',
      'not built with slurm',
      'pmi server not found',
      'pmi2_job_getid',
      'pmi2_init',
      'pmi_init',
      'no pmix server',
      'pmi_job_getid',
    ],
    pattern:
      /appears to have been direct launched using|OMPI was not built with SLURM's PMI|PMI server not found\. Please set|PMI2?_(?:Job_GetId|Init) (?:returned|failed)|No PMIx server was reachable/,
    summary: 'The MPI library cannot talk to the launcher that started it.',
    caveat: 'An MPI from conda or a container is rarely built for the scheduler.',
    advice: {
      kind: 'fix',
      action:
        "Start it with that MPI's own mpirun, or choose a matching plugin with `srun --mpi=pmix` or `--mpi=pmi2`.",
      command: 'srun --mpi=list',
      expect: 'The ranks start, and each reports a different rank number.',
    },
    source: 'Open MPI, MPICH, Intel MPI',
    matches: ['The application appears to have been direct launched using "srun",'],
  },
  {
    id: 'lightning/slurm-layout',
    role: 'start',
    category: 'config',
    layer: 'config',
    cues: ['configured in slurm'],
    pattern:
      /You set `(?<setting>\w+=\d+)` in Lightning, but the number of [a-z ]+ configured in SLURM `(?<flag>[^`]+)` does not match/,
    summary: ({ setting, flag }) => `Lightning has ${setting}, but the job has ${flag}.`,
    caveat: 'Either side may be the wrong one.',
    advice: {
      kind: 'fix',
      action: 'Make --ntasks-per-node equal `devices` and --nodes equal `num_nodes`, and start the script with srun.',
      expect: 'Lightning reports that all processes are registered.',
    },
    source: 'Lightning',
    matches: [
      'ValueError: You set `devices=4` in Lightning, but the number of tasks per node configured in SLURM `--ntasks-per-node=1` does not match.',
    ],
  },
  {
    id: 'slurm/ssh-refused',
    role: 'start',
    category: 'permission',
    cues: ['pam_slurm_adopt'],
    pattern: /Access denied by pam_slurm_adopt/,
    summary: 'A login to a node was refused, as its user has no job there.',
    caveat: "A host file left by an earlier job names that job's nodes.",
    advice: {
      kind: 'fix',
      action: "Start the ranks with srun, or make the list of hosts anew from this job's own nodes.",
      command: 'scontrol show hostnames',
      expect: 'Inside the job, it lists every host that the program logs in to.',
    },
    source: 'pam_slurm_adopt',
    matches: ['Access denied by pam_slurm_adopt: you have no active jobs on this node'],
  },
  {
    id: 'container/not-started',
    role: 'follow',
    cues: ['pyxis: ', 'spank_pyxis', 'failed to invoke spank'],
    pattern:
      /pyxis: (?:couldn't start container|container start failed|child \d+ failed|printing enroot log|if the image has an unusual)|spank_pyxis\.so: task_init\(\) failed|Failed to invoke spank plugin stack/,
    summary: 'The container did not start.',
    fetch: { what: "enroot's own log, which pyxis prints to the job's error file." },
    source: 'pyxis',
    matches: ["slurmstepd: error: pyxis: couldn't start container"],
  },
];
