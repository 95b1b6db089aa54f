import { isKeyLine, isSecretValue, looksRandom } from './secret-values.js';

/** Finds one kind of secret. Every repetition is bounded or cannot backtrack, so that matching stays linear. */
export interface SecretPattern {
  /** Lower-case fragments, of which a match needs one. Without them, compiling the patterns would slow every run. */
  cues: readonly string[] | ((text: string) => boolean);
  /** Its first group is kept, and the rest of the match is the secret. */
  pattern: RegExp;
  /** `before` is the text just ahead of the secret. */
  accepts?: (secret: string, before: string) => boolean;
}

/** Each issuer's prefixes, and what follows them. */
const ISSUED_TOKENS: [prefixes: string, body: RegExp][] = [
  ['hf_ api_org_ ghp_ gho_ ghu_ ghs_ ghr_ npm_ sk_live_ rk_live_ gsk_', /[A-Za-z\d]{16,}/],
  ['github_pat_ dckr_pat_ wandb_v1_ pypi-AgE AIza 1//0', /[\w-]{16,}/],
  ['glpat- gldt- glrt- nvapi- GOCSPX- xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-', /[\w-]{10,}/],
  ['sk-', /(?=[\w-]{0,40}[A-Z\d])[\w-]{20,}/],
  ['AKIA ASIA', /[A-Z\d]{16}\b/],
  ['ya29.', /[\w.-]{10,}/],
  ['eyJ', /[\w-]{10,}(?:\.[\w-]*){0,2}/],
];
const WORD_START = /^|[^\w-]|\\[nt]|%3D|\[\d{1,2}m/;

const KEY_KINDS = ['api', 'access', 'secret', 'private', 'account', 'license', 'auth', 'encryption', 'master', 'wandb'];
const NAME = `(?:token|secret|pass(?:word|wd|phrase)|[_.-](?:pass|pwd?|pat|auth|jwt)|credentials?|(?:${KEY_KINDS.join('|')})[_-]?key(?:[_-]?id)?)`;
const NAME_CUES = [
  ...'token secret passw passphrase credential _key -key'.split(' '),
  ...['pass', 'pw', 'pat=', 'pat:', 'pat"', 'auth', 'jwt'].flatMap((word) => [`_${word}`, `.${word}`, `-${word}`]),
  ...KEY_KINDS.map((kind) => `${kind}key`),
];
const COLOUR = String.raw`(?:(?:\x1b|\\u001b)\[[\d;]{0,12}m){0,3}`;
/** `=`, `: `, `": `, `'] = `, `=>`, or the same with the quote escaped. */
const ASSIGN = String.raw`(?:\\{0,3}["']\]?)?${COLOUR}[ \t]{0,8}(?:=>|:=|=(?!=)|:(?!:))[ \t]{0,40}${COLOUR}`;
const FLAG = String.raw`--[\w-]{0,30}?(?:token|secret|password|passwd|api[_-]?key|access[_-]?key)[ \t]+(?!-)`;
const LOGIN = String.raw`\b(?:(?:docker|podman|skopeo|registry|az) login\b[^\n|;&]{0,200}? -p[ =]?|sshpass -p ?|mysql\w{0,8} (?:[^\n|;&]{0,200}? )?-p|wandb login (?:--\w+ ){0,3}(?!-))`;

/** A value, by the quote that opened it. None may run past the end of the JSON string that holds it. */
const VALUES = [
  /(?<=\\{3}")[^"\n]{1,4096}?(?=\\{3}"|$)/,
  /(?<=[^\\]\\")(?:[^"\\\n]|\\{3}"|\\[^"\n]){1,4096}/,
  /(?<=[^\\]")(?![,:]\s*["{[]|\s*[}\]]+\s*(?:[,}\]]|$)|,?$)(?:[^"\\\n]|\\.){1,4096}/,
  /(?<=')(?:[^'"\\\n]|\\[^'\n]|"(?![,:}\]]|$)){1,4096}/,
  /(?<!["'])(?!b')[^\s"'\\{[(<`\0- ][^\s"'\\\0- ]*/,
];

function valueAfter(lead: string, cues: readonly string[]): SecretPattern {
  const value = VALUES.map(({ source }) => source).join('|');
  const pattern = new RegExp(String.raw`((?:${lead})(?:\\{0,3}"|b?')?)(?:${value})`, 'gim');
  return { cues, pattern, accepts: isSecretValue };
}

function issuedToken([prefixes, body]: (typeof ISSUED_TOKENS)[number]): SecretPattern {
  const start = prefixes.replaceAll('.', '\\.').replaceAll(' ', '|');
  const cues = (text: string): boolean => prefixes.split(' ').some((prefix) => text.includes(prefix));
  return { cues, pattern: new RegExp(`(${WORD_START.source})(?:${start})${body.source}`, 'g') };
}

function hasKeyLine(text: string): boolean {
  return text.split('\n').some((line) => line.length >= 64 && !line.slice(-64, -1).includes(' '));
}

export function secretPatterns(): SecretPattern[] {
  return [
    {
      cues: ['private key'],
      pattern: /(PRIVATE KEY(?: BLOCK)?-----(?:\\{1,2}[rn]| )*)[A-Za-z\d+/](?:[A-Za-z\d+/= ]|\\{1,2}[rn]){15,16384}/g,
    },
    {
      cues: ['private key'],
      pattern: /(^|[ \t])[A-Za-z\d+/=]{4,76}(?=\r?\n.{0,80}-----END [A-Z ]{0,12}PRIVATE KEY)/gm,
    },
    { cues: hasKeyLine, pattern: /(^|[ \t])[A-Za-z\d+/=]{64}(?:[A-Za-z\d+/=]{6})?(?=\r?$)/gm, accepts: isKeyLine },
    ...ISSUED_TOKENS.map(issuedToken),
    {
      // With `…`, the URL was clipped before its `@`.
      cues: (text) => text.includes('://') && (text.includes('@') || text.includes('…')),
      pattern:
        /(:\/\/[^\s/:@"']{0,256}:)(?!\d{1,5}[/…])(?:[^\s"',]{1,256}(?=@(?!sha256:)[\w[])|[^\s"/]{1,256}(?=@(?!sha256:)|…))/g,
    },
    { cues: ['@'], pattern: /(https?:\/\/)[\w-]{20,512}(?=@|:\[masked\]@)/g },
    {
      cues: [
        'signature=',
        'credential=',
        'sig=',
        'key=',
        '?code=',
        '&code=',
        'token=',
        'upload_id=',
        'keyid=',
        'accessid=',
      ],
      pattern:
        /((?:[?&;]|\\u0026)(?:X-(?:Amz|Goog)-(?:Signature|Credential|Security-Token)|Signature|sig|key|code|(?:access_)?token|upload_id|AWSAccessKeyId|GoogleAccessId)=)[^\s&"'\\<>)]{8,}/gi,
    },
    { cues: ['hooks.slack'], pattern: /(hooks\.slack\.com\/\w{1,12}\/)[\w/]{16,}/g },
    {
      cues: ['authorization', 'bearer'],
      pattern: /(authorization\\?["']?[:=,] ?b?\\?["']?(?:[a-z]{3,12} )?|\bbearer )[\w+/=.~-]{8,}/gi,
      accepts: (value, before) => looksRandom(value) || /basic $/i.test(before),
    },
    { cues: ['cookie'], pattern: /(\bcookie["']?: ["']?[\w-]{1,64}=)[^\n"'\\]{8,}/gi },
    { cues: ['"auth'], pattern: /("auth\\?": ?\\?")[\w+/=]{8,}/g },
    {
      cues: ['curl'],
      pattern: /(\bcurl\b[^\n|;]{0,300}? (?:-u ?|--user[ =])["']?[^\s:"']{1,128}:)[^\s"'\\$][^\s"'\\]*/g,
    },
    {
      cues: ['--password-stdin'],
      pattern:
        /(\b(?:echo|printf) (?:-n |'?%s'? )?\\?["']?)[^\s"'\\$][^\s"'\\]{0,4096}(?=\\?["']? ?\|[^\n|]{0,200}--password-stdin)/g,
    },
    { cues: [' password '], pattern: /(\blogin \S{1,128} password )[^\s"'\\]+/g },
    valueAfter(`${NAME}${ASSIGN}|${FLAG}`, NAME_CUES),
    valueAfter(LOGIN, [' login ', 'sshpass', 'mysql']),
  ];
}
