import { FENCE } from './recognise.js';

/** A program may print fences too, but among much else. */
const MOST_LINES_AROUND = 12;
/** A person's heading, sentence or introduction. A program's message has a label before it. */
const PROSE =
  /^#{1,4} |^[A-Z](?:(?!: ).)*\b(?:I|[Mm]y|[Ww]e|[Oo]ur|me|this|here)\b|^(?:I|My|We|Our|Here|Hi|Hello|Thanks?)\b|\?\s*$|^[A-Za-z][\w .,'`-]*:\s*$/;

interface Block {
  /** Indexes of its first line, and of the line after its last. */
  from: number;
  to: number;
}

function blocksIn(lines: readonly string[]): Block[] {
  const blocks: Block[] = [];
  let open: string | undefined;
  for (const [at, line] of lines.entries()) {
    const fence = FENCE.exec(line)?.[1];
    if (fence === undefined || !fence.startsWith(open ?? '')) continue;
    if (open) (blocks.at(-1) as Block).to = at;
    else blocks.push({ from: at + 1, to: lines.length });
    open = open ? undefined : fence;
  }
  return blocks;
}

/** A post's records, each alone, and then the rest without its fences and prose. Every line keeps its number. */
export function partsOf(text: string, isRecord: (block: string) => boolean): string[] {
  const lines = text.split('\n');
  const blocks = blocksIn(lines);
  const rest = [...lines];
  for (const { from, to } of blocks) rest.fill('', from - 1, to + 1);
  if (rest.filter((line) => line.trim() !== '').length > MOST_LINES_AROUND) return [text];
  for (const [at, line] of rest.entries()) if (PROSE.test(line)) rest[at] = '';
  const records: string[] = [];
  for (const { from, to } of blocks) {
    const block = `${lines.slice(from, to).join('\n')}\n`;
    if (isRecord(block)) records.push('\n'.repeat(from) + block);
    else for (let at = from; at < to; at++) rest[at] = lines[at] as string;
  }
  return records.length === blocks.length ? records : [...records, rest.join('\n')];
}
