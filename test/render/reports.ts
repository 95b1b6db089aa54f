import { blankAnalysis } from '../../src/diagnosis/blank.js';

export const range = (length, make = (index) => index) => Array.from({ length }, (_, index) => make(index));
export const cite = (line, text, file = 'slurm-48139.out') => ({ file, line, text });
export const clue = (summary, more = {}) => ({ summary, count: 1, ranks: [], evidence: cite(12, summary), ...more });

export function oomReport(changes = {}) {
  const { report } = blankAnalysis(
    { kind: 'slurm-job', label: 'Job 48139 (spinup_025)', elapsedSeconds: 8040 },
    'failed',
  );
  return {
    ...report,
    cause: {
      category: 'host-oom',
      confidence: 'confirmed',
      summary: 'The kernel killed a process that went over the memory limit',
      rank: 2,
      ranks: [2],
      stage: null,
      evidence: [
        cite(8113, 'slurmstepd: error: Detected 1 oom-kill event(s) in StepId=48139.0'),
        cite(null, '48139.0  OUT_OF_MEMORY  0:125', 'sacct'),
      ],
      rule: 'slurm/oom-kill',
      signature: 'Detected # oom-kill event(s)',
      host: 'cn03',
      unit: 'step 48139.0',
      owner: null,
    },
    fallout: [clue('Lost the connection to a peer', { count: 31, ranks: range(31, (index) => index + 3) })],
    ruledOut: [clue('UCX warning: the run went on for 2h after it')],
    facts: [{ label: 'Memory', value: 'MaxRSS 58.9G of 60G per node' }],
    hypotheses: [{ claim: 'Memory is leaking', for: ['it ran for 2h first'], against: ['no samples show growth'] }],
    missing: [{ what: 'scontrol no longer holds this job' }],
    next: {
      kind: 'fix',
      action: 'Repeat the failing step with --mem=80G.',
      command: 'sbatch --mem=80G job.sh',
      expect: 'MaxRSS levels off below 80G.',
      cost: 'At most 72 core-hours.',
      costly: true,
    },
    ...changes,
  };
}

/** A scatter whose failed shards fall into groups of these sizes. */
export function scatterReport(sizes, total = 2000) {
  const base = oomReport();
  let shard = 0;
  const groups = sizes.map((count, index) => ({
    category: ['host-oom', 'input-data', 'preempted', 'disk-full'][index % 4],
    count,
    confidence: 'likely',
    summary: `Fault number ${index + 1}`,
    task: 'Align.Sort',
    members: range(count, () => ({ id: String(3 * shard++) })),
    evidence: [
      cite(7, `fatal: trouble ${index + 1}`, `gs://fc-1234/submissions/5678/Align/call-Sort/shard-${index}/stderr`),
    ],
    next: base.next,
    safeToRetry: index % 4 === 2,
    facts: [],
  }));
  const groupOf = new Map(groups.flatMap(({ members }, index) => members.map(({ id }) => [id, index])));
  const grid = range(total, String).map((id) => ({
    id,
    status: groupOf.has(id) ? 'Failed' : 'Done',
    group: groupOf.get(id) ?? null,
  }));
  const members = { noun: 'shard', byStatus: { Done: total - shard, Failed: shard } };
  return {
    ...base,
    subject: { kind: 'workflow', label: 'Workflow Align', members },
    groups,
    details: { ...base.details, grid },
  };
}

/** Every list is long, and so is every text. */
export function hugeReport() {
  const base = oomReport();
  const ranks = range(2048, (index) => 2 * index);
  const long = (index) => `${index} ${range(300, (word) => (word * 7919 + index).toString(36)).join(' ')}`;
  const clues = range(60, (index) => clue(long(index), { count: 4096, ranks }));
  return {
    ...base,
    cause: { ...base.cause, rank: null, ranks, evidence: range(40, (index) => cite(index + 1, long(index))) },
    otherFaults: clues,
    fallout: clues,
    ruledOut: clues,
    facts: range(30, (index) => ({ label: 'Fact', value: long(index) })),
    hypotheses: range(9, (index) => ({ claim: long(index), for: range(5, long), against: range(5, long) })),
    missing: range(500, (index) => ({ what: long(index) })),
    next: { ...base.next, command: `sbatch --array=${ranks.join(',')} job.sh` },
  };
}

/** A run of 4,096 ranks whose loss went to NaN, with something for every picture. */
export function trainingReport() {
  const base = oomReport();
  const fault = cite(812, 'RuntimeError: probability tensor contains either `inf`, `nan` or element < 0', 'train.log');
  const entry = (part, summary, seconds, ranks) => ({
    ...clue(summary, { count: ranks.length, ranks }),
    part,
    time: 1e12 + 1000 * seconds,
    unit: null,
  });
  const timeline = [
    entry('ruled-out', 'A download was retried', -3600, [0]),
    { ...entry('first-fault', 'The loss became NaN', 0, [2071]), evidence: fault },
    entry(
      'fallout',
      'Lost the connection to a peer',
      2,
      range(7, (index) => 2064 + index),
    ),
    entry(
      'fallout',
      'A collective timed out',
      600,
      range(4096).filter((rank) => rank !== 2071),
    ),
    entry('fallout', 'The launcher ended the other workers', 603, []),
  ];
  const point = (step) => ({
    step,
    loss: step < 900 ? 1 + 4 / (1 + step / 90) : null,
    stepSeconds: 2 + (step % 7) / 30,
  });
  const series = range(100, (index) => ({ ...point(10 * index), mark: index === 90 ? 'first-nan' : undefined }));
  const excerpts = [
    { file: 'train.log', firstLine: 810, lines: ['step 899 loss 1.36', 'step 900 loss nan', fault.text, 'exiting'] },
  ];
  const memory = [{ label: 'step 48139.0', peakBytes: 58.9 * 2 ** 30, limitBytes: 60 * 2 ** 30 }];
  const cause = {
    ...base.cause,
    category: 'numerical',
    summary: 'The loss became NaN',
    rank: 2071,
    ranks: [2071],
    evidence: [fault],
  };
  return { ...base, cause, details: { ...base.details, timeline, series, excerpts, memory } };
}
