// How a line's own words mark it, whatever program printed it.
import type { Observation } from '../model/event.js';
import type { Line } from './lines/line.js';

/** `fatal`: the program says that it stops. `hint`: everyday words that may or may not mean an error. */
export type Marker = 'fatal' | 'error' | 'hint';

/** Every line that `markerOf` or `handlingOf` answers for holds one of these, or is seen as a neighbour or in the tail. */
export const WORDING_CUES = [
  ...['error', 'fatal', 'fail', 'exception', 'abort', 'panic', 'assert', 'critical', 'severe', 'terminate called'],
  'gpuassert',
  ...['cannot', "can't", 'could not', "couldn't", 'unable to', 'not found', 'does not exist', 'invalid'],
  ...['tar: ', 'gzip: ', 'sed: ', 'awk: ', 'stopping', 'exiting', 'quitting', 'giving up', 'errno ', 'os error'],
  ...['pl line', 'pm line', 'retrying', 'trying to restart', 'falling back', 'fall back', 'fallback', "won't convert"],
];

const ALARMING =
  /terminate|err|fatal|fail|exception|abort|panic|assert|critical|severe|not|n't|unable|invalid|stop|died|e::|exiting|quitting|giving up|unsucc|^usage|already ex|missing|unexpected|unrecogni|unknown|illegal|must|exceed|insufficient|too (?:many|few|large|small|long)| line \d+\.$/i;

/** "Error" as a quantity, a count of none, or a setting. */
const HARMLESS = new RegExp(
  [
    String.raw`\berrors?(?:[ _-](?:rates?|norms?|bars?|estimates?|tolerance|correction|model|handl\w+|checking|threshold|analysis|function|file|log|path|count|summary))\b(?! not| does| is)`,
    String.raw`\berrors?\W{0,3}[=:]? +[-+]?\d*\.\d+(?:e[-+]?\d+)?(?![\w.])|\berrors? ?=|\berror code:? 0$`,
    String.raw`\b(?:no|0|zero|without|std\.?|standard|rms|mean|median|average|max(?:imum)?|abs(?:olute)?|rel(?:ative)?|squared?|l2|total|estimated|on|train(?:ing)?|test)[ _-](?:fatal )?(?:errors?|fail(?:ures?|ed)|exceptions?)\b(?!: [a-z])`,
    String.raw`\b(?:errors?|fail(?:ed|ures?))[a-z _]{0,20}['"]?[:=] ?(?:0|none|false|null)\b(?![.:x]\w)`,
    String.raw`\b(?:errors?|failed|failures)\b[a-z ()]{0,40}[:=] *0$`,
    String.raw`^\W*errors? (?:on|between|vs\.?|for|of|after|is)\b[^:=]{0,60}?(?:[:=]| is)? *[-+]?(?:\d*\.\d+|\d+(?=e-|%))(?:e[-+]?\d+)? ?%?$`,
    String.raw`^\W*(?:failed|aborted|invalid|missing) [a-z]+s *[:=] *\d+$`,
    String.raw`\berror: (?:no error|(?:cuda)?success|\S+\.err)$|^\W*error(?: \(\w+\))?: +\d+(?:\.\d+|(?=e-))(?:e-\d+)?$`,
    String.raw`\bhttps?://\S+/errors?\b`,
    String.raw`\bexpected fail\w+|\bnon-?fatal|\bnot (?:a |an )?(?:fatal|error)`,
  ].join('|'),
  'gi',
);

const FATAL =
  /^\W*(?:[\w./-]+:(?:\d+:){0,2} |\[[^\]]{1,40}\] )?(?:fatal\b|panic:|abort(?:ing|ed)?\b ?[:!,(\]])|\bfatal (?:\w+ )?(?:error|exception)\b|\b(?:runtime|unrecoverable) error\b|\bAssertion\b.{0,400}\bfailed|\bassert(?:ion)? fail(?:ed|ure)|' (?:\(\d+\) )?panicked at |^terminate called |^BEGIN failed|^ERROR on proc \d+:|::Abort\b|\bunhandled exception|\bterminated with exception|\buncaught (?:exception|error)|\berror termination|\bEXITING because|(?<!\b(?:done|finished|completed?|success\w*|reached|converged|early)|^\W*(?:done|finished)\b.{0,80})[.,;:!-] +(?:aborting|exiting|quitting|giving up|stopping)\W*$/i;
/** Fortran's, in capitals. Some programs end well with one. */
const STOP = /^\W*(?:ERROR )?STOP +(?!0$|.*\b(?:[Nn]ormal|NORMAL|[Ss]uccess|SUCCESS|completed|finished|[Dd]one))\S/;
const ERROR =
  /^\W*errors?\b|(?:[:\]>)*!-]|\.\.\.) +(?:\w+ )?error(?:\[\w+\]| \w{1,12}| #? *\d+)? ?(?::|!|-|\(\d|$)|\] error\b|\berror (?:code )?-?[1-9]\d* (?:in|at|from|on) |\berror (?:has )?occurred\b|^\S+ error\b ?(?::|in |at |on )|^\W*\[E::|^E: |^GPUassert: /i;
const EXCEPTION =
  /(?:^\W*|[:\]] |Exception in thread "[^"]*" )(?:[a-z_]\w*(?:\.|::))*(?:[A-Z][\w$]*)?(?:Error|Exception)(?: ?:|$|\()/;
const HINT =
  /\b(?:fail(?:ed|ure|s)|cannot|can not|can't|could not|couldn't|unable to|not found|do(?:es)?(?: not|n't) (?:exist|match|contain|support)|invalid|illegal|unrecogni[sz]ed|unexpected|unknown \w+|is missing|missing \w+|must (?:be|have)|exceed(?:s|ed)|insufficient|not enough|too (?:many|few|large|small|long)|not (?:complete|finish|succeed)\b|unsuccessful\w*|not converge\w*|abort(?:ed|ing)|died|errors?|exception|already exists.{0,80}--(?:force|overwrite))\b|^usage: \S+ +[<a-z]/i;
/** Perl's `die` and `warn` print alike, so its usual warnings are told by their words. */
const PERL_MESSAGE = / at \S+ line \d+(?:, <\S*> \w+ \d+)?\.$/;
const PERL_WARNING =
  /^(?:Use of|Argument|Wide character|Subroutine|Name|Odd number|Unescaped|Possible|Useless|Scalar value|"my")|deprecated|experimental|warn/i;
/** `cp: …`, `job.sh: line 9: …`, `samtools sort: …`. */
const COMMAND =
  /^(?:\S{1,200}: (?:[^\s\d:]{1,12} )?\d+|(?!error|fatal|warning)[a-z/.][\w./+-]{0,200}(?: \(?[a-z]+\)?)?): /;

/** These print under their own name only when they fail, so their language does not matter. */
const QUIET_TOOL =
  /^(?:\S*\/)?(?:cp|mv|cat|sort|tar|gzip|gunzip|zcat|xz|bzip2|sed|g?awk|cut|paste|join|split|head|tee|xargs): (?!warning|overwrite|preserving|-r not|Removing leading|Ignoring|Option|.*(?:warning|ignor|time stamp|changed as we read|unchanged|not overwritten|is the archive|truncated$))\S/;

/** So does a shell, under its script's name and a line's number: `job.sh: rad 13: ./bin: Är en katalog`. */
const SHELL_ERROR = /^\S{0,200}(?:sh|script): [^\s\d:]{1,12} \d+ ?: (?!\s*\d+ |[Ww]arn)[^:]{1,300}: (?![Ww]arn)\S/;

export function markerOf({ text, level }: Line): Marker | undefined {
  if (level === 'info' || level === 'warning') return undefined;
  if (level === undefined && (QUIET_TOOL.test(text) || SHELL_ERROR.test(text))) return 'error';
  if (level === undefined && (!ALARMING.test(text) || STACK_FRAME.test(text))) return undefined;
  const words = text.slice(0, 600).replace(HARMLESS, '');
  if (FATAL.test(words) || STOP.test(words)) return 'fatal';
  const keepsLevel = words.length === Math.min(600, text.length) || /ERROR|SEVERE|CRITICAL|FATAL/.test(words);
  if (level !== undefined && (keepsLevel || !/ERROR|FATAL/.test(text))) return level;
  if (ERROR.test(words) || EXCEPTION.test(words)) return 'error';
  if (PERL_MESSAGE.test(words)) return PERL_WARNING.test(words) ? undefined : 'error';
  if (!HINT.test(words)) return undefined;
  return COMMAND.test(words) && !/\d (?:failed|invalid|missing)/.test(words) ? 'error' : 'hint';
}

/** Python's warning whose reason is on the next line, and the heading of R's list of warnings. */
const OPENS_WARNING = /:$(?<=\wWarning: .{0,300}|^Warning messages?:)/;
const R_WARNING = /^(?:\d+: In |\d+: package |In (?!addition))/;

export function continuesWarning(previous: Line | undefined, { raw }: Line): boolean {
  if (previous?.text.endsWith(':') && OPENS_WARNING.test(previous.text)) return true;
  if (previous?.level !== 'warning') return false;
  const isListed = R_WARNING.test(previous.raw);
  return raw.startsWith('  ') ? isListed : (isListed || previous.raw.startsWith('  ')) && /^\d+: In /.test(raw);
}

export function isFromCommand({ text, level }: Line): boolean {
  return level === undefined && COMMAND.test(text);
}

/** A shell trace, a comment, source code, a passing test, a tally or an option's help. */
const QUOTING_LINE =
  /^(?:\++ |#(?!\d|#| *(?:A fatal|There is|Native| ?SIG))|\s*(?:echo|printf?|raise|except|if|grep|trap)\b[ (]|\s*\d+ {1,8}(?:x )?[A-Za-z]|\s+\d+ \| |\s+--?[a-z][\w-]*[ ,=])|\.\.\. (?:ok|skipped|expected failure)\b|\b(?:PASSED|XFAIL)\b/;
/** A native stack names functions such as `abort` and `Error`. */
const STACK_FRAME =
  /^\s*(?:frame #\d|#\d+ +(?:0x|\S+ )|Exception raised from |at [\w$.]+\(|\d+\. [ │├└]+─)|\(\S*\+0x[\da-f]+\) ?\[0x|^\S+ +[\dA-F]{16} +\S/;
/** What follows is a model's or a user's text. */
const FREE_TEXT =
  /\b(?:prompt|completion|response|answer|generated[_ ]text|question|content|sample|output_text)s?['"]?(?:=|: ?['"])/i;

/** Whether a line only talks about the message that starts at `at`. */
export function isMention({ text, level }: Line, at: number, marker: Marker | undefined): boolean {
  if (
    QUOTING_LINE.test(text) &&
    !(level !== undefined && level !== 'info') &&
    !/^\s*\d+ +(?:Killed|Segm|Abort|Bus|points)/.test(text)
  )
    return true;
  const isOwn = level === 'error' || level === 'fatal' || /^\W*[\w.]*(?:Error|Exception)\b/.test(text);
  if (isOwn) return false;
  const before = text.slice(0, at);
  if (FREE_TEXT.test(at === 0 ? text.slice(0, 200) : before)) return true;
  return (
    (marker === undefined || marker === 'hint') && before.split('"').length % 2 === 0 && !/fail|error/i.test(before)
  );
}

/** Spares most lines the patterns below. */
const MAY_CARRY_ON =
  /try|tried|attempt|re(?:sta|con|sub|ver)|(?:fall|s|ing) ?back|backing|instead|(?:default|revert|switch)ing to|ignor|skip|contin|proceed|fatal|harml|convert|scratch|using|running on|creating/i;
const RETRY =
  /\b(?:retrying|will (?:be )?(?:retr(?:y|ied)|try again|restart)|trying (?:again|to restart)|resubmitting|re-?try(?: attempt)? (?:in |after |#|\d)|(?:is|be|being) retried|reconnecting|restarting|backing off)/i;
const ATTEMPT = /\b(?:attempt|try|retry) #?(\d+) ?(?:\/|of|out of) ?(\d+)/i;
const FALLBACK =
  /\b(?:fall(?:ing|s)? ?back (?:to|on)\b|fallback[=:] ?(?!false|none)\w|falling back|WON'T CONVERT|trying (?:the )?(?:next|another)\b|using [\w .-]{1,40} instead|(?:defaulting|reverting|switching) to\b|(?<=[,.;] )(?:(?:\w+ing|will \w+) (?:\w+ ){0,2}from scratch|using (?:the )?defaults?\b|(?:running on|using) (?:the )?CPU|creating(?: it| one| a new|\W*$)))/i;
const IGNORED =
  /\b(?:(?:is|was|be|being|safely) (?:ignored|skipped)|ignoring|skipping|continuing|proceeding without|ignore this|non-?fatal|harmless)\b|\(ignored\)/i;
const ADVISED =
  /\b(?:you (?:can|may|could)|please|consider|to (?:fall|retry|ignore))\b(?! (?:safely )?ignore)|\bnot (?:retrying|continuing|falling)|giving up|no fallback/i;

/** Whether a line announces that the program carries on. */
export function handlingOf(text: string): Observation['handled'] {
  if (!MAY_CARRY_ON.test(text)) return undefined;
  const handling = announcedBy(text);
  return handling && !ADVISED.test(text) ? handling : undefined;
}

function announcedBy(text: string): Observation['handled'] {
  const [, attempt, attempts] = ATTEMPT.exec(text) ?? [];
  if (RETRY.test(text) || Number(attempt) < Number(attempts)) return 'retried';
  if (FALLBACK.test(text)) return 'fallback';
  return IGNORED.test(text) ? 'ignored' : undefined;
}
