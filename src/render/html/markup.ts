import { printable } from '../printable.js';

/** HTML that is safe as it stands. Only `html` should make one from anything but a constant. */
export class Markup {
  constructor(readonly text: string) {}
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

/** A template whose values are escaped, for an element's content or a double-quoted attribute. */
export function html(literals: TemplateStringsArray, ...values: Content[]): Markup {
  const parts = literals.map((literal, index) => literal.replace(/\n\s*/g, '') + textOf(values[index]));
  return new Markup(parts.join(''));
}

export function textOf(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(textOf).join('');
  if (!content && content !== 0) return '';
  return printable(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Not a program's own `quote', which would lose its backtick. */
const CODE_SPAN = /(?<![\w`])`([^`\s][^`]*)`(?![\w`])/;

/** A sentence in which `this` is code. */
export function prose(text: string): Content {
  return text.split(CODE_SPAN).map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part));
}
