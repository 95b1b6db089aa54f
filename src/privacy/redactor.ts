import type { Identity } from '../model/evidence.js';
import { expandHostlist } from '../model/hostlist.js';
import type { Rule } from '../model/rule.js';
import { matchAt } from '../secrets/span.js';
import { Learner } from './learner.js';
import { FIELD_LABELS } from './name-patterns.js';
import { type Name, type NameKind, Names } from './names.js';
import { OrdinaryWords } from './ordinary-words.js';
import { allText, mapStrings } from './strings.js';
import { rewriteTables } from './tables.js';
import { wordEnd } from './words.js';

/** What is passed over: a library's path, a mask, and the end of an escape or a colour code that a name may follow. */
const PASSED_OVER =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with the escape character
  /(?<=(?:site|dist)-)packages\/[\w./+-]*|(?<=\[)masked\]|(?<=\\)[nrt]|(?<=%)[23][0-9A-F]|(?<=(?:\x1b|\\u001b)\[)[\d;]{0,16}m/y;
const PASSED_OVER_WORDS = ['packages', 'masked'];
const HOST_RANGE = /(?<![\w.-])[a-z][\w.-]{0,64}\[[\d,-]{1,4096}\][\w.-]{0,64}/gi;
const PLACEHOLDER = /(?<![a-z\d])[a-z]{3,9}-\d+/g;
const LABEL_CHARACTERS = 32;
/** Replaced even as a key of JSON. Other names yield there, since a record's reader needs its keys. */
const PERSONAL: readonly NameKind[] = ['user', 'sample', 'name'];

/** Replaces names with placeholders. One name keeps one placeholder for as long as the redactor lives. */
export class Redactor {
  private readonly names: Names;
  private readonly learner: Learner;

  /** No word that `rules` look for is replaced in a message. Each of `always` is replaced wherever it stands. */
  constructor(rules: readonly Rule[], always: readonly string[] = []) {
    const ordinary = new OrdinaryWords(rules);
    this.names = new Names(ordinary);
    this.learner = new Learner(this.names, ordinary);
    for (const word of PASSED_OVER_WORDS) this.names.firstWords.add(word);
    for (const value of always) this.names.add(value, { kind: 'name', reach: 'anywhere' });
  }

  learn(identities: Iterable<Identity>): void {
    for (const { kind, value } of identities) this.learner.learn(kind, value);
  }

  /** Learns the names that a text shows by their form or their label. */
  study(text: string): void {
    this.learner.study(text);
  }

  /** Studies a text, then replaces its names. Keeps every line break. */
  text(text: string): string {
    this.study(text);
    return this.replace(text);
  }

  /** The same for every string of JSON-like data. */
  data<Value>(value: Value): Value {
    this.study(allText(value));
    return mapStrings(value, (text) => this.replace(text));
  }

  /** Replaces only the names that it has learnt. */
  replace(text: string): string {
    const replace = (part: string): string =>
      this.replaceNames(
        /\[(?<=[\w-].)\d/.test(part) ? part.replace(HOST_RANGE, (range) => this.replaceHosts(range)) : part,
      );
    return rewriteTables(text, replace, replace);
  }

  /** Turns placeholders back into names. */
  restore(text: string): string {
    return text.replace(PLACEHOLDER, (placeholder) => this.names.originalOf(placeholder) ?? placeholder);
  }

  /** How many names of each kind it has replaced. */
  counts(): Record<string, number> {
    return { ...this.names.counts };
  }

  private replaceNames(text: string): string {
    let result = '';
    let done = 0;
    const { firstWords } = this.names;
    for (let start = firstWords.next(text, 0); start >= 0; start = firstWords.next(text, start)) {
      const end = wordEnd(text, start);
      const passed = matchAt(PASSED_OVER, text, start)?.[0].length ?? 0;
      // In a Windows path, `\n` may start a name.
      const value = passed > 1 ? undefined : this.names.find(text, start, end, reaches);
      if (value) {
        result += text.slice(done, start) + this.names.placeholderOf(value);
        done = start + value.length;
      }
      start = value ? done : passed ? start + passed : end;
    }
    return result + text.slice(done);
  }

  /** `cn[07-09]` becomes `host-[1-3]`, in the same order, since the order tells which rank ran where. */
  private replaceHosts(range: string): string {
    const prefix = range.slice(0, range.indexOf('['));
    const [first = ''] = expandHostlist(range.replace(/\[(\d+)[^\]]*/, '[$1'));
    if (this.names.get(first)?.kind !== 'host' && !this.names.hasNumberedHost(prefix)) return range;
    const runs: [number, number][] = [];
    for (const host of expandHostlist(range)) {
      this.names.add(host, { kind: 'host', reach: 'anywhere' });
      const number = Number(this.names.placeholderOf(host).split('-')[1]);
      const last = runs.at(-1);
      if (last?.[1] === number - 1) last[1] = number;
      else runs.push([number, number]);
    }
    return `host-[${runs.map(([from, to]) => (from === to ? from : `${from}-${to}`)).join(',')}]`;
  }
}

function reaches({ kind, reach }: Name, text: string, start: number, end: number): boolean {
  if (!PERSONAL.includes(kind) && isJsonKey(text, start, end)) return false;
  if (reach === 'anywhere' || end - start === text.length) return true;
  const [before, after] = [text[start - 1], text[end]];
  if (before === '|' && after === '|') return true;
  if (reach === 'path' && (before === '/' || after === '/' || before === '\\')) return true;
  if (kind === 'data' && /^[\w-]{0,24}\.[a-z]/.test(text.slice(end, end + 26))) return true;
  const label = text.slice(Math.max(0, start - LABEL_CHARACTERS), start);
  return after !== '-' && after !== '_' && (FIELD_LABELS[kind]?.test(label) ?? false);
}

function isJsonKey(text: string, start: number, end: number): boolean {
  return text[start - 1] === '"' && /^[a-z]+\\?" ?:/i.test(text.slice(start, end + 4));
}
