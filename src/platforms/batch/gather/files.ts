import { stripVTControlCharacters } from 'node:util';
import { chunkReader } from '../../../io/bytes.js';
import { type LineBlock, lineBlocks } from '../../../io/line-blocks.js';
import type { NumberedLine } from '../../../model/event.js';
import type { EvidenceFile } from '../../../model/evidence.js';

/** As a terminal would have left it. */
function asShown(line: string): string {
  const text = stripVTControlCharacters(line).replaceAll('\u00a0', ' ').trimEnd();
  return text.slice(text.lastIndexOf('\r') + 1);
}

/** Every line of the blocks that hold a mark, and of their neighbours, in which a report may begin or end. */
export async function linesNear(file: EvidenceFile, mark: RegExp, signal?: AbortSignal): Promise<NumberedLine[]> {
  const lines: NumberedLine[] = [];
  const take = ({ bytes, firstLine }: LineBlock): void => {
    for (const [index, text] of bytes.toString().split('\n').entries())
      lines.push({ file: file.name, line: firstLine + index, text: asShown(text) });
  };
  let passed: LineBlock | undefined;
  let isAfterMark = false;
  for await (const block of lineBlocks(file, signal)) {
    const isMarked = mark.test(block.bytes.toString('latin1'));
    if (isMarked && passed) take(passed);
    if (isMarked || isAfterMark) take(block);
    passed = isMarked || isAfterMark ? undefined : block;
    isAfterMark = isMarked;
  }
  return lines;
}

/** The file as one job's log: the lines outside its output, and the report's own, are read as empty. */
export function outputIn(
  file: EvidenceFile,
  [from, to]: [number, number],
  reportLines: ReadonlySet<number> = new Set(),
): EvidenceFile {
  const marked = [...reportLines].filter((line) => line >= from && line <= to);
  // Empty lines at the end would crowd the job's last words out of its tail.
  let last = to;
  while (reportLines.has(last)) last--;
  async function* chunks(): AsyncGenerator<Uint8Array> {
    for await (const { firstLine, lineCount, bytes, end } of lineBlocks(file)) {
      if (firstLine > last) return;
      const lastLine = firstLine + lineCount - 1;
      const isWhole =
        firstLine >= from && lastLine <= last && !marked.some((line) => line >= firstLine && line <= lastLine);
      if (isWhole) yield Buffer.concat([bytes, ...(end ? [Buffer.from('\r'), end] : []), Buffer.from('\n')]);
      else {
        const lines = bytes.toString('latin1').split('\n', Math.min(lineCount, last - firstLine + 1));
        const isOwn = (line: number): boolean => line >= from && !reportLines.has(line);
        yield Buffer.from(
          lines.map((text, index) => (isOwn(firstLine + index) ? `${text}\n` : '\n')).join(''),
          'latin1',
        );
      }
    }
  }
  return { ...file, isPlain: false, own: { name: file.name, open: async () => chunkReader(chunks()) } };
}
