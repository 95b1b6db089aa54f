import { remembered } from '../model/collections.js';
import { memoised } from '../model/memo.js';
import { looksChosen, looksLikeAPassword, looksRandom } from './randomness.js';
import { matchAt, type Span } from './span.js';
import { isStandIn, toItsEnd, valueAt } from './values.js';

/** A place that holds a secret with no name. Every repetition is bounded, so that matching stays linear. */
interface Place {
  /** Words of `CUES`. The pattern is tried only on a line that has one, and on the lines next to it. */
  cues: string;
  /** Ends where the value starts, or has the secret as its first group. */
  pattern: string;
  accepts?: (secret: string, lead: string) => boolean;
}

/** Between two arguments, in a shell's line or in a list. */
const GAP = String.raw`(?:\\?["']?, ?| +)`;
const QUOTE = String.raw`\\?["']?`;
const ARGUMENTS = String.raw`(?:[^\n|;&]{0,200}?[ "',])`;
/** A short flag of some programs, whose value is the next argument or is joined to it. */
const flagOf = (programs: string, flag: string): string =>
  String.raw`\b(?:${programs})\b${ARGUMENTS}-${flag}(?:${GAP}|=|(?=[^\s"'=]))(?!-)`;
const READS_SECRET = String.raw`(?:-stdin\b|--with-token|\blogin\b|sudo -S|\bkinit\b|passwd\b)`;

const PLACES: readonly Place[] = [
  {
    cues: '@ …',
    // With `…`, the URL was clipped before its `@`.
    pattern: String.raw`:\/\/[^\s/:@"']{0,256}:(?!\d{1,5}[/…])([^\s"',]{1,256}(?=@(?!sha256:)[\w[])|[^\s"/]{1,256}(?=@(?!sha256:)|…))`,
  },
  {
    cues: '@',
    pattern: String.raw`https?:\/\/([\w-]{12,512})(?=@|:[^\s@/]{0,64}@)`,
    accepts: (secret) => secret.length >= 20 || looksChosen(secret),
  },
  { cues: '@', pattern: String.raw`(?:\b(?:sqlplus|expdp|impdp) (?:-\w+ )?|:thin:)\w{1,64}\/([^\s@"]{1,128})@` },
  { cues: '@', pattern: String.raw`\b\w{1,64}:([^\s@"]{1,128})@(?:tcp|unix)\(` },
  {
    cues: 'code= upload_id= accessid= signature= sig= credential=',
    pattern: String.raw`(?:[?&;]|\\u0026)(?:[\w-]{0,8}(?:[Ss]ignature|Credential)|sig|code|upload_id|GoogleAccessId)=([^\s&"'\\<>)]{8,})`,
  },
  {
    cues: 'hook /bot',
    pattern: String.raw`(?:hooks?\.[\w.]{1,40}\/\w{1,12}\/|hook\w{0,3}\/|\/bot(?=\d+:))([\w/@:-]{16,512})`,
    accepts: (path) => path.split('/').some(looksRandom),
  },
  {
    cues: 'authorization',
    pattern: String.raw`(?:[Aa]uthorization|AUTHORIZATION)${QUOTE}\]?(?:[:,]| ?=>?) ?b?${QUOTE}(?:[A-Za-z-]{3,12} )?([\w+/=.~:|-]{8,})`,
    accepts: (secret, lead) => looksChosen(secret) || /(?:basic|bearer) \S+$/i.test(lead),
  },
  { cues: 'cookie', pattern: String.raw`\b(?:[Cc]ookie["']?:|--cookie) ["']?[\w.-]{1,64}=([^\r\n"'\\]{8,})` },
  { cues: '"auth', pattern: String.raw`"auth\\?": ?\\?"([\w+/=]{8,})` },
  {
    cues: 'auth( auth=',
    pattern: String.raw`[Aa]uth=?\(${QUOTE}[^\s"',]{1,128}${QUOTE}, ?(?=\\?["'])`,
  },
  {
    cues: 'curl lftp smbclient',
    pattern: String.raw`\b(?:curl|lftp|smbclient)\b[^\n|;]{0,300}?[ "'](?:-[a-z]{0,3}[uU]|--(?:proxy-)?user)(?:${GAP}|=)?${QUOTE}[^\s:,%"']{1,128}[:,%]([^\s"'\\]+)`,
  },
  {
    cues: 'login sshpass mongo',
    pattern: flagOf(String.raw`(?<![\w/@.-])login(?=["']?,? )|sshpass(?=\W{1,4}-p)|mongo\w{0,8}`, 'p'),
  },
  { cues: 'mysql mariadb 7z', pattern: String.raw`\b(?:mysql\w{0,8}|mariadb|7z[az]?)\b${ARGUMENTS}-p(?![\s,]|["'],)` },
  { cues: 'redis-cli', pattern: flagOf('redis-cli', 'a') },
  { cues: 'ldap', pattern: flagOf('ldap[a-z]{3,8}', 'w') },
  {
    cues: 'sqlcmd ipmitool -p mosquitto',
    pattern: flagOf(String.raw`sqlcmd|ipmitool|(?<!\.)(?:un)?zip|mosquitto_\w+`, 'P'),
  },
  {
    cues: '-u',
    pattern: String.raw`[ "']-[uU]${GAP}${QUOTE}[\w.@-]{1,64}${GAP}${QUOTE}-[pP]${GAP}`,
    accepts: (secret) => secret.length >= 8 && looksChosen(secret) && !/^[a-z\d_,:/.-]{1,15}$/.test(secret),
  },
  { cues: 'htpasswd', pattern: String.raw`htpasswd -\w{0,3}b\w{0,3} (?:\S{1,200} ){1,2}(?=\S+\r?(?:\n|$))` },
  { cues: 'alias', pattern: String.raw`\bmc alias set (?:\S{1,200} ){3}` },
  { cues: 'pass:', pattern: '-pass(?:in|out)? pass:' },
  { cues: 'identified', pattern: `(?:IDENTIFIED BY|identified by) (?=["'])` },
  {
    cues: 'login',
    pattern: String.raw`(?<![\w/@.-])login(?:\(|${GAP})(?:[^\s|;&]{1,200} ){0,6}?${QUOTE}([\w+=-]{16,512})(?![\w./:])`,
    accepts: (secret) => looksRandom(secret) || looksLikeAPassword(secret),
  },
  {
    // A shell's trace prints the two sides of a pipe on two lines, in either order.
    cues: 'echo printf',
    pattern: String.raw`\b(?:echo|printf) (?:-n |'?%s(?:\\n)?'? )?(?=(?:[^\s|]{1,4096}|'[^'\n]{1,200}'|"[^"\n]{1,200}")(?: ?\||\r?\n[^\n+]{0,60}\+)[^\n|]{0,200}${READS_SECRET})|-stdin\b[^\n]{0,200}\n[^\n+]{0,60}\++ echo (?=\S+\r?(?:\n|$))`,
    accepts: (secret) => !secret.includes(' ') || looksChosen(secret.replaceAll(' ', '')),
  },
  { cues: '<<', pattern: String.raw`${READS_SECRET}[^\n<]{0,200}<<< ?` },
];

/** Apart, since a search skips ahead by the length of its shortest word. */
const CUES = [
  /(?:code|upload_id|accessid|signature|sig|credential)=|hook|\/bot|authorization|cookie|"auth|auth[(=]|pass:|identified/gi,
  /curl|lftp|smbclient|login|sshpass|mongo|mysql|mariadb|redis-cli|ldap|sqlcmd|ipmitool|mosquitto|htpasswd|alias|echo|printf/g,
  /(?:-[uUP]|<<|7z)(?=[ "'<az])/g,
  /@(?<=[:/][^\s@]{1,512}@)|…/g,
];
/** How much is read around a cue. */
const AROUND = 600;
const REST_OF_TWO_LINES = /[^\n]{0,8192}(?:\n[^\n]{0,400})?/y;
const compiled = new Map<Place, RegExp>();

/** The secrets in URLs, headers and the arguments of commands that log in. */
export function placedSecrets(text: string): Span[] {
  return CUES.filter((cues) => text.search(cues) >= 0).flatMap((cues) => secretsNear(cues, text));
}

function secretsNear(cues: RegExp, text: string): Span[] {
  const spans: Span[] = [];
  /** How far each place has been looked for. */
  const done = new Map<Place, number>();
  for (const { 0: cue, index } of text.matchAll(cues)) {
    for (const place of placesOf(cue.toLowerCase())) {
      if (index + AROUND < (done.get(place) ?? 0)) continue;
      const start = Math.max(0, index - AROUND);
      const end = index + (matchAt(REST_OF_TWO_LINES, text, index)?.[0].length ?? 0);
      done.set(place, end);
      for (const span of secretsAt(place, text.slice(start, end)))
        spans.push({ start: start + span.start, end: start + span.end });
    }
  }
  return spans;
}

const placesOf = memoised((cue) => PLACES.filter(({ cues }) => cues.split(' ').includes(cue)));

function* secretsAt(place: Place, text: string): Generator<Span> {
  const pattern = remembered(compiled, place, () => new RegExp(place.pattern, 'g'));
  for (const { 0: match, 1: group, index } of text.matchAll(pattern)) {
    const start = index + match.lastIndexOf(group ?? '');
    const value = group ? { start, end: start + group.length, text: group, isQuoted: true } : valueAt(text, start);
    if (value && !isStandIn(value) && (place.accepts?.(value.text, match) ?? true)) yield toItsEnd(text, value);
  }
}
