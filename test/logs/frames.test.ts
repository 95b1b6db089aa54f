import fs from 'node:fs';
import { expect, test } from 'vitest';
import { ownerOfFile } from '../../src/logs/lines/splitter.js';
import { reportOf, steps, traceback } from '../support/engine.js';

const causeOf = async (name) => (await reportOf(fs.readFileSync(`test/fixtures/native/${name}.log`))).cause;

test.each([
  ['intel-abort', 'application', { frame: 'restart.F90:230 in write', raisedIn: 'io_support.F90:124 in die' }],
  ['gfortran-segfault', 'native-crash', { frame: 'solver.f90:41 in relax' }],
  ['gfortran-read', 'input-data', { frame: 'reader.f90:17' }],
  ['sanitiser', 'native-crash', { frame: 'grid.c:3 in fill' }],
  ['assertion', 'application', { frame: 'grid.c:4 in main' }],
  ['open-mpi', 'native-crash', { frame: 'heat in exchange' }],
  ['ucx', 'native-crash', { frame: 'halo.c:88 in pack_halo' }],
])("%s gives the program's own frame", async (name, category, owner) => {
  expect(await causeOf(name)).toMatchObject({ category, owner });
});

test.each([
  ['mpt-rank', { rank: 305, host: null }],
  ['open-mpi', { rank: 3, host: 'cn07' }],
])("%s: the launcher's line gives the rank", async (name, place) => {
  expect(await causeOf(name)).toMatchObject({ category: 'native-crash', ...place });
});

test("the user's line is shown, with its source, ahead of an installed library's", async () => {
  const { cause } = await reportOf(`Traceback (most recent call last):
  File "/srv/job/train.py", line 80, in <module>
    trainer.train()
  File "/env/lib/python3.11/site-packages/transformers/trainer.py", line 2171, in train
    return inner(args)
TypeError: unsupported operand type(s) for +: 'int' and 'str'
`);
  expect(cause.owner).toMatchObject({
    frame: 'train.py:80 in <module>',
    source: 'trainer.train()',
    raisedIn: 'transformers/trainer.py:2171 in train',
  });
});

test.each([
  ['lab.Merge.main(Merge.java:31)', 'Merge.java:31 in lab.Merge.main'],
  ['cromwell.engine.Runner.run(Runner.scala:9)', undefined],
])("no frame is the JDK's or Cromwell's: %s", async (outer, frame) => {
  const { cause } = await reportOf(`Exception in thread "main" java.lang.IndexOutOfBoundsException: Index 3
\tat java.base/java.util.ArrayList.get(ArrayList.java:427)
\tat ${outer}
`);
  expect(cause.owner?.frame ?? undefined).toBe(frame);
});

test('a traceback that is logged line by line as a warning was caught', async () => {
  const caught = traceback('torch._dynamo.exc.BackendCompilerFailed: backend raised', undefined, 'dynamo: [WARNING] ');
  expect((await reportOf(caught + steps(1, 3), { outcome: 'succeeded', events: [] })).cause).toBeNull();
});

test("a rank's host is the one that its own line names", async () => {
  const { cause } = await reportOf(` 7: slurmstepd: error: Step 88.0 exceeded memory limit (7681 > 7680), being killed
srun: error: cn01: tasks 0-3: Killed
srun: error: cn02: tasks 4-7: Killed
`);
  expect(cause).toMatchObject({ rank: 7, host: 'cn02' });
});

test.each([
  ['logs/train-rank_3.err', 3],
  ['workerlog.2', 2],
  ['get_rank.1.txt', undefined],
  ['lora_rank16.out', undefined],
  ['rank8_alpha16/train.log', undefined],
])('the name %s gives rank %s', (file, rank) => {
  expect(ownerOfFile(file).rank).toBe(rank);
});
