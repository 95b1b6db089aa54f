import type { Frame } from '../../model/event.js';
import { plural } from '../../model/format.js';
import type { Citation } from '../../model/report.js';
import type { Captures } from '../../model/rule.js';
import type { ManagerError, TaskFailure } from '../workflow/run.js';

/** `NameError in line 12 of FILE:` until 7.18, then `in file FILE, line 12:`. A few of Snakemake's own have no place. */
export const EXCEPTION =
  /^(?<type>\w*(?:Error|Exception|Exit))(?: in rule (?<rule>\S+))? +in (?:line (?<line>\d+) of (?<file>.+)|file "?(?<path>.+?)"?, line (?<row>\d+))[:.]$|^(?<bare>WorkflowError|[A-Z]\w+Exception):$|^Error: (?=Directory cannot be locked|Snakefile ".*" not found|no Snakefile found|cores have to be specified|you need to specify the maximum)/;
const FRAME = /^ {2}File "[^"]+", line \d+, in /;
const EXIT = /returned non-zero exit status (\d+)|died with <Signals\.\w+: (\d+)>/;
/** Snakemake's own exceptions: the rules know them by their heading. */
const OWN_TYPE = /\wException$/;
const MOST_PATHS_SHOWN = 3;

/** What an exception says. A command that failed has only an exit status: its text is the script. */
export type Thrown = Pick<TaskFailure, 'exit' | 'error' | 'frame'> & { rule?: string; jobNumber?: string };

export function readException(all: readonly Citation[]): Thrown {
  // A RuleException wraps the one that was raised.
  const lines = all.slice(EXCEPTION.test(all[1]?.text ?? '') ? 1 : 0).filter(({ text }) => text.trim());
  const [head, ...body] = lines as [Citation, ...Citation[]];
  const { type: placed, bare, rule: named, ...place }: Captures = EXCEPTION.exec(head.text)?.groups ?? {};
  const type = placed ?? bare;
  const file = place.file ?? place.path;
  const frame: Frame | undefined = file ? { file, line: Number(place.line ?? place.row), name: '' } : undefined;
  const rule = named ?? body.map(({ text }) => /, in __rule_(\S+)$/.exec(text)?.[1]).find(Boolean);
  if (type === 'CalledProcessError' || type === 'SpawnedJobError') return { rule, frame, exit: exitIn(body) };
  const said = body.filter(({ text }) => !FRAME.test(text));
  const [first] = said;
  if (!type || !first) return { rule, frame, error: { lines, message: head.text, category: 'config', frame } };
  // When several rules could make a file, a WorkflowError lists why each cannot.
  const inner = /^(MissingInputException): /.exec(first.text)?.[1];
  const error: ManagerError =
    OWN_TYPE.test(type) && type !== 'RuleException'
      ? {
          lines: [head, ...ownLines(said)],
          message: ownMessage(type, said),
          category: 'config',
          frame,
          ...aboutFiles(type, head, said),
        }
      : {
          lines: [first, head, ...ownLines(said).slice(1)],
          message: pythonMessage(type, said),
          category: 'config',
          frame,
          ...(inner && aboutFiles(inner, first, said)),
        };
  return { rule, frame, error, jobNumber: /^Job (\d+) +completed successfully/.exec(first.text)?.[1] };
}

/** Nothing marks the end of an exception's text, and the job's script may print on after it. */
function ownLines(said: readonly Citation[]): Citation[] {
  // A line that ends in a colon introduces another program's output.
  if (said.slice(0, 8).some(({ text }) => /^(?:Output|Failed to .*|Could not .*):$/.test(text))) return [...said];
  const end = said.findIndex(({ text }, at) => at > 0 && !/^\s|^\w+Error: |^Wildcards:$|^\w+=/.test(text));
  return said.slice(0, end < 0 ? undefined : end);
}

function ownMessage(type: string, said: readonly Citation[]): string {
  // An input function's exception comes under `Error:`, and the wildcards under it.
  const words = said.map(({ text }) => text.trim()).find((text) => text !== 'Error:');
  return `${type}: ${words}`;
}

function pythonMessage(type: string, [first, second]: readonly Citation[]): string {
  // The wildcard's name has a line of its own, after the rule's place.
  const wildcard = type === 'WildcardError' && /^'\w+'$/.test(second?.text ?? '') && second?.text;
  const text = wildcard ? `${first?.text.replace(/ \(rule .*/, '')} ${wildcard}` : first?.text;
  return /^(?:Rule)?Exception$|^WorkflowError$/.test(type) ? `${text}` : `${type}: ${text}`;
}

function exitIn(body: readonly Citation[]): TaskFailure['exit'] {
  const citation = body.findLast(({ text }) => EXIT.test(text));
  const [, status, signal] = EXIT.exec(citation?.text ?? '') ?? [];
  return citation && { code: status ? Number(status) : 128 + Number(signal), citation };
}

/** Names the files that are missing, which stand one to a line after the sentence about them. */
function aboutFiles(type: string, head: Citation, said: readonly Citation[]): Partial<ManagerError> {
  if (!/^Missing(?:In|Out)putException$/.test(type)) return {};
  const list = said.findIndex(({ text }) => text.trim() === 'affected files:');
  const after = said.slice(Math.max(list, 0) + 1).filter(({ text }) => !/^\s+(?:output|wildcards): /.test(text));
  const pathOf = ({ text }: Citation): string => text.trim().replace(/ \(missing .*/, '');
  const end = after.findIndex((line) => /^\w+ \w+ \w+ |: |:$/.test(pathOf(line)));
  const paths = end < 0 ? after : after.slice(0, end);
  const [first] = paths;
  const lacksOutput = type === 'MissingOutputException';
  if (!first) return { lacksOutput };
  const rest = paths.length - MOST_PATHS_SHOWN;
  const names =
    paths.slice(0, MOST_PATHS_SHOWN).map(pathOf).join(', ') + (rest > 0 ? ` and ${plural(rest, 'more file')}` : '');
  const rule = /for rule (\S+):$/.exec(said[0]?.text ?? '')?.[1];
  const summary = lacksOutput
    ? `The job ended without error, but did not write ${names}.`
    : `${rule ? `Rule ${rule}` : 'A rule'} needs ${names}, which no rule makes and which ${paths.length > 1 ? 'do' : 'does'} not exist.`;
  return { lines: [...new Set([head, first, ...said.slice(0, 1)])], summary, lacksOutput };
}
