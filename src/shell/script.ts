import path from 'node:path';
import { type Assignment, type Command, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';
import { expand, expandList, UNKNOWN, type Variables } from './words.js';

/** A command as it would run, as far as reading the script can tell. A loop gives one for each turn. */
export interface ShellCommand {
  line: number;
  /** Empty for a redirection of a whole block. */
  words: string[];
  /** The working folder. */
  folder: string;
  /** The files that it writes its streams to, as written. */
  stdout?: string;
  stderr?: string;
  stdin?: string;
  /** The command before it in a pipeline. */
  fedBy?: ShellCommand;
  /** It ends in `|| true`. */
  mayFail: boolean;
}

/** These bound the work on a script of nested loops or endless recursion. */
const MOST_VISITS = 20_000;
const MOST_TURNS = 64;
const DEEPEST_CALL = 4;

/** A shell script, parsed once. It is never run. */
export class ShellScript {
  readonly lines: readonly string[];
  private readonly tree: SyntaxNode;
  private readonly lineStarts: number[] = [0];

  constructor(text: string) {
    const plain = text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
    this.lines = plain.split('\n');
    for (const { index } of plain.matchAll(/\n/g)) this.lineStarts.push(index + 1);
    this.tree = parse(/^#!.*\b(?:python|perl|Rscript|julia|t?csh|fish)/.test(plain) ? '' : plain);
  }

  /** The commands, given the variables that the script starts with. `PWD` is its folder, and `1` its first argument. */
  commands(environment: Record<string, string | undefined>): ShellCommand[] {
    const known = Object.entries(environment).flatMap(([name, value]) => (value ? [[name, [value]] as const] : []));
    const walk = new Walk((position) => this.lineAt(position));
    walk.visit(this.tree, new Map([['PWD', ['.']], ...known]));
    return walk.commands;
  }

  /** The numbers of the comment lines below the first command. A line in a here-document or a string is none. */
  lateComments(): number[] {
    const quoted = new Set<number>();
    let first = Number.POSITIVE_INFINITY;
    const visit = (node: SyntaxNode): void => {
      if (node.type === 'Statement') first = Math.min(first, this.lineAt(node.pos));
      if (node.type !== 'Word' && node.type !== 'HereDocBody') forEachChild(node, visit);
      else for (let line = this.lineAt(node.pos); line <= this.lineAt(node.end - 1); line++) quoted.add(line);
    };
    visit(this.tree);
    return this.lines.flatMap((text, at) => (at >= first && text.startsWith('#') && !quoted.has(at + 1) ? at + 1 : []));
  }

  private lineAt(position: number): number {
    let [low, high] = [0, this.lineStarts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.lineStarts[middle] ?? 0) <= position) low = middle;
      else high = middle;
    }
    return low + 1;
  }
}

class Walk {
  readonly commands: ShellCommand[] = [];
  private readonly functions = new Map<string, SyntaxNode>();
  private depth = 0;
  private visits = 0;

  constructor(private readonly lineAt: (position: number) => number) {}

  visit(node: SyntaxNode, variables: Variables): void {
    if (++this.visits > MOST_VISITS) return;
    const visitChildren = (inner: Variables): void => forEachChild(node, (child) => this.visit(child, inner));
    const from = this.commands.length;
    if (node.type === 'Command') this.run(node, variables);
    else if (node.type === 'Function') this.functions.set(node.name.value, node.body);
    else if (node.type === 'Subshell' || (node.type === 'Statement' && node.background))
      visitChildren(new Map(variables));
    else if (node.type === 'Redirected') {
      this.add(node.pos, [], node.redirects, variables);
      this.visit(node.command, variables);
    } else if (node.type === 'Pipeline') {
      for (const command of node.commands) {
        const [fedBy, at] = [this.commands.slice(from).at(-1), this.commands.length];
        this.visit(command, node.commands.length > 1 ? new Map(variables) : variables);
        Object.assign(this.commands[at] ?? {}, { fedBy });
      }
    } else if (node.type === 'For') {
      const items = node.wordlist?.flatMap((word) => expandList(word, variables)) ?? [UNKNOWN];
      for (const item of items.length > MOST_TURNS ? [UNKNOWN] : items)
        this.visit(node.body, variables.set(node.name.value, [item]));
    } else if (/^(?:If|Elif|Case|While|ArithmeticFor|Select)$/.test(node.type)) this.branch(node, variables);
    else if (node.type !== 'Word') visitChildren(variables);
    if (
      node.type === 'AndOr' &&
      node.operators.at(-1) === '||' &&
      /^(?:true|:)$/.test(this.commands.at(-1)?.words[0] ?? '')
    )
      for (const command of this.commands.slice(from)) command.mayFail = true;
  }

  /** Any part may or may not run, so what one of them sets is unknown afterwards. */
  private branch(node: SyntaxNode, variables: Variables): void {
    const changed = new Set<string>();
    const settle = (): void => {
      for (const name of changed) variables.set(name, [UNKNOWN]);
    };
    if (
      node.type === 'ArithmeticFor' &&
      node.initialize?.type === 'ArithmeticBinary' &&
      'value' in node.initialize.left
    )
      changed.add(node.initialize.left.value);
    forEachChild(node, (child) => {
      // A loop's condition has run before its body does.
      if (node.type === 'While' || node.type === 'ArithmeticFor') settle();
      const inner = new Map(variables);
      this.visit(child, inner);
      for (const [name, values] of inner) if (values.join() !== variables.get(name)?.join()) changed.add(name);
    });
    settle();
  }

  private run(node: Command, variables: Variables): void {
    const assignments = [...(node.name ? [] : node.prefix), ...node.args].filter((each) => each.type === 'Assignment');
    for (const assignment of assignments) assign(assignment, variables);
    const written = [...(node.name ? [node.name] : []), ...node.args].filter((each) => each.type === 'Word');
    const words = written.flatMap((word) => expandList(word, variables));
    this.add(node.pos, words, node.redirects, variables);
    const [name = '', ...args] = words;
    const operands = args.filter((word) => !/^-./.test(word));
    const body = this.functions.get(name);
    if (name === 'cd' || name === 'pushd' || name === 'popd')
      variables.set('PWD', [folderAfter(operands[0], variables)]);
    else if (/^(?:read|mapfile|readarray|getopts)$/.test(name))
      for (const each of operands) variables.set(each, [UNKNOWN]);
    else if (body && this.depth < DEEPEST_CALL) {
      this.depth++;
      this.visit(body, new Map([...variables, ...args.map((value, at) => [String(at + 1), [value]] as const)]));
      this.depth--;
    }
  }

  private add(position: number, words: string[], redirects: readonly Redirection[], variables: Variables): void {
    const folder = variables.get('PWD')?.[0] ?? UNKNOWN;
    const command: ShellCommand = { line: this.lineAt(position), words, folder, mayFail: false };
    for (const redirect of redirects) {
      if (redirect.type !== 'Redirect' || !redirect.target) continue;
      const { operator, descriptor } = redirect;
      const target = expand(redirect.target, variables);
      const stream = descriptor === undefined ? 1 : descriptor.type === 'FileDescriptor' && descriptor.value;
      const isCopy = operator === '>&' && /^[\d-]$/.test(target);
      const file = isCopy ? { 1: command.stdout, 2: command.stderr }[target] : target;
      const isBoth = operator.startsWith('&') || (operator === '>&' && !isCopy);
      if (operator === '<') command.stdin = target;
      if (!operator.includes('>')) continue;
      if (isBoth || stream === 1) command.stdout = file;
      if (isBoth || stream === 2) command.stderr = file;
    }
    this.commands.push(command);
  }
}

function assign({ name, value, append, index }: Assignment, variables: Variables): void {
  if (append || index) variables.set(name, [UNKNOWN]);
  else if (value.type === 'Word') variables.set(name, [expand(value, variables)]);
  else {
    const items = value.elements.flatMap((word) => expandList(word, variables));
    // An unknown item may be many, which shifts the rest.
    variables.set(name, items.length > MOST_VISITS || items.some((item) => item.includes(UNKNOWN)) ? [UNKNOWN] : items);
  }
}

function folderAfter(target: string | undefined, variables: Variables): string {
  return target === undefined || target === '-' ? UNKNOWN : pathFrom(variables.get('PWD')?.[0] ?? UNKNOWN, target);
}

/** A path as seen from a folder. One that starts with an unknown part may be absolute, so it stays as it is. */
export function pathFrom(folder: string, file: string): string {
  return /^[/\0]/.test(file) ? path.posix.normalize(file) : path.posix.join(folder, file);
}
