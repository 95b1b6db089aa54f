import type { Observation } from '../model/event.js';

const IN_THE_TEXT =
  /^(?:Name|Syntax|Indentation|UnboundLocal)Error\b|: line \d+: (?:syntax error(?: near|: unexpected end)|unexpected EOF while)/;
const IN_THE_USE =
  /^(?:(?:Type|Key|Index|Attribute|Assertion|ZeroDivision|NotImplemented)Error|java\.lang\.(?:NullPointer|\w*IndexOutOfBounds|ClassCast|Arithmetic)Exception)\b/;

/** Whether an exception's type alone shows a slip in the code. Any other may as well be about a setting or an input. */
export function slipIn(message: string): Observation['slip'] {
  return IN_THE_TEXT.test(message) ? 'text' : IN_THE_USE.test(message) ? 'use' : undefined;
}
