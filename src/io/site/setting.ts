import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { FirstfaultError } from '../../model/errors.js';

interface Source {
  file: string;
  document: Document;
  lines: LineCounter;
}

/** A value in a YAML file that knows its key and line, so that every complaint can name them. */
export class Setting {
  private readonly node: unknown;

  /** Every scalar is read as text: a host named `no` or an account `0123` stays as written. */
  static parse(text: string, file: string): Setting {
    const lines = new LineCounter();
    const document = parseDocument(text, { lineCounter: lines, prettyErrors: false, schema: 'failsafe' });
    const [error] = document.errors;
    if (error) {
      const hint = error.code === 'BAD_DQ_ESCAPE' ? ' Put a pattern in single quotes.' : '';
      throw new FirstfaultError(
        'usage',
        `${file}:${lines.linePos(error.pos[0]).line}: this is not valid YAML (${error.message}).${hint}`,
      );
    }
    return new Setting({ file, document, lines }, '', document.contents, 0);
  }

  private constructor(
    private readonly source: Source,
    readonly key: string,
    node: unknown,
    private readonly offset: number,
  ) {
    this.node = isAlias(node)
      ? (node.resolve(source.document) ?? this.fail('names no anchor; put text that starts with * in quotes'))
      : node;
  }

  get isAbsent(): boolean {
    return this.node === undefined || this.node === null || (isScalar(this.node) && this.node.value === '');
  }

  fail(problem: string): never {
    const { file, lines } = this.source;
    throw new FirstfaultError(
      'usage',
      `${file}:${lines.linePos(this.offset).line}: ${this.key || 'the file'} ${problem}.`,
    );
  }

  text(): string {
    if (this.isAbsent) this.fail('is required');
    if (!isScalar(this.node)) this.fail('must be text; put it in quotes if it holds a colon or starts with a bracket');
    return String(this.node.value).trim();
  }

  optionalText(): string | undefined {
    return this.isAbsent ? undefined : this.text();
  }

  oneOf<Choice extends string>(choices: readonly Choice[]): Choice {
    const text = this.text();
    return choices.find((choice) => choice === text) ?? this.fail(`must be one of ${choices.join(', ')}, not ${text}`);
  }

  /** A single value stands for a list of one. */
  list(): Setting[] {
    if (!isSeq(this.node)) return this.isAbsent ? [] : [this];
    return this.node.items.map((item, index) => this.child(`${this.key}[${index}]`, item, item));
  }

  entries(): Map<string, Setting> {
    if (this.isAbsent) return new Map();
    if (!isMap(this.node)) this.fail('must be a set of `key: value` lines');
    return new Map(
      this.node.items.map(({ key, value }) => [String(key), this.child(this.keyOf(String(key)), value, key)]),
    );
  }

  /** The settings under these keys, absent or not. Any other key is an error: a misspelt one must not pass unnoticed. */
  fields<Key extends string>(...keys: Key[]): Record<Key, Setting> {
    const entries = this.entries();
    for (const [key, setting] of entries) {
      if (!keys.includes(key as Key)) setting.fail(`is not a setting; use ${keys.join(', ')}`);
    }
    const fields = keys.map((key) => [key, entries.get(key) ?? this.child(this.keyOf(key), undefined, undefined)]);
    return Object.fromEntries(fields);
  }

  private keyOf(name: string): string {
    return this.key ? `${this.key}.${name}` : name;
  }

  private child(key: string, node: unknown, at: unknown): Setting {
    return new Setting(this.source, key, node, (isNode(at) ? at.range?.[0] : undefined) ?? this.offset);
  }
}
