/** Fields that hold the project's own vocabulary, which a user or job of the same name must not change. */
const VOCABULARY = /^(?:category|confidence|outcome|kind|stage|layer|rule|part|mark|noun)$/;

/** Gets a string and the name of its field, and must keep the number of lines. */
type Rewriter = (text: string, field: string) => string;

/** A copy of JSON-like data with every string rewritten, and every key that is more than a word. */
export function mapStrings<Value>(value: Value, rewrite: Rewriter): Value {
  const visit = (each: unknown, field: string): unknown => {
    if (typeof each === 'string') return rewriteField(each, field, rewrite);
    if (typeof each !== 'object' || each === null) return each;
    if (Array.isArray(each)) return each.map((item) => visit(item, field));
    return Object.fromEntries(
      Object.entries(each).map(([key, inner]) => [/^[a-z]+$/i.test(key) ? key : rewrite(key, ''), visit(inner, key)]),
    );
  };
  return visit(value, '') as Value;
}

function rewriteField(text: string, field: string, rewrite: Rewriter): string | undefined {
  if (VOCABULARY.test(field) && /^[a-z][a-z\d./-]*$/.test(text)) return text;
  const rewritten = rewrite(text, field);
  // With a quote gone, a log's text could stand bare in a suggested command.
  const quoting = (command: string): string => command.replace(/[^']/g, '');
  return field === 'command' && quoting(rewritten) !== quoting(text) ? undefined : rewritten;
}

/** Each different string of some data on a line, for one pass of many patterns. A field's name stands as a label. */
export function allText(value: unknown): string {
  const texts = new Set<string>();
  mapStrings(value, (text, field) => {
    texts.add(labelled(text, field));
    return text;
  });
  return [...texts].join('\n');
}

const TELLING_FIELD = /user|host|account|partition|sample|project|bucket|workspace|submitter|entityName/i;

/** `user: "…"`, where the field's name says what its value is. */
function labelled(text: string, field: string): string {
  return TELLING_FIELD.test(field) ? `${field}: ${JSON.stringify(text)}` : text;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
