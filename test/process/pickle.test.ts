import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PickleError, unpickle } from '../../src/platforms/process/records/pickle.js';
import { firstfault, scratchFolder } from '../support/cli.js';
import { FIXTURES } from './support.js';

const REAL = fs.readFileSync(`${FIXTURES}/flight-recorder/pickle/fr_trace_rank_2`);
const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, 'latin1')));
const pickled = (body) => bytes('\x80\x02', body, '.');

function encode(value) {
  if (value === null) return 'N';
  if (typeof value === 'boolean') return value ? '\x88' : '\x89';
  const word = Buffer.alloc(8);
  if (typeof value === 'number') {
    word.writeDoubleBE(value);
    return `G${word.toString('latin1')}`;
  }
  if (typeof value === 'string') {
    word.writeUInt32LE(Buffer.byteLength(value));
    return `X${word.toString('latin1', 0, 4)}${Buffer.from(value).toString('latin1')}`;
  }
  if (Array.isArray(value)) return `](${value.map(encode).join('')}e`;
  return `}(${Object.entries(value).flat().map(encode).join('')}u`;
}

function readsOrRefuses(input) {
  try {
    unpickle(input);
  } catch (error) {
    expect(error).toBeInstanceOf(PickleError);
  }
}

describe('data', () => {
  test("reads PyTorch's dump as its JSON twin has it, with the clock exact", () => {
    const twin = JSON.parse(fs.readFileSync(`${FIXTURES}/flight-recorder/json/fr_trace_rank_2.json`, 'utf8'));
    const { entries, pg_status } = unpickle(REAL);
    const essentials = (entry) => [entry.profiling_name, entry.input_sizes, entry.process_group, entry.retired];
    expect(entries.map(essentials)).toEqual(twin.entries.map(essentials));
    expect(pg_status[0].last_started_collective).toBe(-1);
    expect(typeof entries[0].time_created_ns).toBe('bigint');
  });

  test("reads Python's protocol 4", () => {
    // pickle.dumps({'a': (1, -2, 2**63 + 1), 'b': [None, 1.5, -2**40]}, 4)
    const hex =
      '80049537000000000000007d94288c0161944b014afeffffff8a0901000000000000800087948c0162945d94284e473ff80000000000008a060000000000ff65752e';
    expect(unpickle(Buffer.from(hex, 'hex'))).toEqual({ a: [1, -2, 2n ** 63n + 1n], b: [null, 1.5, -(2 ** 40)] });
  });

  test('reads back any JSON value', () => {
    const property = (value) => JSON.stringify(unpickle(pickled(encode(value)))) === JSON.stringify(value);
    fc.assert(fc.property(fc.jsonValue({ maxDepth: 6 }), property), { numRuns: 500 });
  });

  test('keeps __proto__ an ordinary key', () => {
    const value = unpickle(pickled(`}${encode('__proto__')}${encode({ polluted: true })}s`));
    expect([Object.keys(value), value.polluted, {}.polluted]).toEqual([['__proto__'], undefined, undefined]);
  });
});

describe('refusals', () => {
  const DEEP = 100_000;
  const doubling = Array.from(
    { length: 40 },
    (_, at) => `h${String.fromCharCode(at)}\x86q${String.fromCharCode(at + 1)}`,
  );

  test.each([
    ['a global', 'cbuiltins\nlen\n]\x85R', 'names Python code'],
    ['a stack global', `${encode('builtins')}${encode('len')}\x93`, 'names Python code'],
    ['deep marks', `${']('.repeat(DEEP)}${'e'.repeat(DEEP)}`, 'nested more than 64 levels'],
    ['deep appends', `${']'.repeat(DEEP)}${'a'.repeat(DEEP - 1)}`, 'nested more than 64 levels'],
    ['deep tuples', `N${'\x85'.repeat(DEEP)}`, 'nested more than 64 levels'],
    ['a list that holds itself', ']q\x00h\x00a', 'nested more than 64 levels'],
    ['a value doubled 40 times', `Nq\x00${doubling.join('')}`, 'more than 20,000,000 values'],
    ['a string longer than the file', 'X\xff\xff\xff\x7f', 'cut short'],
    ['a huge memo index', 'Nr\xff\xff\xff\x7f', 'memo is out of order'],
    ['a huge integer', `\x8a\xff${'\x01'.repeat(255)}`, 'integer is 255 bytes'],
  ])('%s', (_name, body, reason) => {
    expect(() => unpickle(pickled(body))).toThrow(reason);
  });

  test.each([
    [
      'pickle',
      pickled(`}${encode('pg_config')}${']'.repeat(DEEP)}${'a'.repeat(DEEP - 1)}s`),
      'it is nested more than 64',
    ],
    ['JSON', `{"pg_config":{},"entries":${'['.repeat(DEEP)}${']'.repeat(DEEP)}}`, 'it is nested more than 64'],
  ])('the command explains a %s dump nested 100,000 deep', async (_format, content, reason) => {
    const { status, stderr } = await firstfault([scratchFolder({ trace_0: content })]);
    expect(status).toBe(3);
    expect(stderr).toContain(`trace_0 cannot be read as a Flight Recorder dump: ${reason}`);
  });
});

describe('any input is read or refused', () => {
  test('random bytes', () => {
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 200 }), (input) => readsOrRefuses(Buffer.from(input))),
      { numRuns: 3000 },
    );
  });

  test('random programs of real opcodes', () => {
    const opcode = fc.constantFrom(
      ...'N]})(aestul\x85\x86\x87\x88\x8f\x90\x94',
      'K\x07',
      'q\x00',
      'q\x01',
      'h\x00',
      'h\x01',
      'C\x01a',
      encode('k'),
    );
    const programs = fc.array(opcode, { maxLength: 40, size: 'max' });
    fc.assert(
      fc.property(programs, (program) => readsOrRefuses(pickled(program.join('')))),
      { numRuns: 5000 },
    );
  });

  test('a real dump, damaged or cut', () => {
    const place = fc.nat(REAL.length - 1);
    const damage = (changes, end) => {
      const input = Buffer.from(REAL);
      for (const [at, byte] of changes) input[at] = byte;
      readsOrRefuses(input);
      readsOrRefuses(input.subarray(0, end));
    };
    fc.assert(fc.property(fc.array(fc.tuple(place, fc.nat(255)), { maxLength: 4 }), place, damage), { numRuns: 1500 });
  });
});
