import fs from 'node:fs';
import path from 'node:path';
import crc32c from 'crc-32/crc32c.js';
import { PbfWriter } from 'pbf';
import { FIRSTFAULT, measure, row } from '../harness.mjs';

export const title = 'a 1 GB TensorBoard event file of scalars, whose loss turns NaN near the end';

const BYTES = 1e9;
const TAGS = ['train/loss', 'train/grad_norm', 'train/ratio_mean', 'train/lr', 'rollout/rewards_mean', 'time/rollout'];
const STEPS_AT_ONCE = 10_000;

function checksum(bytes) {
  const crc = crc32c.buf(bytes);
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) | 0;
}

function record(step, tag, value) {
  const pbf = new PbfWriter();
  pbf.writeDoubleField(1, 1.7e9 + step);
  pbf.writeVarintField(2, step);
  pbf.writeMessage(5, () =>
    pbf.writeMessage(1, () => {
      pbf.writeStringField(1, tag);
      pbf.writeFloatField(2, value);
    }),
  );
  const event = pbf.finish();
  const bytes = Buffer.alloc(event.length + 16);
  bytes.writeUInt32LE(event.length);
  bytes.writeInt32LE(checksum(bytes.subarray(0, 8)), 8);
  bytes.set(event, 12);
  bytes.writeInt32LE(checksum(event), 12 + event.length);
  return bytes;
}

/** Returns the step of the first NaN. */
function writeEvents(file) {
  const descriptor = fs.openSync(file, 'w');
  let step = 0;
  const writeSteps = (valueAt) => {
    const records = [];
    for (const end = step + STEPS_AT_ONCE; step < end; step++) {
      for (const tag of TAGS) records.push(record(step, tag, valueAt(tag)));
    }
    return fs.writeSync(descriptor, Buffer.concat(records));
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
  row('1 GB: firstfault (target: 10 s, 200 MB)', own, { peer, note: isRight ? 'the right step' : 'THE WRONG STEP' });
}
