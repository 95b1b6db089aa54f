import { basename } from 'node:path/posix';
import type { Citation } from '../../../model/report.js';
import type { Call } from '../workflow.js';
import { lastAttempt, lineage, type Shard } from './calls.js';

const FILE = /^(?:[a-z\d]+:\/)?\/\S/;
const SAMPLE_KEY = /(?:^|[._])(?:sample|specimen|participant)_?(?:id|name|alias)?$/i;
const PLAIN_NAME = /^\w[\w.-]*$/;
/** The folder of the attempt that wrote a file, with the call's name and shard. */
export const CALL_ROOT = /^.*\/call-([^/]+)(?:\/shard-(\d+))?(?:\/attempt-\d+)?(?:\/cacheCopy)?(?=\/)/;

function textsOf(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsOf) : [];
}

export function inputFiles(call: Call): string[] {
  return [...new Set(textsOf(call.inputs).filter((text) => FILE.test(text)))];
}

export function isNamedIn(evidence: readonly Citation[], file: string): boolean {
  return evidence.some(({ text }) => text.includes(basename(file)));
}

/** Whether another call wrote the file. */
export function isIntermediate(file: string): boolean {
  return CALL_ROOT.test(file);
}

/** The inputs that set a shard apart from the others of its scatter. */
function ownInputs(shard: Shard): [string, unknown][] {
  return lineage(shard).flatMap((each) => {
    const { shardIndex, inputs = {} } = lastAttempt(each);
    const siblings = each.scope.workflow.calls?.[each.task ?? ''] ?? [];
    const other = siblings.find((call) => call.shardIndex !== shardIndex && call.inputs)?.inputs;
    return Object.entries(other ? inputs : {}).filter(
      ([key, value]) => JSON.stringify(value) !== JSON.stringify(other?.[key]),
    );
  });
}

/** The sample that an input names, or else the stem of the file, or the word, that only this shard was given. */
export function sampleOf(shard: Shard): string | undefined {
  const own = ownInputs(shard);
  const scopes = lineage(shard).flatMap((each) => [lastAttempt(each).inputs, each.scope.workflow.inputs]);
  for (const [key, value] of [...own, ...scopes.flatMap((inputs) => Object.entries(inputs ?? {}))]) {
    if (SAMPLE_KEY.test(key) && typeof value === 'string' && PLAIN_NAME.test(value)) return value;
  }
  const file = textsOf(own).find(
    (text) => FILE.test(text) && !isIntermediate(text) && !/\.(bed|interval\w*)$/.test(text),
  );
  const name = textsOf(own.map(([, value]) => value)).find((text) => PLAIN_NAME.test(text));
  return (file && basename(file).replace(/\..*/, '')) || name;
}

/** The inputs that the evidence names; failing that, the shard's own or the sample's; failing that, all of them. */
export function filesToCheck(shard: Shard, sample: string | undefined, evidence: readonly Citation[]): string[] {
  const all = inputFiles(lastAttempt(shard));
  const named = all.filter((file) => isNamedIn(evidence, file));
  const own = textsOf(ownInputs(shard)).filter((text) => FILE.test(text));
  const samples = all.filter((file) => sample && basename(file).split(/[._]/).includes(sample));
  return [named, own, samples].find((files) => files.length > 0) ?? all;
}

/** Words that tell one sample's run from another's, to be masked before messages are compared. */
export function ownNames(shard: Shard, sample: string | undefined): string[] {
  const files = inputFiles(lastAttempt(shard)).map((file) => basename(file));
  return [...files, ...textsOf(ownInputs(shard).map(([, value]) => value)), sample ?? ''].filter((name) =>
    PLAIN_NAME.test(name),
  );
}
