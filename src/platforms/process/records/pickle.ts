import { formatCount } from '../../../model/format.js';

/** Why some bytes are not a pickle of plain data. */
export class PickleError extends Error {
  override readonly name = 'PickleError';
}

const MOST_DEPTH = 64;
/** A shared value counts each time that it is used. */
const MOST_VALUES = 20_000_000;
const NEWEST_PROTOCOL = 5;
const LONGEST_INTEGER_BYTES = 32;
/** GLOBAL, STACK_GLOBAL, REDUCE, BUILD, INST, OBJ, NEWOBJ, NEWOBJ_EX, EXT1, EXT2, EXT4, PERSID, BINPERSID. */
const CODE_OPCODES = 'c\x93Rbio\x81\x92\x82\x83\x84PQ';

/**
 * Reads a pickle (protocols 2 to 5) that holds only data. Lists, tuples and sets become arrays, dicts become objects
 * with no prototype, and an integer too large for a number becomes a bigint. Nothing is ever imported or called.
 */
export function unpickle(bytes: Buffer): unknown {
  const value = new Unpickler(bytes).read();
  checkShape(value);
  return value;
}

/** Memo references can tie a knot, or double a value at each level, so the limits are checked on the result too. */
export function checkShape(root: unknown): void {
  let values = 0;
  const visit = (value: unknown, depth: number): void => {
    if (++values > MOST_VALUES) throw tooLarge();
    if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return;
    if (depth >= MOST_DEPTH) throw tooDeep();
    for (const item of Array.isArray(value) ? value : Object.values(value)) visit(item, depth + 1);
  };
  visit(root, 0);
}

const tooDeep = (): Error => new PickleError(`it is nested more than ${MOST_DEPTH} levels deep`);
const tooLarge = (): Error => new PickleError(`it holds more than ${formatCount(MOST_VALUES)} values`);

class Unpickler {
  private at = 0;
  private readonly stack: unknown[] = [];
  private readonly marks: number[] = [];
  private readonly memo: unknown[] = [];

  constructor(private readonly bytes: Buffer) {}

  read(): unknown {
    for (let steps = 0; steps <= MOST_VALUES; steps++) {
      const opcode = String.fromCharCode(this.unsigned(1));
      if (opcode === '.') return this.pop();
      if (!this.change(opcode)) this.stack.push(this.make(opcode));
    }
    throw tooLarge();
  }

  /** Opcodes that make a value. */
  // biome-ignore format: a table reads best with one row a line
  private make(opcode: string): unknown {
    switch (opcode) {
      case 'N': return null;
      case '\x88': return true;
      case '\x89': return false;
      case 'K': return this.unsigned(1);
      case 'M': return this.unsigned(2);
      case 'J': return this.bytes.readInt32LE(this.skip(4));
      case '\x8a': return this.integer(this.unsigned(1));
      case '\x8b': return this.integer(this.unsigned(4));
      case 'G': return this.bytes.readDoubleBE(this.skip(8));
      case '\x8c': case 'U': return this.text(this.unsigned(1));
      case 'X': case 'T': return this.text(this.unsigned(4));
      case 'C': return this.take(this.unsigned(1));
      case 'B': return this.take(this.unsigned(4));
      case '}': return Object.create(null);
      case ']': case ')': case '\x8f': return [];
      case 't': case 'l': case '\x91': return this.popMarked();
      case '\x85': return [this.pop()];
      case '\x86': return [this.pop(), this.pop()].reverse();
      case '\x87': return [this.pop(), this.pop(), this.pop()].reverse();
      case 'h': return this.recall(this.unsigned(1));
      case 'j': return this.recall(this.unsigned(4));
    }
    if (CODE_OPCODES.includes(opcode)) throw new PickleError('it names Python code to run, and only data is read');
    throw this.damaged(`opcode 0x${opcode.charCodeAt(0).toString(16)} is not one for plain data`);
  }

  /** Opcodes that change what is there. False for any other. */
  // biome-ignore format: a table reads best with one row a line
  private change(opcode: string): boolean {
    switch (opcode) {
      case '\x80': this.checkProtocol(this.unsigned(1)); break;
      case '\x95': this.skip(8); break;
      case '(': this.mark(); break;
      case 'a': this.append([this.pop()]); break;
      case 'e': case '\x90': this.append(this.popMarked()); break;
      case 's': this.setItems([this.pop(), this.pop()].reverse()); break;
      case 'u': this.setItems(this.popMarked()); break;
      case 'q': this.remember(this.unsigned(1)); break;
      case 'r': this.remember(this.unsigned(4)); break;
      case '\x94': this.remember(this.memo.length); break;
      default: return false;
    }
    return true;
  }

  private checkProtocol(protocol: number): void {
    if (protocol > NEWEST_PROTOCOL) throw new PickleError(`its protocol, ${protocol}, is unknown`);
  }

  private mark(): void {
    if (this.marks.push(this.stack.length) > MOST_DEPTH) throw tooDeep();
  }

  private append(items: unknown[]): void {
    const list = this.top();
    if (!Array.isArray(list)) throw this.damaged('items are added to something that is not a list');
    for (const item of items) list.push(item);
  }

  private setItems(items: unknown[]): void {
    const dict = this.top();
    const isDict = typeof dict === 'object' && dict !== null && Object.getPrototypeOf(dict) === null;
    if (!isDict || items.length % 2 === 1) throw this.damaged('keys and values do not make a dict');
    for (let index = 0; index < items.length; index += 2) {
      const key = items[index];
      if (typeof key === 'object' && key !== null) throw new PickleError('a key of a dict is not text or a number');
      (dict as Record<string, unknown>)[String(key)] = items[index + 1];
    }
  }

  /** Picklers number the memo in order, so a gap can only be an attempt to make it huge. */
  private remember(index: number): void {
    if (index > this.memo.length + 1) throw this.damaged('the memo is out of order');
    this.memo[index] = this.top();
  }

  private recall(index: number): unknown {
    if (this.memo[index] === undefined) throw this.damaged('it refers to a value that it never stored');
    return this.memo[index];
  }

  private top(): unknown {
    if (this.stack.length <= (this.marks.at(-1) ?? 0)) throw this.damaged('a value is missing');
    return this.stack.at(-1);
  }

  private pop(): unknown {
    this.top();
    return this.stack.pop();
  }

  private popMarked(): unknown[] {
    const mark = this.marks.pop();
    if (mark === undefined) throw this.damaged('a mark is missing');
    return this.stack.splice(mark);
  }

  private integer(length: number): number | bigint {
    if (length > LONGEST_INTEGER_BYTES) throw new PickleError(`an integer is ${length} bytes long`);
    const digits = Buffer.from(this.take(length)).reverse().toString('hex');
    const value = BigInt.asIntN(8 * length, BigInt(`0x0${digits}`));
    return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  }

  private unsigned(length: number): number {
    return this.bytes.readUIntLE(this.skip(length), length);
  }

  private text(length: number): string {
    return this.bytes.toString('utf8', this.skip(length), this.at);
  }

  private take(length: number): Buffer {
    return this.bytes.subarray(this.skip(length), this.at);
  }

  /** Returns where the skipped bytes begin. */
  private skip(length: number): number {
    if (this.at + length > this.bytes.length) throw new PickleError('it is cut short');
    this.at += length;
    return this.at - length;
  }

  private damaged(how: string): Error {
    return new PickleError(`it is damaged near byte ${this.at}: ${how}`);
  }
}
