import { formatCount } from '../../model/format.js';
import type { Citation, Excerpt, NextStep } from '../../model/report.js';
import { locate, termsOf } from '../phrases.js';
import { linesAround } from '../selection.js';
import { type Content, html, type Markup, prose } from './markup.js';
import { definitions } from './page.js';

const LONGEST_PLACE = 48;

/** A quoted line, which opens onto the lines around it where the report has them. */
export function quote(citation: Citation, excerpts: readonly Excerpt[]): Markup {
  const place = locate(citation);
  const isLong = place.length > LONGEST_PLACE;
  const line = html`<samp class="place">${place}</samp>${isLong && html`<br>`}<samp>${citation.text}</samp>`;
  const around = linesAround(citation, excerpts);
  if (around.length === 0) return html`<p class="quote">${line}</p>`;
  return html`<details class="quote"><summary>${line}</summary>${numberedLines(around, citation.line)}</details>`;
}

export function numberedLines(lines: readonly Citation[], marked?: number | null): Markup {
  const rows = lines.map(({ line, text }) =>
    line === marked ? html`<mark data-n="${line}">${text}</mark>` : html`<span data-n="${line}">${text}</span>`,
  );
  return html`<pre class="lines" tabindex="0">${rows}</pre>`;
}

export function command(text: string | undefined): Content {
  return text && html`<pre class="command" tabindex="0">${text}</pre>`;
}

export function nextStep(next: NextStep): Markup {
  return html`<p class="lead">${prose(next.action)}</p>${stepDetails(next)}`;
}

export function stepDetails(next: NextStep): Content {
  return [command(next.command), definitions(termsOf(next))];
}

/** The first of some items, and a note of how many more there are. */
export function capped<Item>(
  items: readonly Item[],
  most: number,
  render: (item: Item, index: number) => Content,
): Content {
  const rest = items.length - most;
  return [items.slice(0, most).map(render), rest > 0 && leftOut(rest)];
}

export function leftOut(count: number): Markup {
  return html`<p class="note">And ${formatCount(count)} more, which <code>--json --verbose</code> lists.</p>`;
}
