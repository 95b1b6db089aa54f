import { z } from 'zod';
import { readText } from '../../io/text.js';
import { FirstfaultError } from '../../model/errors.js';
import type { ByteSource, IdentityKind } from '../../model/evidence.js';
import { BLANK_JOB, MOST_SHARDS, type SweepJob, type SweepPart } from '../../model/sweep.js';
import { CATEGORIES } from '../../model/vocabulary.js';

/** Just under the longest string that Node can hold. */
const MOST_PART_BYTES = 500 << 20;

const amount = z.number().nonnegative().nullable();
const shardNumber = z.int().min(1).max(MOST_SHARDS);

const PART = z.object({
  schemaVersion: z.literal(1),
  source: z.string(),
  shard: z
    .object({
      index: shardNumber,
      count: shardNumber,
      scope: z.string(),
      census: z.string(),
      identities: z.array(
        z.object({ kind: z.custom<IdentityKind>((kind) => typeof kind === 'string'), value: z.string() }),
      ),
    })
    .refine(({ index, count }) => index <= count),
  jobs: z.array(
    z.object({
      ...Object.fromEntries(Object.keys(BLANK_JOB).map((field) => [field, z.string().nullable()])),
      id: z.string(),
      outcome: z.string(),
      category: z.enum(CATEGORIES).nullable(),
      coreHours: amount,
      gpuHours: amount,
      line: amount,
    }),
  ),
});

export async function readPart(file: ByteSource): Promise<SweepPart> {
  const text = await readText(file, MOST_PART_BYTES);
  const { data, error } = PART.safeParse(parseJson(text, file));
  if (!data) throw notAPart(file, `has no valid \`${error.issues[0]?.path.join('.') || 'shard'}\``);
  return { ...data, file: file.name, jobs: data.jobs as SweepJob[] };
}

function parseJson(text: string, file: ByteSource): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw notAPart(file, text.trim() === '' ? 'is empty' : 'is not JSON, or is cut short');
  }
}

function notAPart({ name }: ByteSource, problem: string): Error {
  const remedy = 'make it again with `firstfault sweep --shard I/N`, or leave it out';
  return new FirstfaultError('usage', `${name} is not a shard's report (it ${problem}); ${remedy}.`);
}
