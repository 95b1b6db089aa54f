import type { Captures, Pattern } from '../../../model/rule.js';

/** Reads as a RegExp wherever a rule's pattern is shown or checked. */
function composed(parts: RegExp[], exec: Pattern['exec']): Pattern {
  return Object.assign({ exec }, { flags: parts.map((part) => part.flags).join(''), toString: () => parts.join(' ') });
}

/** The first that matches. Node 20 cannot give two alternatives of one RegExp the same group name. */
export function firstOf(...patterns: RegExp[]): Pattern {
  return composed(patterns, (text) => {
    for (const pattern of patterns) {
      const found = pattern.exec(text);
      if (found) return found;
    }
    return null;
  });
}

/** Python's `: 'path'`, Node's `, open 'path'`, C++'s ` [path]`, Ruby's ` @ rb_sysopen - path`, and a bare `: path`. */
const PATH_AFTER = [
  /^(?: \(os error \d+\))?(?::|, [a-z]+)? b?['"`‘]([^'"`’]+)['"`’]/,
  /^ \[([^\]]+)\]/,
  /^(?: \(os error \d+\))?(?::| @ \w+ -) ([^\s'"]*\/[^\s'",;)]+)/,
];

/** `'path': ` (coreutils, R, Fortran), HDF5's `name = 'path', …`, `path: ` (Go, Perl), Java's `path (`, `tool: name: `. */
const PATH_BEFORE = [
  /name = '([^']+)', errno = \d+, error message = '$/,
  /(?<!\w)['"`‘]([^'"`‘’]+)['"`’](?: for \w+)?(?: failed)? ?(?::|\(|, (?:probable )?reason ') ?(?:error=\d+, )?$/,
  /(?:^|[\s=])([^\s'"=:[(]*(?:\/[^\s'"]*|\.[A-Za-z]\w{0,7}))(?<!Error|Exception)(?: for \w+|: Cannot (?:open|stat))?(?: failed)?(?: ?: | \()$/,
  /\bfile ([\w.+-]+) \($/,
  /(?:^[\w./-]+|line \d+): (?:cd: )?(?!error|fatal|write|read)([a-z\d][\w-]*): $/,
];

const LONGEST_PATH = 400;

function firstGroup(patterns: RegExp[], text: string): string | undefined {
  for (const pattern of patterns) {
    const group = pattern.exec(text)?.[1];
    if (group) return group;
  }
  return undefined;
}

/** Matches a message, and captures what `find` reads from the line around it. */
function capturing(message: RegExp, find: (text: string, start: number, end: number) => Captures): Pattern {
  return composed([message], (text) => {
    const found = message.exec(text);
    if (!found) return null;
    const { index, 0: matched, groups } = found;
    return { index, 0: matched, groups: { ...groups, ...find(text, index, index + matched.length) } };
  });
}

/** Matches `strerror`'s text, and captures the `path` that the program printed on either side of it. */
export function withPath(message: RegExp): Pattern {
  return capturing(message, (text, start, end) => ({
    path:
      firstGroup(PATH_AFTER, text.slice(end, end + LONGEST_PATH)) ??
      firstGroup(PATH_BEFORE, text.slice(Math.max(0, start - LONGEST_PATH), start)),
  }));
}

/** A quoted name with an extension, any word with a slash that is no URL, or a bare name that is called a file. */
const ANY_PATH = [
  /['"`‘]([^\s'"`’]*(?:\/[^\s'"`’]+|\.[A-Za-z]\w{0,7}))['"`’]/,
  /[\s=]((?:~|\.{0,2})\/[\w.@+-][^\s'",;:)]*[\w/])(?![\w/]|(?:\.\w+)?:\d)/,
  /\b(?:open|find|read|[Ff]ile):? ([\w+-][\w./+-]*\.[A-Za-z]\w{0,7})(?![\w/(]|\.\w|:\d)/,
];

/** `In run.cas: missing file for MESH: wing.msh`. */
const NAMED_LAST = /^missing .{0,80}: ([\w./-]+\.[A-Za-z]\w{0,7})$/i;

/** Matches a message in a program's own words, and captures the `path` that it names. */
export function withAnyPath(message: RegExp): Pattern {
  return capturing(message, (text, start) => ({
    path: NAMED_LAST.exec(text.slice(start))?.[1] ?? firstGroup(ANY_PATH, text.slice(0, start + LONGEST_PATH)),
  }));
}

/** A URL's host, urllib3's `host='name'`, or the name that curl, ssh, Go or Java print. */
const SERVER = [
  /\bhost='([\w.-]+)'/,
  /\b(?:https?|ftp):\/\/(?:[^\s/@]{1,200}@)?([\w.-]+)/,
  /(?:resolve host(?:name| address)?:?|connect to(?: host)?|lookup|UnknownHostException:|dial tcp) ['‘]?(\w[\w.-]*\w)/,
];

/** Matches a network error, and captures the `server` if the line names it. */
export function withServer(message: RegExp): Pattern {
  return capturing(message, (text) => ({ server: firstGroup(SERVER, text) }));
}
