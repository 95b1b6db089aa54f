export const MASK = '[masked]';

/** Where a secret stands in a text. It never holds a line break. */
export interface Span {
  start: number;
  end: number;
  /** Only its look gave it away, so it will give itself away elsewhere too. */
  byLook?: boolean;
}

/** No look goes further along a line, so that the work stays linear. */
const REACH = 300;

/** Matches a sticky pattern at one place. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

export function lineBefore(text: string, at: number): string {
  const near = text.slice(Math.max(0, at - REACH), at);
  return near.slice(Math.max(near.lastIndexOf('\n'), near.lastIndexOf('\r')) + 1);
}

/** In order, with those that overlap joined. */
export function joined(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (!last || span.start > last.end) result.push({ ...span });
    else last.end = Math.max(last.end, span.end);
  }
  return result;
}

/** `text.slice(start, end)` with a mask for what it holds of each span. The spans are `joined`. */
export function covered(text: string, spans: readonly Span[], start = 0, end = text.length): string {
  let result = '';
  let done = start;
  for (const span of spans) {
    if (span.end <= start || span.start >= end) continue;
    result += text.slice(done, Math.max(done, span.start)) + MASK;
    done = span.end;
  }
  return result + text.slice(done, Math.max(done, end));
}

export function restOfLine(text: string, at: number): string {
  return matchAt(/[^\r\n]{0,300}/y, text, at)?.[0] ?? '';
}
