/** Cuts a stream at each occurrence of a boundary, wherever the chunks happen to end. */
export class FrameSplitter {
  private parts: Buffer[] = [];
  /** The last few bytes, which may be the start of a boundary. */
  private undecided: Buffer = Buffer.alloc(0);
  /** The bytes of the unfinished frame. */
  size = 0;

  constructor(private readonly boundary: Buffer) {}

  /** The frames that this chunk completes. */
  push(chunk: Buffer): Buffer[] {
    const frames: Buffer[] = [];
    let rest = Buffer.concat([this.undecided, chunk]);
    for (let at = rest.indexOf(this.boundary); at >= 0; at = rest.indexOf(this.boundary)) {
      frames.push(Buffer.concat([...this.parts, rest.subarray(0, at)]));
      this.parts = [];
      this.size = 0;
      rest = rest.subarray(at + this.boundary.length);
    }
    const decided = Math.max(0, rest.length - this.boundary.length + 1);
    this.parts.push(rest.subarray(0, decided));
    this.size += decided;
    this.undecided = rest.subarray(decided);
    return frames;
  }

  unfinished(): Buffer {
    return Buffer.concat([...this.parts, this.undecided]);
  }
}
