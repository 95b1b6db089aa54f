import { chunkReader } from '../../../io/bytes.js';
import { lineBlocks } from '../../../io/line-blocks.js';
import type { EvidenceFile } from '../../../model/evidence.js';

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
    for await (const { firstLine, lineCount, bytes } of lineBlocks(file)) {
      if (firstLine > last) return;
      const lastLine = firstLine + lineCount - 1;
      const isWhole =
        firstLine >= from && lastLine <= last && !marked.some((line) => line >= firstLine && line <= lastLine);
      if (isWhole) yield Buffer.concat([bytes, Buffer.from('\n')]);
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
