import { VERSION } from '../../model/version.js';
import type { Pair } from '../phrases.js';
import type { Mood } from '../selection.js';
import { type Content, html, Markup, prose, textOf } from './markup.js';
import { STYLE } from './style.js';

/** The page has no script and loads nothing, and the browser is told to hold it to that. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

/** A whole document, in one file. */
export function page(title: string, body: Content, footnote = ''): string {
  return `${
    html`<!doctype html><html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <meta name="viewport" content="width=device-width,initial-scale=1"><link rel="icon" href="data:,">
    <title>${title}</title><style>${new Markup(STYLE)}</style></head>
    <body><main>${body}</main><footer>Made by firstfault ${VERSION}, with secrets masked. ${footnote}</footer></body></html>`
      .text
  }\n`;
}

export function banner(parts: { tone: Mood; above: string; title: string; badge?: string; lead?: Content }): Markup {
  const { tone, above, title, badge, lead } = parts;
  return html`<header class="${tone}"><p class="above">${above}</p>
    <div class="title"><h1>${title}</h1>${badge && html`<span class="badge">${badge}</span>`}</div>
    ${typeof lead === 'string' ? html`<p class="lead">${prose(lead)}</p>` : lead}</header>`;
}

/** Nothing, when the body is empty. */
export function section(title: string, body: Content): Markup {
  const text = textOf(body);
  return text ? html`<section><h2>${title}</h2>${new Markup(text)}</section>` : html``;
}

/** Sections side by side, where the window is wide enough. */
export function sideBySide(...sections: Content[]): Content {
  return textOf(sections) !== '' && html`<div class="pair">${sections}</div>`;
}

/** Sections of equal size, two to a row where the window is wide enough. */
export function tiles(...sections: Content[]): Content {
  return textOf(sections) !== '' && html`<div class="tiles">${sections}</div>`;
}

/** The first row is the heading. Nothing, when there is no other row. */
export function dataTable([heading = [], ...rows]: readonly (readonly Content[])[]): Content {
  if (rows.length === 0) return null;
  return html`<div class="scroll" tabindex="0"><table>
    <thead><tr>${heading.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody></table></div>`;
}

/** Labels beside their values. Those without a value are left out. */
export function definitions(pairs: readonly Pair[]): Content {
  const rows = pairs.flatMap(([label, value]) => (value ? [html`<dt>${label}</dt><dd>${prose(value)}</dd>`] : []));
  return rows.length > 0 && html`<dl>${rows}</dl>`;
}

/** `share` runs from 0 to 1. */
export function bar(share: number, label: string): Markup {
  const percent = (100 * Math.min(1, Math.max(0, share || 0))).toFixed(1);
  return html`<span class="bar" role="img" aria-label="${label}" title="${label}"><span style="width:${percent}%"></span></span>`;
}
