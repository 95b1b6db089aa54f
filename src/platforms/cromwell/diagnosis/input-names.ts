import { distance } from 'fastest-levenshtein';
import { maxBy } from '../../../model/collections.js';
import type { NextStep } from '../../../model/report.js';
import { inputNamesIn } from '../records/shapes.js';
import type { Workflow } from '../workflow.js';
import { messagesOf, shortName } from './calls.js';

/** The step for an input that the workflow refused or lacked, if it is a slip for another name. */
export function renameStep({ failures, inputs = {}, submittedFiles }: Workflow): NextStep | undefined {
  const text = messagesOf(failures).join('\n');
  const all = (pattern: RegExp): string[] => [...text.matchAll(pattern)].flatMap(([, name]) => name ?? []);
  const required = all(/Required workflow input '([^']+)'/g);
  const unexpected = all(/Unexpected input provided: ([\w.]+)/g);
  const expected = all(/expected inputs: \[([^\]]*)/g).flatMap((list) => list.match(/[\w.]+/g) ?? []);
  const given = [...Object.keys(inputs), ...inputNamesIn(submittedFiles?.inputs)];
  const wanted = [...required, ...expected].filter((name) => !given.includes(name));
  const pairs = (unexpected.length > 0 ? unexpected : given).flatMap((from) =>
    wanted.filter((to) => isNear(from, to)).map((to) => ({ from, to })),
  );
  const nearest = maxBy(pairs, ({ from, to }) => -distance(from, to));
  if (!nearest) return undefined;
  const { from, to } = nearest;
  // Without Cromwell's word that it is unknown, the near name may be another input, as fastq_1 is to fastq_2.
  if (unexpected.length === 0 && from.replace(/\d/g, '') === to.replace(/\d/g, '')) return undefined;
  return {
    kind: 'fix',
    action:
      unexpected.length > 0
        ? `In the workflow's inputs, rename ${from} to ${to}.`
        : `Give ${to} a value in the workflow's inputs. They have ${from}: rename that, if it is a slip.`,
    expect: 'The workflow starts its first call.',
    cost: 'A resubmission; nothing had run.',
  };
}

/** Two swapped letters are two edits. The same name under another workflow or call is a slip too. */
function isNear(a: string, b: string): boolean {
  const [own, other] = [shortName(a).toLowerCase(), shortName(b).toLowerCase()];
  return distance(own, other) <= Math.min(2, Math.floor(other.length / 2));
}
