import type { DiagnoseOptions } from '../../gather/options.js';
import { lineBlocks } from '../../io/line-blocks.js';
import type { ByteSource } from '../../model/evidence.js';
import { printable } from '../../render/printable.js';

/** A secret that spans lines, such as a private key, is known by its first line: this much is masked with a block. */
const LOOK_BEHIND_BYTES = 8192;

export interface LogLine {
  line: number;
  text: string;
  /** Where a search matched in `text`. */
  matchAt?: number;
}

export interface LineReading extends Pick<DiagnoseOptions, 'signal' | 'onProgress'> {
  /** Masks a text and keeps its newlines. */
  scrub(text: string): string;
  /** Whether `scrub` also writes placeholders. */
  redact?: boolean;
}

export interface MaskedBlock {
  firstLine: number;
  lastLine: number;
  bytes: number;
  /** Not masked, so never to be shown. */
  unmasked(): string;
  /** Decoded and masked on first use. */
  text(): string;
}

export async function* maskedBlocks(
  source: ByteSource,
  reading: LineReading,
  blocksOf = lineBlocks,
): AsyncGenerator<MaskedBlock> {
  const { signal, onProgress, scrub } = reading;
  let previous: Buffer = Buffer.alloc(0);
  let done = 0;
  for await (const block of blocksOf(source, signal)) {
    const behind = previous;
    // The opening is masked unasked, since a secret that it names may stand bare further down.
    let text = done === 0 ? scrub(plain(block.bytes)) : undefined;
    yield {
      firstLine: block.firstLine,
      lastLine: block.firstLine + block.lineCount - 1,
      bytes: block.bytes.length + 1,
      unmasked: () => plain(block.bytes),
      text: () => (text ??= maskAfter(plain(behind), plain(block.bytes), scrub)),
    };
    previous = Buffer.concat([previous, Buffer.from('\n'), block.bytes.subarray(-LOOK_BEHIND_BYTES)]);
    previous = previous.subarray(-LOOK_BEHIND_BYTES);
    done += block.bytes.length;
    onProgress?.({ message: `Reading ${source.name}`, done, total: source.size });
  }
}

function maskAfter(behind: string, text: string, scrub: LineReading['scrub']): string {
  const masked = scrub(`${behind}\n${text}`);
  let start = 0;
  for (let left = behind.split('\n').length; left > 0; left--) start = masked.indexOf('\n', start) + 1;
  return masked.slice(start);
}

/** Colours go before masking, since one may sit between a secret and its name. A progress bar's returns become spaces. */
function plain(bytes: Buffer): string {
  return printable(
    bytes
      .toString()
      .replace(/\r(?=\n|$)/g, '')
      .replaceAll('\r', ' '),
  );
}

export function linesOf(block: MaskedBlock): LogLine[] {
  return block
    .text()
    .split('\n')
    .map((text, index) => ({ line: block.firstLine + index, text }));
}
