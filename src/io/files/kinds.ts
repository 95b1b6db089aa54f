import path from 'node:path';
import type { FileKind } from '../../model/evidence.js';
import { anyPlatforms, TRAITS } from '../../platforms/traits.js';
import { PACKED_SUFFIX } from '../text.js';
import { isNamedLikeLog } from './log-names.js';
import { isOwnReport } from './own-reports.js';

/** How much of a file's unpacked start decides its kind. */
export const HEAD_BYTES = 8192;

const SCRIPT_EXTENSION = /^\.(sh|bash|zsh|csh|py|r|jl|pl|m|c|cc|cpp|cu|h|hpp|f|f90|java|scala|go|rs|js|ts|cwl)$/;
const DATA_EXTENSION =
  /^\.(json|ya?ml|toml|ini|cfg|conf|config|xml|html?|rst|tex|ipynb|lock|csv|tsv|dat|fa|fasta|fna|faa|fq|fastq|fai|dict|sam|vcf|bed|gtf|gff3?|pdb|gro|xyz|cif|mdp|top|itp|svg|env|pem|key)$/;
const SCRIPT_NAME = new RegExp(`^(Makefile|Dockerfile|LICENSE|README)|${anyPlatforms('scriptName')}`);
/** A JSON line is a log record, rather than a row of a data set, if it has a message beside a time or a level. */
const JSON_MESSAGE = /"(?:log|message|msg|MESSAGE|textPayload|event)"\s*:/;
const JSON_STAMP = /"(?:@?timestamp|time|ts|asctime|level|levelname|severity|stream|PRIORITY|extraInfo)"\s*:/;
/** `README.md`, `NOTES.md`. */
const DOCUMENT_NAME = /^(?:[A-Z_-]+|[Rr]eadme|notes|todo|index)\.md$/;
const MARKDOWN = /^#{1,4} [\w`]|^\s*[-*] \*\*\w/m;
const LINK = /\w\]\((?:https?:|[\w./-]+\.md|#)/;
const SENTENCE = /^[-*>\d. ]{0,4}[A-Z*`].{0,200}?(?: [a-z]+,?){5}/;
const NUL_RUN = /\0{16,}|\0{1,15}$/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: those that no terminal output holds
const CONTROL = /[\0-\x06\x0e-\x1a\x1c-\x1f]/g;

/** Content decides. A name only tells scripts and data from logs, and only for a file that was found in a folder. */
export function kindOf(head: Buffer, name: string, isFound: boolean): FileKind {
  if (head.length === 0) return 'empty';
  const isText = !isBinary(head);
  const text = isText ? head.toString() : '';
  if (/^\s*\{\s*"firstfaultEvidence"/.test(text)) return 'manifest';
  if (isOwnReport(text)) return 'report';
  // A job may print its own script first.
  const mayBeScript = !isNamedLikeLog(path.basename(name));
  for (const platform of TRAITS) {
    const kind = platform.kindOf?.({ bytes: head, text });
    if (kind && (kind !== 'script' || mayBeScript)) return kind;
  }
  if (!isText) return 'binary';
  if (isFound && text.startsWith('#!') && mayBeScript) return 'script';
  return isFound ? kindByName(path.basename(name).replace(PACKED_SUFFIX, ''), text) : 'log';
}

/** Whether a file that cannot be read is, by its name, a log or an archive. */
export function mayHoldLogs(name: string): boolean {
  return /(?:\.(?:log|out|err|[oe]\d+)|(?:^|[/.])std(?:out|err))(?:\.\w{1,4}){0,2}$|\.(?:zip|tgz|7z|rar|tar\.\w+)$/i.test(
    name,
  );
}

function kindByName(name: string, text: string): FileKind {
  const extension = path.extname(name).toLowerCase();
  if (SCRIPT_EXTENSION.test(extension) || SCRIPT_NAME.test(name)) return 'script';
  if (/^\.(jsonl?|ndjson)$/.test(extension)) return JSON_MESSAGE.test(text) && JSON_STAMP.test(text) ? 'log' : 'data';
  if (DATA_EXTENSION.test(extension)) return 'data';
  if (extension === '.md') return DOCUMENT_NAME.test(name) || isDocument(text) ? 'data' : 'log';
  return !isNamedLikeLog(name) && isTableOfNumbers(text) ? 'data' : 'log';
}

/** A job's output may have Markdown's headings too, but it has no links and few sentences. */
function isDocument(text: string): boolean {
  const lines = text
    .replace(/^```[\s\S]*?(?:^```|$(?![\s\S]))/gm, '')
    .split('\n')
    .filter((line) => /\w/.test(line));
  return (
    LINK.test(text) || (MARKDOWN.test(text) && lines.filter((line) => SENTENCE.test(line)).length > lines.length / 10)
  );
}

/** Below a heading, if it has one. */
function isTableOfNumbers(text: string): boolean {
  const rows = text
    .trim()
    .split('\n')
    .filter((line) => !/^[#@%]/.test(line));
  return rows.length >= 4 && rows.slice(1).every((row) => /^[\s\d.,;eE+-]*$/.test(row));
}

/** A log may quote a few lines of raw bytes, and a crashed node leaves long runs of NULs in one. */
export function isBinary(head: Buffer): boolean {
  const start = head.toString('latin1', 0, 2048);
  const text = start.includes('\0') ? start.replace(NUL_RUN, '') : start;
  if ((text.match(CONTROL)?.length ?? 0) <= Math.max(2, text.length / 50)) return false;
  const clean = text.split('\n').filter((line) => line.search(CONTROL) < 0);
  return clean.join('').length < text.length / 4;
}
