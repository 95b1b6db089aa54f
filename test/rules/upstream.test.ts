import { expect, test } from 'vitest';
import { diagnose } from '../../src/features/diagnose/diagnose.js';

const report = (name) => diagnose(`test/fixtures/upstream/${name}`, { offline: true });

test.each([
  ['torch-lfs-pointer', 'checkpoint/pointer-file', 'git lfs pull'],
  ['nccl-2.30-duplicate-gpu/job.log', 'nccl/duplicate-gpu', 'one process per GPU'],
  ['nccl-2.30-duplicate-gpu/old.log', 'nccl/duplicate-gpu', 'one process per GPU'],
  ['gatk-no-data', 'gatk/too-few-variants', '--max-gaussians'],
  ['samtools-mpileup-header', 'htslib/unreadable-header', 'format expected'],
  ['star-missing-reads', 'aligner/no-input', 'r1.fq.gz'],
  ['areno-max-cache-len', 'areno/request-too-long', '--max-prompt-tokens'],
])("knows the program's wording in %s", async (name, rule, advice) => {
  const { cause, next } = await report(name);
  expect([cause.rule, next.action]).toEqual([rule, expect.stringContaining(advice)]);
});

test("sets the Flight Recorder's variables under their names before and since PyTorch 2.8", async () => {
  const { command } = (await report('torch-2.7-recorder-variables/stacks')).next;
  for (const name of ['FR_BUFFER_SIZE', 'FR_DUMP_TEMP_FILE', 'NCCL_TRACE_BUFFER_SIZE', 'NCCL_DEBUG_INFO_TEMP_FILE'])
    expect(command).toContain(` TORCH_${name}=`);
});
