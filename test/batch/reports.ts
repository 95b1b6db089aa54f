// Schedulers' reports in their own words, about made-up jobs.

export function lsfReport({
  id = 501,
  status = 'Successfully completed.',
  script = './fit',
  isBefore = false,
  stderr,
} = {}) {
  return `
------------------------------------------------------------
Sender: LSF System <lsfadmin@cn12>
Subject: Job ${id}: <fit> in cluster <main> Exited

Job <fit> was submitted from host <login1> by user <u1001> in cluster <main> at Thu Feb  6 08:57:12 2025
Job was executed on host(s) <cn12>, in queue <short>, as user <u1001> in cluster <main> at Thu Feb  6 09:00:00 2025
Started at Thu Feb  6 09:00:00 2025
Terminated at Thu Feb  6 09:30:10 2025
Results reported at Thu Feb  6 09:30:10 2025

Your job looked like:

------------------------------------------------------------
# LSBATCH: User input
#BSUB -W 30
#BSUB -M 4000
#BSUB -R "select[mem>4000] rusage[mem=4000]"
${script}

------------------------------------------------------------

${status}

Resource usage summary:

    CPU time :                                   1790.00 sec.
    Max Memory :                                 4000 MB
    Total Requested Memory :                     4000.00 MB
    Run time :                                   1810 sec.

The output (if any) ${isBefore ? 'follows:' : 'is above this job summary.'}

${stderr ? `\n\nPS:\n\nRead file <${stderr}> for stderr output of this job.\n\n` : ''}`;
}

export const condorEvent = (code, id, title, ...body) =>
  `${code} (${id}.000) 2025-02-06 09:00:00 ${title}\n${body.map((line) => `\t${line}\n`).join('')}...\n`;

export function qacct({ task = 'undefined', failed = '0', exit = 0, seconds = 100, peak = '1.000G' }) {
  const fields = {
    qname: 'all.q',
    jobname: 'fit',
    jobnumber: 7301,
    taskid: task,
    slots: 2,
    failed,
    exit_status: exit,
    ru_wallclock: `${seconds}s`,
    maxvmem: peak,
    category: '-l h_rt=3600,h_vmem=4G -pe smp 2',
  };
  return `${'='.repeat(62)}\n${Object.entries(fields)
    .map(([name, value]) => `${name.padEnd(13)}${value}\n`)
    .join('')}`;
}

export const seffFooter = (state, id = 8812) => `
Job ID: ${id}
Cluster: main
User/Group: u1001/lab
State: ${state}
Cores: 1
CPU Utilized: 00:59:00
Job Wall-clock time: 01:00:12
Memory Utilized: 3.99 GB
Memory Efficiency: 99.75% of 4.00 GB
`;

export const pbsFooter = (status, used = '00:10:00') => `${'='.repeat(70)}
   Job Id:             4410.pbs-server
   Exit Status:        ${status}
   NCPUs Requested:    4                      NCPUs Used: 4
   Memory Requested:   8.0GB                 Memory Used: 7.99GB
   Walltime requested: 02:00:00            Walltime Used: ${used}
${'='.repeat(70)}
`;
