import { analyse } from '../../src/diagnosis/analyse.js';
import { chunkReader, memorySource } from '../../src/io/bytes.js';
import { openText } from '../../src/io/text.js';
import { digestLog } from '../../src/logs/digest.js';
import { BUILT_IN_RULES } from '../../src/rules/index.js';
import { Rulebook } from '../../src/rules/rulebook.js';

export const rulebook = new Rulebook(BUILT_IN_RULES);

/** `content` is a text, bytes, or a list of chunks. */
export async function digestOf(content, file = 'run.log') {
  const reader = Array.isArray(content) ? chunkReader(content) : await openText(memorySource(file, content));
  return digestLog(file, reader, { rulebook });
}

export async function reportOf(content, verdict) {
  const logs = [await digestOf(content)];
  return analyse({ subject: { kind: 'log', label: 'run.log' }, logs, verdict }, rulebook).report;
}

/** What must not change when a log is dressed differently. */
export function essenceOf({ cause }) {
  return cause && { category: cause.category, rank: cause.rank, line: cause.evidence[0]?.line };
}

export function steps(from, to, line = (step) => `step ${step}/1000 loss=0.${step}`) {
  return Array.from({ length: to - from + 1 }, (_, index) => `${line(from + index)}\n`).join('');
}

export function traceback(exception, frames = ['<module>', 'main'], prefix = '') {
  const stack = frames.flatMap((name, index) => [
    `  File "/srv/job/train.py", line ${10 + index}, in ${name}`,
    '    work()',
  ]);
  return ['Traceback (most recent call last):', ...stack, exception].map((line) => `${prefix}${line}\n`).join('');
}
