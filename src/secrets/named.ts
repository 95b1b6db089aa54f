import { inColumn } from './columns.js';
import { isSure, NAME_CUE, type Secrecy, secrecyOf } from './names.js';
import { inProse } from './prose.js';
import { looksChosen } from './randomness.js';
import { lineBefore, matchAt, restOfLine, type Span } from './span.js';
import { isSecret, toItsEnd, type Value, valueAt } from './values.js';

/** A secret's name, where it stands. */
interface Name {
  text: string;
  end: number;
  secrecy: Secrecy;
  /** Its line, up to it. */
  before: string;
}

const sticky = (source: string): RegExp => new RegExp(source, 'iy');
const COLOUR = String.raw`(?:(?:\x1b|\\u001b|\\033)\[[\d;]{0,12}m){0,3}`;
const QUOTE = String.raw`(?:\\{0,7}["'\x60]|&quot;)`;
const NAME_END = String.raw`(?:${QUOTE}[\])]{0,2}|\[\d{0,3}\]|\]|\*\*)?${COLOUR}`;
const SPACE = String.raw`[ \t\xa0]{0,80}${COLOUR}`;
/** A line break, and any prefix that a launcher put after it. */
const NEXT_LINE = String.raw`(?:\r?\n|\\n)(?:\[[^\]\n]{1,60}\]:? ?|(?:\([^)\n]{1,60}\)|\d[\d:.,TZ+-]{0,32}|(?:INFO|DEBUG|WARN(?:ING)?|ERROR):?) ){0,6}`;

const NAME_START = /(?<=([\w.-]{0,80}))/y;
const NAME_REST = /[\w-]{0,80}(?:\.\w[\w-]{0,40}){0,4}/y;
const ESCAPE_END = /(?<=\\)(?:[nrt]|u001b)|(?<=\[)[\d;]{1,12}m|(?<=%)[\dA-F]{2}/y;

/** `name=`, `name => `, `name <- `, `name: str = `, `name ....... `, `<name>`, `setName(`. */
const ASSIGNMENT = sticky(
  String.raw`${NAME_END}(?:=(?![=>])${COLOUR}|%3D|(?:: \w{1,12})?${SPACE}(?:=>|[:?+]?=(?!=)|<-|->| \.{3,200} |:-)${SPACE}|>(?=[^<\n]{1,4096}<\/)|\((?=["']))`,
);
const COLON = sticky(`${NAME_END}(?: \\([^()\\n]{1,40}\\))?${SPACE}:(?!:)(?:\\*\\*)?${SPACE}`);
/** The next item of an argument list, a tuple or a call. */
const NEXT_ITEM = sticky(String.raw`${QUOTE}?,(?:${NEXT_LINE})?\s{0,80}`);
const NEXT_ARGUMENT = sticky(
  String.raw`${QUOTE}?(?:[ \t]{1,80}(?:\\\r?\n\s{0,80})?|\r?\n(?:\s{0,40}- )?)(?!-[a-z-]+(?:[\s=]|$))`,
);
const NEXT_CELL = sticky(String.raw`${NAME_END}(?:${SPACE}[|│┃]${SPACE}|\t${SPACE}| {2,80}|[,;](?=\S))`);
/** `{"name": "API_KEY", "value": …}`, in JSON, YAML or XML. */
const VALUE_FIELD = sticky(
  String.raw`${QUOTE}?(?:<\/\w{1,20}>)?[,;]?(?:${NEXT_LINE})?\s{0,80}(?:${QUOTE}|<|--)?\w{0,12}value${QUOTE}?(?: ?[:=>] ?|(?<=--value) )`,
);
/** The same with the value first. Its group reaches from the value to the name. */
const VALUE_FIELD_BEFORE = /value["']: ?(["'][^"']{1,200}["'], ?["'](?:name|key)["']: ?["'])$/i;
/** A YAML block or list, or a value that was wrapped. */
const BELOW = sticky(String.raw`(?:[|>][+-]?)?${NEXT_LINE}[ \t]{0,80}(?:- )?(?=[^\s:]{1,4096}[ \t]*(?:[\r\n]|$))`);

const SETTER = /\b(?:setenv|set(?: -\w+)?|setx|ENV|ARG|config(?:ure)?|define)[ (]+["']?$/;
const STARTS_LINE = /(?:^|[\]:)>|] ?|\d |\b(?:INFO|DEBUG|WARNING) )\s*(?:- )?$/;
/** The words after a value, up to the next field, a comment or the end of the line. */
const MORE_WORDS = /(?: {1,2}(?![\w.-]+[=:]|[#|│(-])[^\s"\\]+){1,16}/y;
const COMMAND = /^ (?:\S*\/|\S+\.(?:sh|py)\b|(?:p|my)sql|pg_|python|srun|bash|make|docker|java|Rscript)/;

/** The values of the names that say that they hold a secret. */
export function namedSecrets(text: string): Span[] {
  const spans: Span[] = [];
  for (let cue = matchAt(NAME_CUE, text, 0); cue; cue = NAME_CUE.exec(text)) {
    const { index } = cue;
    let start = index - (matchAt(NAME_START, text, index)?.[1]?.length ?? 0);
    start = Math.min(index, start + (matchAt(ESCAPE_END, text, start)?.[0].length ?? 0));
    const end = index + (matchAt(NAME_REST, text, index)?.[0].length ?? 1);
    const name = nameAt(text, start, end);
    const found = name ? valuesOf(name, text).map((value) => toItsEnd(text, value)) : [];
    spans.push(...found);
    NAME_CUE.lastIndex = Math.max(end, found.at(-1)?.end ?? 0);
  }
  return spans;
}

function nameAt(text: string, start: number, end: number): Name | undefined {
  const name = text.slice(start, end);
  let secrecy = secrecyOf(name);
  if (!secrecy) return undefined;
  const before = lineBefore(text, start);
  // `/etc/passwd` is a file.
  if (before.endsWith('/') && /^[a-z]+$/.test(name)) secrecy = 'possible';
  // A name in prose has a space in it: `API key`, `cache key`.
  else if (/^(?:key|token)$/i.test(name)) {
    const inWords = secrecyOf(`${/[a-z]+(?= $)/i.exec(before.slice(-16))?.[0] ?? ''} key`);
    secrecy = inWords === 'possible' && /^token$/i.test(name) ? 'token' : inWords;
  }
  return secrecy && { text: name, end, secrecy, before };
}

/** Tries each syntax that can tie a value to a name. */
function valuesOf(name: Name, text: string): Span[] {
  const { end, secrecy, before } = name;
  const past = (separator: RegExp): number | undefined =>
    matchAt(separator, text, end) ? separator.lastIndex : undefined;
  const isFlag = /^--?[a-z]/i.test(name.text);
  const assigned = past(VALUE_FIELD) ?? past(ASSIGNMENT);
  if (assigned !== undefined) return listAt(text, assigned, name, true);
  const earlier = VALUE_FIELD_BEFORE.exec(before)?.[1];
  if (earlier) return listAt(text, end - name.text.length - earlier.length, name, true);
  const labelled = past(COLON);
  if (labelled !== undefined) {
    const below = matchAt(BELOW, text, labelled) ? valueAt(text, BELOW.lastIndex) : undefined;
    if (below)
      return isSecret(below, secrecy, false) && (text[labelled] === '|' || looksChosen(below.text)) ? [below] : [];
    const found = listAt(
      text,
      labelled,
      name,
      /^[A-Z_\d]{6,}$/.test(name.text) && /^\S+$/.test(restOfLine(text, labelled)),
    );
    return found.length > 0 || !isSure(secrecy) ? found : inProse(text, labelled - 1, secrecy, before);
  }
  const isSet = isFlag || SETTER.test(before);
  const argument = isSet ? (past(NEXT_ITEM) ?? past(NEXT_ARGUMENT)) : undefined;
  // A usage message names a flag's value after the flag: `--password PASSWORD`.
  if (argument !== undefined) return listAt(text, argument, name, true).filter((value) => !echoes(value, name, text));
  const cell = past(NEXT_CELL) ?? past(NEXT_ITEM);
  const value = cell === undefined ? undefined : valueAt(text, cell);
  if (value && looksChosen(value.text) && isSecret(value, secrecy, false) && !isAnotherName(value)) return [value];
  return [...inProse(text, end, secrecy, before), ...inColumn(text, end, secrecy)];
}

/** A value, and the others of a list that it opens. */
function listAt(text: string, at: number, name: Name, isSet: boolean): Value[] {
  const first = valueAt(text, at);
  if (!first || (!first.isQuoted && isCode(first, name, text))) return [];
  if (!first.isQuoted) return isSecret(first, name.secrecy, isSet) ? [withItsWords(first, name, text)] : [];
  const values = [first];
  for (let last: Value | undefined = first; /[[(]/.test(text.charAt(at)) && last?.isQuoted; ) {
    last = matchAt(NEXT_ITEM, text, last.next) ? valueAt(text, NEXT_ITEM.lastIndex) : undefined;
    if (last?.isQuoted) values.push(last);
  }
  return values.filter((value) => isSecret(value, name.secrecy, isSet));
}

/** A JSON number or structure, which must stay one, or a variable that a traceback's line passes on. */
function isCode(value: Value, name: Name, text: string): boolean {
  if (text[name.end] === '"' && /^(?:[\d.e+-]+$|[[{])/.test(value.text)) return true;
  const isPassedOn = /^[a-z_.]+$/i.test(value.text) && /[,)]/.test(text.charAt(value.end));
  return isPassedOn && (value.text === name.text || (/[_.]/.test(value.text) && secrecyOf(value.text) !== undefined));
}

function isAnotherName({ text }: Value): boolean {
  return /^[a-z_.-]+\d?$/i.test(text) && secrecyOf(text) !== undefined;
}

function echoes({ text: value, start }: Value, name: Name, text: string): boolean {
  const isMetavariable = /^[A-Z_]+\]?$/.test(value) && secrecyOf(value) !== undefined;
  const isProse = /^(?:is|was|or|and|to|for|must|option|flag|argument|via|on|instead|with)$/.test(value);
  return isMetavariable || isProse || (text[start - 1] === '\n' && name.before.trim().length > 1);
}

/** In a dump of settings, one to a line, a password may have spaces and no quotes. */
function withItsWords(value: Value, { secrecy, before, text: name }: Name, text: string): Value {
  const mayHaveSpaces = secrecy === 'password' || (secrecy === 'credential' && /^[a-z]+$/i.test(value.text));
  if (!mayHaveSpaces || name.startsWith('-') || !STARTS_LINE.test(before)) return value;
  const gap = /^[,;.]/.test(text.charAt(value.end)) ? 1 : 0;
  const more = matchAt(MORE_WORDS, text, value.end + gap)?.[0];
  return more && !COMMAND.test(more) ? { ...value, end: value.end + gap + more.length } : value;
}
