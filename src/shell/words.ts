import type { ArithmeticExpression, ParameterExpansionPart, Word, WordPart } from 'unbash';

/**
 * What a script's variables hold; a plain one is a list of one. In a value, `\0NAME\0` stands for a variable that the
 * script never sets, and `\0\0` for anything else that only running it would show.
 */
export type Variables = Map<string, readonly string[]>;

export const UNKNOWN = '\0\0';
/** Finds each unknown part of a value. It captures the name of a variable that was never set. */
export const UNKNOWN_PARTS = /\0(\w*)\0/g;
const LONGEST_VALUE = 4096;
const MOST_IN_RANGE = 1000;

export const isKnown = (value: string): boolean => !value.includes('\0');

export function expand(word: Word, variables: Variables): string {
  const value = word.parts ? expandParts(word.parts, variables) : word.value;
  if (value.length > LONGEST_VALUE) return UNKNOWN;
  return /^~(?:\/|$)/.test(word.text) ? lookUp('HOME', variables) + value.slice(1) : value;
}

/** The items that a word gives in a list: `S1`, `$SAMPLES`, `"${SAMPLES[@]}"`, `{1..4}`. */
export function expandList(word: Word, variables: Variables): readonly string[] {
  const [, array] = /^"?\$\{(\w+)\[[@*]\]\}"?$/.exec(word.text) ?? [];
  if (array) return variables.get(array) ?? [UNKNOWN];
  const [, from, to] = /^\{([1-9]\d*|0)\.\.(\d+)\}$/.exec(word.text)?.map(Number) ?? [];
  if (from !== undefined && to !== undefined && from <= to && to - from < MOST_IN_RANGE)
    return Array.from({ length: to - from + 1 }, (_, index) => String(from + index));
  const value = expand(word, variables);
  return /["'\\]/.test(word.text) ? [value] : value.split(/\s+/).filter(Boolean);
}

function expandParts(parts: readonly WordPart[], variables: Variables): string {
  return parts.map((part) => expandPart(part, variables)).join('');
}

function expandPart(part: WordPart, variables: Variables): string {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return part.value;
    case 'DoubleQuoted':
      return expandParts(part.parts, variables);
    case 'SimpleExpansion':
      return lookUp(part.text.slice(1), variables);
    case 'ParameterExpansion':
      return expandParameter(part, variables);
    case 'ArithmeticExpansion':
      return String(calculate(part.expression, variables)).replace('NaN', UNKNOWN);
    case 'CommandExpansion':
      return /^(?:\$\(|`)pwd[)`]$/.test(part.text) ? lookUp('PWD', variables) : UNKNOWN;
    default:
      return UNKNOWN;
  }
}

function lookUp(name: string, variables: Variables, index = 0): string {
  const values = variables.get(name);
  if (values) return values[index] ?? UNKNOWN;
  return /^\w+$/.test(name) ? `\0${name}\0` : UNKNOWN;
}

function expandParameter(
  { parameter, prefix, index, operation }: ParameterExpansionPart,
  variables: Variables,
): string {
  if (prefix) return UNKNOWN;
  const value = lookUp(parameter, variables, index && indexOf(index, variables));
  if (!operation) return value;
  if (operation.type === 'Default' && isKnown(value) && value !== '' && !operation.operator.endsWith('+')) return value;
  // The environment may set what the script does not, but seldom does where the script has a default.
  if (operation.type === 'Default' && /[-=]$/.test(operation.operator) && !variables.has(parameter))
    return expand(operation.operand, variables);
  if (operation.type !== 'Remove') return UNKNOWN;
  const cut = expand(operation.operand, variables);
  if (!isKnown(value + cut)) return UNKNOWN;
  if (operation.operator.startsWith('#')) return value.startsWith(cut) ? value.slice(cut.length) : value;
  return value.endsWith(cut) ? value.slice(0, value.length - cut.length) : value;
}

/** `3`, `$I`, `I` or `$I-1`. */
function indexOf(word: Word, variables: Variables): number {
  const [, first = '', offset = 0] = /^(\w+)([-+]\d+)?$/.exec(expand(word, variables).replaceAll(' ', '')) ?? [];
  return numberOf(first, variables) + Number(offset);
}

function numberOf(text: string, variables: Variables): number {
  const value = /^\d+$/.test(text) ? text : lookUp(text.replace(/[${}]/g, ''), variables);
  return /^-?\d+$/.test(value) ? Number(value) : Number.NaN;
}

function calculate(expression: ArithmeticExpression | undefined, variables: Variables): number {
  if (expression?.type === 'ArithmeticWord') return numberOf(expression.value, variables);
  if (expression?.type === 'ArithmeticGroup') return calculate(expression.expression, variables);
  if (expression?.type !== 'ArithmeticBinary') return Number.NaN;
  const [left, right] = [calculate(expression.left, variables), calculate(expression.right, variables)];
  return { '+': left + right, '-': left - right, '*': left * right }[expression.operator] ?? Number.NaN;
}
