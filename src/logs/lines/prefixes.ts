import type { Level, Line } from './line.js';
import { CLOCK, findTime, STAMPS, timeOf } from './timestamps.js';

const stamp = (form: string): string => String.raw`${form}(?::? |\t|$)`;
/** SGLang and others name the worker inside the brackets. */
const bracketed = (form: string): string => String.raw`\[${form}(?: DP\d+)?(?: TP(?<task>\d+))?(?: [EP]P\d+)*\]:? ?`;
const TASK_LABEL = String.raw` {0,4}(?<task>\d{1,5}):(?: |$)(?!In |Setting |\s*0x|[\w<]+::|\w+\(.*\)$)`;
const GLOG = String.raw`(?<level>[DIWEF])(?<month>\d\d?)(?<day>\d\d) ${CLOCK} +(?:\d+ )?\S+:\d+\] ?`;

/** What launchers, containers and loggers put before a line, by its first character. They stack in any order. */
const PREFIXES = {
  digit: [
    String.raw`${STAMPS.iso}: (?<level>[IWEF]) \S+:\d+\] `,
    ...[STAMPS.iso, STAMPS.clock, STAMPS.american, STAMPS.epoch].map(stamp),
    TASK_LABEL,
  ],
  bracket: [
    String.raw`\[rank(?<rank>\d+)\]: ?`,
    ...[STAMPS.iso, STAMPS.clock, STAMPS.american, STAMPS.epoch, STAMPS.named].map(bracketed),
    String.raw`\[${GLOG}`,
    String.raw`\[[a-z_]+(?<localRank>\d+)\]:`,
    String.raw`\[[^\s,\]]+,(?<task>\d+)\] ?<std(?:out|err)>: ?`,
    String.raw`\[(?<task>\d{1,5})\](?: (?!["\d-]|TRUE|FALSE|\S+\(|@ )|$)`,
    String.raw`\[(?<host>[a-z][\w.-]{0,60}):(?<pid>\d{2,8})\] (?=\*\*\* Process|Signal|Failing|\[ ?\d)`,
    String.raw`\[pod/(?<writer>[^\]\s]+)\] `,
  ],
  parenthesis: [String.raw`\((?<writer>[^()]{1,80}?)[ ,]+pid=(?<pid>\d+)(?:, ip=(?<host>[\d.]+))?\) ?`],
  // BuildKit's step and its clock, and a CI runner's annotation.
  hash: [String.raw`#\d{1,3} \d+\.\d{1,3}(?: |$)`, String.raw`##\[(?<level>error|warning)\]`],
  space: [TASK_LABEL, ` ${bracketed(STAMPS.iso)}`],
  capital: [
    GLOG,
    String.raw`(?<level>DEBUG|INFO|WARNING|ERROR|CRITICAL) (?<month>\d\d)-(?<day>\d\d) ${CLOCK} \[?[\w./]+:\d+\] ?`,
    String.raw`${STAMPS.named} (?<host>[\w.-]+) [\w./@-]+(?:\[\d+\])?: (?=.)`,
    stamp(STAMPS.named),
  ],
  letter: [
    'std(?:out|err) [FP](?: |$)',
    String.raw`(?<host>[a-z][\w.-]{0,60}\d[\w.-]{0,60}) (?<task>\d{1,6}): `,
    String.raw`(?<writer>[a-z][\w.-]{0,60}[-_]\d{1,3}) +\|(?: |$)`,
  ],
};

type Start = keyof typeof PREFIXES;
const compiled: Partial<Record<Start, RegExp[]>> = {};

function patternsFor(code: number): RegExp[] {
  const start = startOf(code);
  if (!start) return [];
  compiled[start] ??= PREFIXES[start].map((source) => new RegExp(source, 'y'));
  return compiled[start];
}

function startOf(code: number): Start | undefined {
  if (code >= 97) return code <= 122 ? 'letter' : undefined;
  if (code >= 65) return code <= 90 ? 'capital' : code === 91 ? 'bracket' : undefined;
  if (code >= 48) return code <= 57 ? 'digit' : undefined;
  return code === 32 ? 'space' : code === 40 ? 'parenthesis' : code === 35 ? 'hash' : undefined;
}

const MOST_PREFIXES = 8;
const MOST_HOSTS = 4096;
/** pdsh's `host: ` and Compose's `service | `, which look like a program's words until a known kind of line follows it. */
const HOST_LABEL = /([a-z\d][\w.-]{0,60})(:| +\|)(?: |$)(?=(\[rank\d|\[20\d\d-|Traceback \()?)/y;
const LEVEL_WORD =
  /(?<![\w/=-]|\w\.)(TRACE|DEBUG|INFO|NOTICE|NOTE|(?<!NCCL )WARN(?:ING)?|ERROR(?! \| stderr \|)|(?<![A-Z] (?=\w+ [A-Z]{2}))(?:SEVERE|CRITICAL)|FATAL)\b(?![./=-]\w)|\blevel=(\w+)|(?:^\W*|^lib\w+ |: |\] |[a-z])([Ww]arning)\b ?(?:[:\]!(#]|message|in |$)/;
const INLINE_RANK =
  /[[(<|] ?(?:global[_ ])?rank[ :=_-]{0,2}(\d{1,6}) ?[\])>/|,]|^(?:rank|proc(?:ess)?) (\d{1,6}) ?[:|]|(?<![\w-])rank=(\d{1,6})\b/i;
const WORKER_RANK = /(?:rank=|_TP)(\d+)/;
const STAMP_AFTER_WORD = /^\W{0,2}[A-Za-z]{1,8}\W{1,3}\d{4}-\d\d-\d\d[T ]\d/;
const HEADER_LENGTH = 140;

const LEVELS: Readonly<Record<string, Level>> = {
  t: 'info',
  d: 'info',
  i: 'info',
  n: 'info',
  w: 'warning',
  e: 'error',
  s: 'error',
  f: 'fatal',
  c: 'fatal',
};

/** By the word's initial. */
export function levelOf(word: string): Level | undefined {
  return LEVELS[word.charAt(0).toLowerCase()];
}

/** Strips the prefixes from one log's lines, and fills in what they say. */
export class Unwrapper {
  private readonly hosts = new Set<string>();

  unwrap(line: Line): void {
    let at = 0;
    for (let count = 0; count < MOST_PREFIXES; count++) {
      const next = stripPrefix(line, at) ?? this.stripHost(line, at);
      if (next === undefined) break;
      at = next;
    }
    line.text = line.text.slice(at);
    readHeader(line);
  }

  private stripHost(line: Line, at: number): number | undefined {
    HOST_LABEL.lastIndex = at;
    const [label, host = '', mark, telltale] = HOST_LABEL.exec(line.text) ?? [];
    if (label === undefined) return undefined;
    const isHost = mark === ':';
    if (telltale !== undefined && (!isHost || /\d/.test(host)) && this.hosts.size < MOST_HOSTS) this.hosts.add(host);
    if (!this.hosts.has(host)) return undefined;
    if (isHost) line.host = host;
    line.stream += `${host}|`;
    return at + label.length;
  }
}

function stripPrefix(line: Line, at: number): number | undefined {
  for (const pattern of patternsFor(line.text.charCodeAt(at))) {
    pattern.lastIndex = at;
    const found = pattern.exec(line.text);
    if (!found) continue;
    if (found.groups) applyPrefix(line, found.groups);
    return pattern.lastIndex;
  }
  return undefined;
}

function applyPrefix(line: Line, groups: Record<string, string | undefined>): void {
  const { rank, localRank, task, host, pid, writer, level } = groups;
  line.time = timeOf(groups) ?? line.time;
  if (level) line.level = levelOf(level);
  if (host) line.host = host;
  if (pid) line.pid = Number(pid);
  if (task) line.task ??= Number(task);
  if (localRank) line.localRank = Number(localRank);
  if (rank) {
    line.rank = Number(rank);
    line.hasRankTag = true;
  }
  const workerRank = writer && WORKER_RANK.exec(writer)?.[1];
  if (workerRank) line.rank = Number(workerRank);
  // A stamp's worker marks only the first line of a message, so it cannot name the stream.
  const name = groups.clock === undefined ? (rank ?? localRank ?? task ?? pid ?? writer) : undefined;
  if (name) line.stream += `${name}|`;
}

/** What a program's own header says. It stays in the text, where rules may need it. */
function readHeader(line: Line): void {
  const header = line.text.slice(0, HEADER_LENGTH);
  if (line.level === undefined) {
    const found = LEVEL_WORD.exec(header);
    if (found) line.level = levelOf(found[1] ?? found[2] ?? found[3] ?? '');
  }
  if (line.rank === undefined) {
    const found = INLINE_RANK.exec(header);
    if (found) line.rank = Number(found[1] ?? found[2] ?? found[3]);
  }
  if (STAMP_AFTER_WORD.test(header)) line.time = findTime(header);
}
