import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NUMBER, pickJson, TEXT } from '../../src/io/pick-json.js';

const ANYTHING = { scalar: (value) => value };
ANYTHING.items = ANYTHING;
ANYTHING.values = ANYTHING;

async function* inPieces(text, size) {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

function withoutNulls(value) {
  if (Array.isArray(value)) return value.filter((item) => item !== null).map(withoutNulls);
  if (typeof value !== 'object') return value;
  const kept = Object.entries(value).filter(([key, member]) => member !== null && key !== '__proto__');
  return Object.fromEntries(kept.map(([key, member]) => [key, withoutNulls(member)]));
}

test('agrees with JSON.parse wherever the chunks break, and steps over the rest', async () => {
  const value = fc.jsonValue({ stringUnit: fc.constantFrom('a', '"', '\\', '}', ']', '\n', 'é', '🧬') });
  const agrees = async (kept, skipped, size, indent) => {
    const text = JSON.stringify({ before: skipped, kept: [kept], after: skipped }, null, indent);
    const picked = await pickJson(inPieces(text, size), { fields: { kept: ANYTHING } });
    expect(picked).toEqual({ kept: withoutNulls(JSON.parse(text).kept) });
  };
  await fc.assert(fc.asyncProperty(value, value, fc.integer({ min: 1, max: 40 }), fc.nat(2), agrees), {
    numRuns: 1000,
  });
});

test('leaves out values of the wrong type, and items past the most', async () => {
  const shape = { fields: { a: NUMBER, b: NUMBER, c: TEXT, d: { items: NUMBER, most: 2 }, e: { items: TEXT } } };
  const text = '{"a":"7","b":"seven","c":{"x":1},"d":[1,2,3],"e":"text","constructor":1}';
  expect(await pickJson(inPieces(text, 5), shape)).toEqual({ a: 7, d: [1, 2] });
});

test.each(['x', '\\"', '\\u00e9', 'x\\\\'])('cuts a long string of %s short', async (unit) => {
  const picked = await pickJson(inPieces(`["${unit.repeat(100_000)}","next"]`, 4096), { items: TEXT });
  expect(picked[0].length).toBeLessThan(70_000);
  expect(JSON.parse(`"${unit.repeat(100_000)}"`).startsWith(picked[0])).toBe(true);
  expect(picked[1]).toBe('next');
});

test.each([
  ['{"a":[1,', /cut off/],
  ['{"a":"b', /cut off/],
  ['{"a":[1}', /not valid JSON near byte 8/],
  ['{a:1}', /not valid JSON near byte 2/],
  ['<html>', /not valid JSON/],
  ['['.repeat(100_000), /nested more than/],
])('refuses bad text %#', async (text, message) => {
  await expect(pickJson(inPieces(text, 1000), ANYTHING)).rejects.toThrow(message);
});
