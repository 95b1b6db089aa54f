// For each boundary, link and signal, a log that gets the right answer with it and another one without.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { analyse } from '../../src/diagnosis/analyse.js';
import { BOUNDARIES } from '../../src/engine/boundaries.js';
import { LINKS } from '../../src/engine/links/index.js';
import { ENDING_SIGNALS, LINE_SIGNALS } from '../../src/engine/signals.js';
import { signatureOf } from '../../src/model/signature.js';
import { digestOf, rulebook, steps, traceback } from '../support/engine.js';

const TIME_LIMIT = 'slurmstepd: error: *** JOB 7 ON cn1 CANCELLED AT 2026-03-01T11:00:00 DUE TO TIME LIMIT ***\n';
const EXIT = 'srun: error: cn1: task 0: Exited with exit code 1\n';
const SEGFAULT = 'job.sh: line 9: 4100 Segmentation fault      (core dumped) ./solver\n';
const OOM = traceback('MemoryError');
const KEY = traceback("KeyError: 'label'");
const NO_FILE = traceback("FileNotFoundError: [Errno 2] No such file or directory: 'out.csv'").replaceAll(
  'train',
  'plot',
);
const NO_MODULE = traceback("ModuleNotFoundError: No module named 'numpy'");
const FINISH = 'Training finished\n';
const ofRank = (rank, exception) => traceback(exception, undefined, `[rank${rank}]: `);
const sweep = (count) => steps(1, count, (step) => `sweep ${step}/500 residual 0.${step}`);
const prose = (count) =>
  steps(1, count, (index) => `option ${'abcdefghijklmnopqrstuvwxyz'[index % 26].repeat(3 + (index % 7))} is on`);
const stamped = (day) =>
  steps(1, 5, (step) => `2026-03-0${day} 10:00:0${step} ${day > 1 ? 'sweep' : 'step'} ${step}/900`);

/** Each entry is the logs, the category that is right, and perhaps a verdict and a good run's log. */
const NEEDS = {
  opening: [`${OOM}nohup: ignoring input\n${sweep(5)}`, 'none'],
  report: [
    `${OOM}The output (if any) is above this job summary.\nseed is fixed\nThe output (if any) is above this job summary.\n`,
    'none',
  ],
  'repeated-opening': [`Reading the mesh\nMesh is sound\n${OOM}Reading the mesh\nMesh is sound\n`, 'none'],
  'work-after-closing': [`${OOM}Job finished at noon\n${sweep(5)}`, 'none'],
  'program-runs-again': [`${OOM}seed is fixed\n${KEY}`, 'application'],
  'counter-starts-again': [steps(1, 6) + KEY + steps(4, 12), 'none'],
  'jump-in-time': [stamped(1) + OOM + stamped(3), 'none'],
  'life-after-ruling': [TIME_LIMIT + sweep(9) + FINISH, 'none'],

  'stopped-by': [
    `Terminated\n${traceback('ConnectionResetError: [Errno 104] Connection reset by peer', ['run'])}${KEY}`,
    'cancelled',
  ],
  'reports-exit': [
    `ERROR: the mesh is folded\n${prose(14)}${EXIT}`.replace('the mesh is folded', 'solver did not converge'),
    'numerical',
  ],
  'left-waiting': [ofRank(1, "KeyError: 'label'") + TIME_LIMIT, 'application'],
  'same-death': [`FATAL: the run cannot be set up\nERROR: out of scratch space\n`, 'disk-full'],
  'lost-peer': [
    [SEGFAULT, `curl: (7) Failed to connect to localhost port 80: Connection refused\n`].toReversed(),
    'native-crash',
  ],
  'missing-output': [OOM + prose(20) + NO_FILE, 'host-oom'],
  'missing-setup': [
    `g++: error: unrecognized command-line option '-std=c++29'\ncompilation terminated.\nsolver.cpp:3:10: fatal error: mesh.h: No such file or directory\n`
      .split('\n')
      .slice(2)
      .join('\n') +
      prose(20) +
      NO_MODULE,
    'compilation',
  ],
  'bad-state': [steps(1, 9, (step) => `step ${step} loss=${step > 5 ? 'nan' : 0.5}`) + SEGFAULT, 'numerical'],
  'last-words': [`${steps(1, 5)}could not open restart.bin\n${SEGFAULT}`, 'missing-file'],
  'broke-restart': [{ 'attempt_0/0/stderr.log': OOM, 'attempt_1/0/stderr.log': NO_FILE }, 'host-oom'],

  ruling: [
    [NO_MODULE, `${steps(1, 5)}slurmstepd: error: Detected 1 oom-kill event(s) in StepId=7.batch.\n`],
    'host-oom',
  ],
  death: [steps(1, 5) + EXIT, 'unknown'],
  lasting: [steps(1, 9, (step) => `step ${step} loss=${step > 5 ? 'nan' : 0.5}`), 'numerical'],
  error: [`${steps(1, 5)}ERROR: the mesh is folded\n`, 'application'],
  'last-episode': [traceback('MemoryError').replaceAll('train', 'index') + sweep(9) + SEGFAULT, 'native-crash'],
  'at-the-end': [`${steps(1, 5)}ERROR: the mesh is folded\n`, 'application'],
  outlived: [steps(1, 9) + KEY + steps(10, 900), 'none'],
  warning: [`${steps(1, 5)}WARNING: [Errno 28] No space left on device: 'trace.json'\n`, 'none'],
  routine: [`${steps(1, 3)}ERROR: a frame was dropped\n${steps(4, 9)}ERROR: a frame was dropped\n`, 'none'],
  chore: ["rm: cannot remove 'old.out': No such file or directory\n", 'none'],
  'worked-elsewhere': [
    [`Unable to init server: Could not connect: Connection refused\n${prose(9)}`, steps(1, 20)],
    'none',
  ],
  'work-finished': [['job.sh: line 3: gpustat: command not found\n', steps(1, 9) + FINISH], 'none'],
  'records-disagree': ['ERROR: the mesh is folded\n', 'none', { outcome: 'succeeded', events: [] }],

  reason: [readFileSync('test/corpus/wild/megatron-duplicate-gpu/slurm-90211.out', 'utf8'), 'config'],
  'not-the-first': [
    [
      ofRank(0, 'MemoryError').replaceAll('[rank0]: ', '2026-03-01 10:00:09 '),
      ofRank(1, "KeyError: 'x'").replaceAll('[rank1]: ', '2026-03-01 10:00:01 '),
    ],
    'application',
  ],
  familiar: [steps(1, 5) + KEY, 'none', undefined, KEY + steps(1, 5) + FINISH],
  'new-last-line': [`${steps(1, 5)}strand crosses itself\n`, 'application', undefined, steps(1, 9) + FINISH],
  fatal: [["cp: cannot stat 'notes.txt': No such file or directory\n", traceback('MemoryError', ['work'])], 'host-oom'],
  recognised: [`${steps(1, 5)}could not open restart.bin\n`, 'missing-file'],
};

async function categoryOf([content, , verdict, good]) {
  const files = typeof content === 'string' ? { 'run.log': content } : content;
  const logs = [];
  for (const [name, text] of Object.entries(files)) logs.push(await digestOf(text, name));
  const vocabulary = { lines: 1000, signatures: good?.split('\n').map(signatureOf) };
  const baseline = good && [{ ...(await digestOf(good)), vocabulary }];
  return (
    analyse({ subject: { kind: 'log', label: 'run' }, logs, verdict, baseline }, rulebook).report.cause?.category ??
    'none'
  );
}

describe.each(Object.entries({ BOUNDARIES, LINKS, ENDING_SIGNALS, LINE_SIGNALS }))('%s', (_, list) => {
  test.each(list.map((part, index) => [part.name, part, index]))('%s', async (name, part, index) => {
    const [, right] = NEEDS[name];
    const withIt = await categoryOf(NEEDS[name]);
    list.splice(index, 1);
    const without = await categoryOf(NEEDS[name]).finally(() => list.splice(index, 0, part));
    expect({ withIt, isNeeded: without !== right }).toEqual({ withIt: right, isNeeded: true });
  });
});
