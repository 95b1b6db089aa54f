import type { Frame } from '../../model/event.js';
import type { Line } from '../lines/line.js';
import { addFrame, type ErrorRecord, type Link, type OpenRecord } from './record.js';

const HEADER = /(?:Exception Group |Original |Server )?Traceback (?:of TorchScript[a-z, ]* )?\(most recent call last\)/;
/** Unanchored, as untagged ranks mix their frames within a line. */
const FRAME =
  /File "([^"]+)", line (\d+)(?:, in ([\w<>.]+))?|^(?:│ |File )?([/~]\S+\.py):(\d+),? in ([\w<>.]+)|^(Cell In ?\[\d+\]),? line (\d+)(?:, in (\w+))?/;
/** The line below a frame, or the one that IPython or Rich points at. */
const SOURCE = { below: /^ {4,}(?![\s^~])(.+)/, marked: /^(?:-*> |│ ❱ +)\d+ [ │]*(.*?)[ │]*$/ };
const LONGEST_SOURCE = 160;
const EXCEPTION = /^((?:[A-Za-z_][\w<>]*\.)*_?[A-Za-z]\w*)(?:\([\w.]+\))?(?::(?: |$)|$)/;
const EXCEPTION_NAME =
  /Error|Exception|Exit$|Interrupt|Fail|Timeout|Warning$|Empty$|StopIteration|NotFound|\.[A-Z]\w+$|\.(?:gai)?error$|\.timeout$/;
const GLUED_EXCEPTION = /(?<![\w.(])(?:[a-z_]\w*\.)*[A-Z]\w*(?:Error|Exception): (?!$)/;
const CHAIN = /^\s*(?:(During handling of the above exception)|The above exception was the direct cause)/;
const GROUP_GUTTER = /^\s*[|+] ?/;
const GROUP_RULER = /^\s*\+[-+]{2,}/;
const SUMMARY_TITLE = /^=+$|^\S+ FAILED$/;
/** The first frame of a traceback that nothing caught. */
const ENTRY_POINT = /^(?:<module>|_run_module_as_main|_bootstrap)$/;

const IGNORED = /^(?:Exception ignored|Error in atexit|Error processing line \d+ of \S+\.pth)/;

const MOST_LINKS = 12;
const LONGEST_BODY = 12;
const PATIENCE = { inFrames: 40, afterMessage: 3 };

export function startsTraceback(text: string): boolean {
  return text.includes('Traceback (most') && HEADER.test(text);
}

/** Ray and TensorFlow put a second stack, with no header, inside an exception's message. */
function opensBareStack({ message, body }: Link, text: string): boolean {
  if (message.includes('Exception encountered when calling') && text.trim() === 'in user code:') return true;
  if (/ in (?:user|converted) code:$/.test(message)) return body.length === 0 && /^\s/.test(text);
  return /^\s+File "/.test(text) && /ray::/.test(message);
}

/** A traceback with its chained, grouped and re-raised exceptions. */
export class PythonTraceback implements OpenRecord {
  private readonly links: Link[] = [];
  /** Where the next link goes: a chained exception is printed after its cause, a re-raised one before it. */
  private insertAt = 0;
  private latest?: Link;
  /** Present between a header and its exception. */
  private frames?: Frame[] = [];
  private indent: number;
  private chain?: 'cause' | 'context';
  private isGroup: boolean;
  private strangers = 0;
  private awaitsSource = false;
  private isAnnounced = false;
  /** A logger's header that is repeated on each line. */
  private readonly margin?: RegExp;

  constructor(
    private readonly header: Line,
    private readonly preamble: Line | undefined,
  ) {
    const before = header.text.slice(0, HEADER.exec(header.text)?.index);
    this.isGroup = header.text.includes('Exception Group');
    this.indent = /^\s*$/.test(before) ? before.length : 0;
    // IPython puts the exception's name there, padded with spaces.
    if (/\w/.test(before) && before.length < 200 && !/^\w+ {2,}$/.test(before)) {
      this.margin = new RegExp(
        `^${before
          .trimEnd()
          .replace(/[^\w ]/g, '\\$&')
          .replace(/\d+/g, '\\d+')} ?`,
      );
    }
  }

  offer(line: Line): 'mine' | 'other' | 'over' {
    let text = this.margin ? line.text.replace(this.margin, '') : line.text;
    if (this.isGroup && GROUP_RULER.test(text)) return 'mine';
    if (this.isGroup) text = text.replace(GROUP_GUTTER, '');
    if (text === '' || text === '"""') return 'mine';
    const isMine = this.frames ? this.readStack(line, text, this.frames) : this.readSequel(line, text);
    if (isMine === undefined) return 'over';
    if (line.level !== 'warning') this.isAnnounced = text.endsWith('with the following error:');
    this.strangers = isMine ? 0 : this.strangers + 1;
    if (isMine) return 'mine';
    return this.strangers > (this.frames ? PATIENCE.inFrames : PATIENCE.afterMessage) ? 'over' : 'other';
  }

  private readStack(line: Line, text: string, frames: Frame[]): boolean {
    const frame = FRAME.exec(text);
    if (frame) {
      addFrame(frames, {
        file: frame[1] ?? frame[4] ?? frame[7] ?? '',
        line: Number(frame[2] ?? frame[5] ?? frame[8]),
        name: frame[3] ?? frame[6] ?? frame[9] ?? '<module>',
      });
    } else this.readSource(text, frames.at(-1));
    this.awaitsSource = frame?.[1] !== undefined && frame.index + frame[0].length === text.length;
    const message = this.exceptionIn(text, frames.length > 0);
    if (message === undefined) return frame !== null || /^[\s^~│╰]|^-*> \d/.test(text) || HEADER.test(text);
    this.latest = { head: line, message, body: [], frames, isIncidental: this.chain === 'context' };
    if (this.links.length < MOST_LINKS) this.links.splice(this.insertAt, 0, this.latest);
    this.frames = undefined;
    this.chain = undefined;
    return true;
  }

  private readSource(text: string, frame: Frame | undefined): void {
    const source = (SOURCE.marked.exec(text) ?? (this.awaitsSource ? SOURCE.below.exec(text) : null))?.[1];
    if (frame && source && source.length <= LONGEST_SOURCE && !source.includes('File "')) frame.source ??= source;
  }

  private exceptionIn(text: string, hasFrames: boolean): string | undefined {
    const flush = text.slice(0, this.indent).trim() === '' ? text.slice(this.indent) : text;
    const name = EXCEPTION.exec(flush)?.[1];
    // A class of the user's own may be called anything, but it is in CamelCase and follows the frames directly.
    const mayBeClass = hasFrames && this.strangers === 0 && /^[A-Z][a-z]+[A-Z]\w+$/.test(name ?? '');
    if (name && (mayBeClass || EXCEPTION_NAME.test(name))) return flush;
    const glued = /^ {2,}[a-z#]/.test(flush) && !flush.includes('^') ? null : GLUED_EXCEPTION.exec(flush);
    return glued && /^\s|[\^~]$/.test(flush.slice(0, glued.index)) ? flush.slice(glued.index) : undefined;
  }

  /** Undefined when another traceback starts. */
  private readSequel(line: Line, text: string): boolean | undefined {
    const latest = this.latest as Link;
    const chain = CHAIN.exec(text);
    if (chain) {
      this.chain = chain[1] ? 'context' : 'cause';
      this.insertAt = this.links.indexOf(latest) + 1 || this.links.length;
      return true;
    }
    const header = HEADER.exec(text);
    const carriesStack = header === null ? opensBareStack(latest, text) : this.invites(latest, text);
    if (this.chain !== undefined || carriesStack) {
      this.frames = [];
      this.indent = Math.max(0, text.search(/\S/) - (header ? 0 : 2));
      this.isGroup ||= text.includes('Exception Group');
      if (this.isGroup) this.indent = 0;
      return header !== null || this.readStack(line, text, this.frames);
    }
    if (header) return undefined;
    if (latest.message.endsWith('ChildFailedError:') && SUMMARY_TITLE.test(text)) return true;
    const continues =
      this.strangers === 0 && (line.hasRankTag ? line.level === latest.head.level : this.leadsOn(latest, text, line));
    if (continues && latest.body.length < LONGEST_BODY) latest.body.push(line);
    return continues && latest.body.length < LONGEST_BODY;
  }

  /** Whether the traceback that starts here is part of the last exception's message. */
  private invites({ message, body }: Link, header: string): boolean {
    const last = body.at(-1)?.text ?? message;
    const isNamed = this.isAnnounced || /Original Traceback|of TorchScript/.test(header);
    return this.isGroup || isNamed || (this.strangers === 0 && last.endsWith(':'));
  }

  private leadsOn({ message, body, head }: Link, text: string, line: Line): boolean {
    if (/^[=-]{8,}$/.test(text) || (line.level !== head.level && line.level !== undefined)) return false;
    // torch.load gives its reason below a paragraph of advice.
    if (text.includes('WeightsUnpickler error:')) return true;
    return /^\s/.test(text.slice(this.indent)) || (body.at(-1)?.text ?? message).endsWith(':');
  }

  close(): ErrorRecord | undefined {
    const { header, links } = this;
    const preamble = this.margin && !this.margin.test(this.latest?.head.text ?? '') ? header : this.preamble;
    if (links.length === 0) {
      // The log ends inside it, or its exception was never printed.
      const link = {
        head: header,
        message: 'A traceback was cut off before its exception',
        body: [],
        frames: this.frames ?? [],
      };
      return link.frames.length > 0 ? { links: [link], marker: 'hint', preamble } : undefined;
    }
    // A logger that puts WARNING before each of its lines is telling of an exception that was caught.
    const isCaught = IGNORED.test(preamble?.text ?? '') || (this.margin && header.level === 'warning');
    if (isCaught) return { links, marker: 'error', preamble, handled: 'ignored' };
    const isUncaught =
      links.some(({ frames }) => ENTRY_POINT.test(frames[0]?.name ?? '')) || (header.hasRankTag && !header.level);
    return { links, marker: isUncaught || preamble?.level === 'fatal' ? 'fatal' : 'error', preamble };
  }
}
