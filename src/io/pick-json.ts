import { formatCount } from '../model/format.js';

/** The parts of a JSON value to keep. A value of another type than its shape's is left out. */
export interface Shape {
  /** Converts a string, number or boolean; undefined leaves it out. */
  scalar?: (value: string | number | boolean) => unknown;
  /** An object's members, by name. */
  fields?: Record<string, Shape>;
  /** Every member of an object. */
  values?: Shape;
  /** Every item of an array. */
  items?: Shape;
  /** How many members or items are kept. */
  most?: number;
  /** Replaces an object or array as soon as it is complete; undefined leaves it out. */
  finish?: (value: never) => unknown;
}

export const TEXT: Shape = { scalar: String };
export const FLAG: Shape = { scalar: (value) => value === true || value === 'true' };
export const NUMBER: Shape = { scalar: (value) => (value !== '' && Number.isFinite(+value) ? +value : undefined) };

/** Its message completes "The file …". */
export class JsonError extends Error {}

const DEEPEST = 400;
const SHORT_TOKEN = 32;
const LONGEST_STRING = 64 << 10;
const [QUOTE, BACKSLASH, COMMA, COLON, SPACE] = [0x22, 0x5c, 0x2c, 0x3a, 0x20];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/**
 * Reads the parts of a JSON document that a shape names. The rest is stepped over without being decoded, which the
 * streaming parsers on npm cannot do, so that time and memory follow what is kept. Long strings are cut short.
 */
export async function pickJson<Picked>(chunks: AsyncIterable<Uint8Array>, shape: Shape): Promise<Picked | undefined> {
  const picker = new Picker(shape);
  for await (const chunk of chunks) picker.write(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
  return picker.end() as Picked | undefined;
}

interface Container {
  shape: Shape;
  value: Record<string, unknown> | unknown[];
  size: number;
  /** The member whose value comes next. */
  key?: string;
}

class Picker {
  private readonly root: Container;
  private readonly parents: Container[] = [];
  private top: Container;
  private offset = 0;
  /** A string, a literal or a skipped container is being read. */
  private inToken = false;
  private inString = false;
  private escaped = false;
  private skippedDepth = 0;
  /** What earlier chunks held of the token; undefined when it is not wanted. */
  private pieces: Buffer[] | undefined;
  private tokenBytes = 0;

  constructor(shape: Shape) {
    this.root = { shape: { items: shape }, value: [], size: 0 };
    this.top = this.root;
  }

  write(bytes: Buffer): void {
    let at = this.inToken ? this.readToken(bytes, 0, 0) : 0;
    while (at < bytes.length) {
      const byte = bytes[at] as number;
      if (byte <= SPACE || byte === COMMA || byte === COLON) at++;
      else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) this.close(byte, at++);
      else at = this.begin(bytes, at);
    }
    this.offset += bytes.length;
  }

  end(): unknown {
    this.write(Buffer.of(SPACE));
    if (this.inToken || this.top !== this.root) throw new JsonError('is cut off before its end');
    return (this.root.value as unknown[])[0];
  }

  private get wantsKey(): boolean {
    return this.top.key === undefined && !Array.isArray(this.top.value);
  }

  private get nextShape(): Shape | undefined {
    const { shape, key, size } = this.top;
    if (size >= (shape.most ?? Number.POSITIVE_INFINITY) || key === '__proto__') return undefined;
    if (key === undefined) return shape.items;
    return shape.fields && Object.hasOwn(shape.fields, key) ? shape.fields[key] : shape.values;
  }

  private begin(bytes: Buffer, at: number): number {
    const byte = bytes[at];
    if (this.wantsKey && byte !== QUOTE) throw this.invalid(at);
    const shape = this.wantsKey ? TEXT : this.nextShape;
    if (shape && (byte === OPEN_ARRAY ? shape.items : byte === OPEN_OBJECT && (shape.fields ?? shape.values))) {
      if (this.parents.push(this.top) > DEEPEST) throw new JsonError(`is nested more than ${DEEPEST} levels deep`);
      this.top = { shape, value: byte === OPEN_ARRAY ? [] : {}, size: 0 };
      return at + 1;
    }
    this.inToken = true;
    this.inString = byte === QUOTE;
    this.skippedDepth = byte === OPEN_ARRAY || byte === OPEN_OBJECT ? 1 : 0;
    this.pieces = shape?.scalar && this.skippedDepth === 0 ? [] : undefined;
    this.tokenBytes = 0;
    return this.readToken(bytes, at, at + 1);
  }

  private close(byte: number, at: number): void {
    const { shape, value, key } = this.top;
    const parent = this.parents.pop();
    if (!parent || key !== undefined || Array.isArray(value) !== (byte === CLOSE_ARRAY)) throw this.invalid(at);
    this.top = parent;
    this.put(shape.finish ? shape.finish(value as never) : value);
  }

  private put(value: unknown): void {
    const { top } = this;
    if (value !== undefined) {
      if (Array.isArray(top.value)) top.value.push(value);
      else top.value[top.key as string] = value;
      top.size++;
    }
    top.key = undefined;
  }

  private readToken(bytes: Buffer, start: number, from: number): number {
    const end = this.inString || this.skippedDepth > 0 ? this.findClose(bytes, from) : this.findDelimiter(bytes, from);
    const keptEnd = Math.max(start, Math.min(end, start + LONGEST_STRING - this.tokenBytes));
    this.tokenBytes += end - start;
    if (this.inToken) {
      if (keptEnd > start) this.pieces?.push(Buffer.from(bytes.subarray(start, keptEnd)));
    } else if (!this.pieces) this.put(undefined);
    else if (this.pieces.length === 0) this.take(bytes.toString('utf8', start, keptEnd), start);
    else this.take(Buffer.concat([...this.pieces, bytes.subarray(start, keptEnd)]).toString(), start);
    return end;
  }

  private findClose(bytes: Buffer, from: number): number {
    let { inString, skippedDepth } = this;
    let at = this.escaped ? from + 1 : from;
    while (at < bytes.length && (inString || skippedDepth > 0)) {
      const byte = bytes[at++];
      if (byte === QUOTE) inString = !inString;
      else if (inString) at += byte === BACKSLASH ? 1 : 0;
      else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) skippedDepth++;
      else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) skippedDepth--;
    }
    this.inString = inString;
    this.skippedDepth = skippedDepth;
    this.escaped = at > bytes.length;
    this.inToken = inString || skippedDepth > 0;
    return Math.min(at, bytes.length);
  }

  private findDelimiter(bytes: Buffer, from: number): number {
    for (let at = from; at < bytes.length; at++) {
      const byte = bytes[at] as number;
      this.inToken = byte > SPACE && byte !== COMMA && byte !== CLOSE_ARRAY && byte !== CLOSE_OBJECT;
      if (!this.inToken) return at;
    }
    return bytes.length;
  }

  private take(token: string, at: number): void {
    let value: string | number | boolean | null;
    try {
      value = decode(this.tokenBytes > LONGEST_STRING ? closeCutString(token) : token);
    } catch {
      throw this.invalid(at);
    }
    if (this.wantsKey) this.top.key = String(value);
    else this.put(value === null ? undefined : this.nextShape?.scalar?.(value));
  }

  private invalid(at: number): JsonError {
    return new JsonError(`is not valid JSON near byte ${formatCount(this.offset + at + 1)}`);
  }
}

/** Most tokens are short strings with no escapes, for which JSON.parse is slow to start. */
function decode(token: string): string | number | boolean | null {
  return token.length < SHORT_TOKEN && token.startsWith('"') && !token.includes('\\')
    ? token.slice(1, -1)
    : JSON.parse(token);
}

/** The cut may have split an escape, so any escapes at the very end go. */
function closeCutString(token: string): string {
  let end = token.length;
  while (end > 1 && token.slice(Math.max(0, end - 6), end).includes('\\')) end--;
  return `${token.slice(0, end)}"`;
}
