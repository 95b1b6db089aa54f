import fs from 'node:fs';
import path from 'node:path';
import crc32c from 'crc-32/crc32c.js';
import { PbfWriter } from 'pbf';
import { FIRSTFAULT, measure, row, scaled } from '../harness.mjs';

export const title = 'a 1 GB TensorBoard event file of scalars, whose loss turns NaN near the end';

const BYTES = scaled(1e9);
const TAGS = ['train/loss', 'train/grad_norm', 'train/ratio_mean', 'train/lr', 'rollout/rewards_mean', 'time/rollout'];
const STEPS_AT_ONCE = 10_000;

function checksum(bytes) {
  const crc = crc32c.buf(bytes);
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) | 0;
}

/** An event of one scalar, after its length and between two checksums. */
function writeRecord(pbf, step, tag, value) {
  const start = pbf.pos;
  pbf.writeFixed64(0);
  pbf.writeSFixed32(0);
  pbf.writeDoubleField(1, 1.7e9 + step);
  pbf.writeVarintField(2, step);
  pbf.writeMessage(5, writeSummary, { tag, value });
  const end = pbf.pos;
  pbf.pos = start;
  pbf.writeFixed64(end - start - 12);
  pbf.writeSFixed32(checksum(pbf.buf.subarray(start, start + 8)));
  pbf.pos = end;
  pbf.writeSFixed32(checksum(pbf.buf.subarray(start + 12, end)));
}

const writeSummary = (scalar, pbf) => pbf.writeMessage(1, writeValue, scalar);

function writeValue({ tag, value }, pbf) {
  pbf.writeStringField(1, tag);
  pbf.writeFloatField(2, value);
}

/** Returns the step of the first NaN. */
function writeEvents(file) {
  const descriptor = fs.openSync(file, 'w');
  let step = 0;
  const writeSteps = (valueAt) => {
    const pbf = new PbfWriter(new Uint8Array(100 * TAGS.length * STEPS_AT_ONCE));
    for (const end = step + STEPS_AT_ONCE; step < end; step++) {
      for (const tag of TAGS) writeRecord(pbf, step, tag, valueAt(tag));
    }
    return fs.writeSync(descriptor, pbf.finish());
  };
  const healthy = () => 1 + Math.sin(step) / 10;
  for (let written = 0; written < BYTES; ) written += writeSteps(healthy);
  const firstNaN = step;
  writeSteps((tag) => (tag === 'train/loss' ? Number.NaN : healthy()));
  fs.closeSync(descriptor);
  return firstNaN;
}

export async function run(scratch) {
  const file = path.join(scratch, 'events.out.tfevents.1700000000.node');
  const firstNaN = writeEvents(file);
  const peer = await measure(['sha256sum', file], { runs: 1 });
  const own = await measure([...FIRSTFAULT, file, '--offline', '--json'], { runs: 1 });
  const { cause } = JSON.parse(own.stdout);
  const isRight = cause?.evidence[0].text.startsWith(`step ${firstNaN}:`);
  row('1 GB: sha256sum', peer);
  row('1 GB: firstfault', own, { peer, note: isRight ? 'the right step' : 'THE WRONG STEP' });
}
