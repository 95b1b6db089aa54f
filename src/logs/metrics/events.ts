import crc32c from 'crc-32/crc32c.js';
import { PbfReader } from 'pbf';
import type { CurveRecorder } from '../curves.js';
import type { Recording } from './recording.js';

/** A record is its length (8 bytes), that length's checksum, an `Event` message, and its checksum. */
const HEADER_BYTES = 12;
const FOOTER_BYTES = 4;
/** Larger events hold images or graphs, and are passed over unread. */
const LARGEST_EVENT = 1 << 20;
const MOST_REMEMBERED = 4096;

/** The field numbers of TensorBoard's `event.proto`, `summary.proto` and `tensor.proto`. */
const EVENT = { wallTime: 1, step: 2, summary: 5 };
const SUMMARY = { value: 1 };
const VALUE = { tag: 1, simpleValue: 2, tensor: 8 };
const TENSOR = { type: 1, content: 4, floats: 5, doubles: 6 };
const TYPE = { float: 1, double: 2 };

/** Records the scalars of a TensorBoard event file. A last record that is cut off is still being written. */
export async function readEvents(chunks: AsyncIterable<Uint8Array>, recording: Recording): Promise<void> {
  const reader = new EventReader(recording);
  for await (const chunk of chunks) reader.write(chunk);
}

class EventReader {
  private pending: Buffer = Buffer.alloc(0);
  /** The offset in the file of `pending`, and how much of a large record is still to be passed over. */
  private offset = 0;
  private skipping = 0;
  private readonly checksums = new Map<number, number>();
  /** By a hash of the tag: to decode every tag would take most of the time. */
  private readonly recorders = new Map<number, CurveRecorder | null>();

  constructor(private readonly recording: Recording) {}

  write(chunk: Uint8Array): void {
    const bytes = Buffer.concat([this.pending, chunk]);
    const pbf = new PbfReader(bytes);
    let at = this.skipping;
    while (at + HEADER_BYTES <= bytes.length) {
      const length = this.lengthAt(pbf, at);
      const end = at + HEADER_BYTES + length;
      if (length <= LARGEST_EVENT) {
        if (end + FOOTER_BYTES > bytes.length) break;
        this.readEvent(pbf, end);
      }
      at = end + FOOTER_BYTES;
    }
    this.skipping = Math.max(0, at - bytes.length);
    this.offset += at - this.skipping;
    this.pending = bytes.subarray(at);
  }

  private lengthAt(pbf: PbfReader, at: number): number {
    pbf.pos = at;
    const length = pbf.readFixed64();
    let expected = this.checksums.get(length);
    if (expected === undefined) {
      const crc = crc32c.buf(pbf.buf.subarray(at, at + 8));
      expected = (((crc >>> 15) | (crc << 17)) + 0xa282ead8) | 0;
      if (this.checksums.size < MOST_REMEMBERED) this.checksums.set(length, expected);
    }
    if (pbf.readSFixed32() !== expected) throw new Error(`the record at byte ${this.offset + at} is damaged`);
    return length;
  }

  private readEvent(pbf: PbfReader, end: number): void {
    let time = 0;
    let step = 0;
    for (let field = pbf.nextField(end); field; field = pbf.nextField(end)) {
      if (field === EVENT.wallTime) time = 1000 * pbf.readDouble();
      else if (field === EVENT.step) step = pbf.readVarint(true);
      else if (field === EVENT.summary) {
        const summaryEnd = Math.min(end, pbf.readVarint() + pbf.pos);
        for (let each = pbf.nextField(summaryEnd); each; each = pbf.nextField(summaryEnd)) {
          if (each === SUMMARY.value) this.readValue(pbf, Math.min(end, pbf.readVarint() + pbf.pos), step, time);
        }
      }
    }
    if (time > 0) this.recording.noteTime(time);
  }

  private readValue(pbf: PbfReader, end: number, step: number, time: number): void {
    let recorder: CurveRecorder | null = null;
    let value: number | undefined;
    for (let field = pbf.nextField(end); field; field = pbf.nextField(end)) {
      if (field === VALUE.tag) recorder = this.readTag(pbf, end);
      else if (field === VALUE.simpleValue) value = pbf.readFloat();
      else if (field === VALUE.tensor && recorder) value = readScalar(pbf, Math.min(end, pbf.readVarint() + pbf.pos));
    }
    if (value !== undefined) recorder?.add({ step, value, time });
  }

  private readTag(pbf: PbfReader, limit: number): CurveRecorder | null {
    const start = pbf.pos;
    const end = Math.min(limit, pbf.readVarint() + pbf.pos);
    let hash = 0;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ (pbf.buf[at] as number), 0x01000193);
    let recorder = this.recorders.get(hash);
    if (recorder === undefined) {
      pbf.pos = start;
      recorder = this.recording.recorderOf(pbf.readString());
      if (this.recorders.size < MOST_REMEMBERED) this.recorders.set(hash, recorder);
    }
    pbf.pos = end;
    return recorder;
  }
}

/** TensorFlow 2 and PyTorch's `new_style` write a scalar as a tensor of one number. */
function readScalar(pbf: PbfReader, end: number): number | undefined {
  let type = 0;
  let value: number | undefined;
  for (let field = pbf.nextField(end); field; field = pbf.nextField(end)) {
    if (field === TENSOR.type) type = pbf.readVarint();
    else if (field === TENSOR.content || field === TENSOR.floats || field === TENSOR.doubles) {
      const length = pbf.readVarint();
      if (type === TYPE.float && length === 4) value = pbf.readFloat();
      else if (type === TYPE.double && length === 8) value = pbf.readDouble();
      else pbf.pos += length;
    }
  }
  return value;
}
