import { choppiness } from './randomness.js';
import { lineBefore, matchAt, type Span } from './span.js';

/** Each issuer's prefixes, and what follows them. */
const ISSUED = [
  /(?:hf|api_org|gh[pousr]|npm|[sr]k_live|gsk|dop_v1|shpat)_[A-Za-z\d]{16,}/,
  /(?:github_pat_|dckr_pat_|wandb_v1_|pypi-AgE|AIza|1\/\/0)[\w-]{16,}/,
  /(?:gl(?:pat|dt|rt)|nvapi|GOCSPX|xox[abeprs]|xapp|AGE-SECRET-KEY)-[\w-]{10,}/,
  /sk-(?=[\w-]{0,40}[A-Z\d])[\w-]{20,}/,
  /A[KS]IA[A-Z\d]{16}\b|dapi[\da-f]{32}/,
  /ya29\.[\w.-]{10,}/,
  /eyJ[\w-]{10,}(?:\.[\w-]*){0,2}/,
];
const ISSUED_TOKEN = new RegExp(ISSUED.map(({ source }) => source).join('|'), 'g');
const WORD_START = /(?<=^|[^\w-]|\\[nt]|%3D|\[\d{1,2}m)/y;

const KEY_EDGE = /-----(BEGIN|END) [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const LONGEST_KEY = 16_384;
/** A line of a key's body, whatever stands before it: in a log, in JSON, or with its breaks turned to spaces. */
const KEY_LINE = /(?<=^|[^A-Za-z\d+/\\]|\\[nr])[A-Za-z\d+/]{16,}={0,2}(?=\\+[nr]|["', ]|$)/gm;
const LAST_KEY_LINE = /(?<=^|[^A-Za-z\d+/\\]|\\[nr])[A-Za-z\d+/=]{2,}(?=(?:\r?\n.{0,80}| |(?:\\+[nr])+)$)/;

/** Generated text has a run of this many letters and digits. */
const RUN = 16;
const TOKEN_START = /(?<=([\w+/-]{0,200}))/y;
const TOKEN_REST = /[\w+/-]*={0,2}/y;
const PUBLIC_LABEL =
  /(?:sha\d*|md5|crc32c?|hash|checksum|digest|etag|fingerprint|integrity|commit|symbol|ssh-\w+|nonce|(?:\b|[_-])id|Id)\W{0,6}$/i;
const PUBLIC_START =
  /^(?:_+Z|sha\d+-|(?:req|msg|chatcmpl|cmpl|call|run|tmp)[_-])|^\/?(?:[a-z_-]{3,}\d{0,2}\/)|_Z[NLTS\d]/;
const SHORTEST_TOKEN = 24;
const LONGEST_TOKEN = 1024;

/** The secrets that show by their own shape. */
export function shapedSecrets(text: string): Span[] {
  const spans = [...privateKeys(text), ...generatedTokens(text)];
  for (let token = matchAt(ISSUED_TOKEN, text, 0); token; token = ISSUED_TOKEN.exec(text))
    if (matchAt(WORD_START, text, token.index)) spans.push({ start: token.index, end: ISSUED_TOKEN.lastIndex });
  return spans;
}

function privateKeys(text: string): Span[] {
  if (!text.includes('PRIVATE KEY')) return [];
  const spans: Span[] = [];
  const edges = [...text.matchAll(KEY_EDGE)];
  for (const [at, { 0: edge, 1: side, index }] of edges.entries()) {
    const next = edges[at + 1];
    if (side === 'END') {
      const from = Math.max(0, index - 200);
      const last = LAST_KEY_LINE.exec(text.slice(from, index));
      const isBody = last && (last[0].length % 4 === 0 || last[0].endsWith('='));
      if (isBody) spans.push({ start: from + last.index, end: from + last.index + last[0].length, byLook: true });
    } else if (next && next.index - index < LONGEST_KEY) {
      const from = index + edge.length;
      for (const line of text.slice(from, next.index).matchAll(KEY_LINE))
        spans.push({ start: from + line.index, end: from + line.index + line[0].length, byLook: true });
    }
  }
  // In one string, the whole body takes one mask.
  for (const { 0: match, 1: body = '', index } of text.matchAll(ONE_LINE_KEY))
    spans.push({ start: index + match.length - body.length, end: index + match.length, byLook: true });
  return spans;
}

const ONE_LINE_KEY =
  /PRIVATE KEY(?: BLOCK)?-----(?:\\{1,2}[rn]| )*([A-Za-z\d+/]{16}(?:[A-Za-z\d+/= ]|\\{1,2}[rn]){0,16384})/g;

/** Long, in both cases and with digits, as no word is and as a commit or a checksum in hexadecimal is not. */
function generatedTokens(text: string): Span[] {
  const spans: Span[] = [];
  for (let at = nextRun(text, 0); at >= 0; at = nextRun(text, at)) {
    let start = at - (matchAt(TOKEN_START, text, at)?.[1]?.length ?? 0);
    if (text[start - 1] === '\\') start++;
    at += matchAt(TOKEN_REST, text, at)?.[0].length ?? RUN;
    const token = text.slice(start, at);
    // A word before it does not count: `raysubmit_` starts a job's id.
    if (token.replace(/^[a-z]+[_-]/, '').length < SHORTEST_TOKEN || token.length > LONGEST_TOKEN || !isGenerated(token))
      continue;
    const isFileOrAddress =
      /^\.[a-z]/.test(text.slice(at, at + 2)) || (/[.:~]/.test(text.charAt(start - 1)) && token.includes('/'));
    if (isFileOrAddress || PUBLIC_START.test(token) || PUBLIC_LABEL.test(lineBefore(text, start).slice(-24))) continue;
    // An MD5 in base 64.
    if (!/^.{22}==$/.test(token)) spans.push({ start, end: at, byLook: true });
  }
  return spans;
}

function isGenerated(token: string): boolean {
  const count = (letters: RegExp): number => token.match(letters)?.length ?? 0;
  if (!/[A-Z]/.test(token) || !/\d/.test(token)) return false;
  return Math.min(count(/[A-Z]/g), count(/[a-z]/g)) >= token.length / 6 && choppiness(token) >= 0.3;
}

/** Looks back from where a run would end, and so skips most characters. */
function nextRun(text: string, from: number): number {
  for (let start = from; start + RUN <= text.length; ) {
    let at = start + RUN - 1;
    for (; at >= start; at--) {
      const code = text.charCodeAt(at);
      if (((code | 0x20) - 97) >>> 0 >= 26 && (code - 48) >>> 0 >= 10) break;
    }
    if (at < start) return start;
    start = at + 1;
  }
  return -1;
}
