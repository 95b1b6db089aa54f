import fs from 'node:fs';
import type { DiagnoseOptions, Progress } from '../gather/options.js';
import { OutputFile } from '../io/output.js';
import { errorCode, errorMessage, FirstfaultError } from '../model/errors.js';
import type { Format, RenderOptions } from '../render/formats.js';
import { printable } from '../render/printable.js';
import type { OutputFlags } from './flags.js';

const PROGRESS_AFTER_MS = 400;
const PROGRESS_EVERY_MS = 100;
const STDOUT = 1;
const STOPPING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Puts text, made for a width, in the place of the progress line. False if there is no terminal to show it. */
type KeepLine = (text: (width: number) => string) => boolean;

/** Runs work that Ctrl-C cancels, with a progress line on a terminal once it takes long. */
export async function runCancellable<Result>(
  work: (controls: Pick<DiagnoseOptions, 'signal' | 'onProgress'>, keepLine: KeepLine) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const line = progressLine();
  // Aborting kills the children at once. The signal is then raised again, so that a blocked read cannot hold the exit.
  const stop = (signal: NodeJS.Signals): void => {
    controller.abort();
    line.clear();
    setTimeout(() => process.kill(process.pid, signal), 50);
  };
  for (const signal of STOPPING_SIGNALS) process.once(signal, stop);
  try {
    return await work({ signal: controller.signal, onProgress: line.show }, line.keep);
  } finally {
    line.clear();
    for (const signal of STOPPING_SIGNALS) process.off(signal, stop);
  }
}

function progressLine(): { show: (progress: Progress) => void; keep: KeepLine; clear: () => void } {
  let nextAt = Date.now() + PROGRESS_AFTER_MS;
  let isShown = false;
  const keep: KeepLine = (text) => {
    if (!process.stderr.isTTY || process.env.TERM === 'dumb') return false;
    // Wrapping is off meanwhile, since wide characters or a narrowed window would leave a row behind at each redraw.
    process.stderr.write(`\r\x1b[K\x1b[?7l${text((process.stderr.columns || 80) - 1)}\x1b[?7h`);
    isShown = true;
    return true;
  };
  return {
    keep,
    show({ message, done, total }) {
      if (Date.now() < nextAt) return;
      nextAt = Date.now() + PROGRESS_EVERY_MS;
      const share = done !== undefined && total && done <= total ? ` ${Math.floor((100 * done) / total)}%` : '';
      keep((width) => printable(message).slice(0, width - share.length) + share);
    },
    clear() {
      // After a hang-up there is no terminal to write to.
      if (isShown) process.stderr.once('error', () => {}).write('\r\x1b[K');
      isShown = false;
    },
  };
}

export function chosenFormat<Chosen extends string = Format>({ format, json }: OutputFlags): Chosen {
  return (json ? 'json' : (format ?? 'text')) as Chosen;
}

/** Colour and width, where text goes to a terminal. */
export function terminalStyle({ output }: OutputFlags): Pick<RenderOptions, 'color' | 'width'> {
  // Touching `process.stdout` loads the stream classes, which a redirected run does not need.
  if (output !== undefined || !fs.fstatSync(STDOUT).isCharacterDevice() || !process.stdout.isTTY) return {};
  return { color: !process.env.NO_COLOR && process.env.TERM !== 'dumb', width: process.stdout.columns || undefined };
}

export function emit(text: string, { output }: OutputFlags = {}): void {
  if (output === undefined) {
    writeStdout(Buffer.from(text));
    return;
  }
  const file = new OutputFile(output);
  file.write(text);
  file.finish();
}

function writeStdout(bytes: Buffer): void {
  let written = 0;
  try {
    while (written < bytes.length) written += fs.writeSync(STDOUT, bytes, written);
  } catch (error) {
    // EPIPE: the reader, such as `head`, has all that it wants.
    if (errorCode(error) === 'EAGAIN') process.stdout.on('error', () => {}).write(bytes.subarray(written));
    else if (errorCode(error) !== 'EPIPE') {
      const why = /^(?:ENOSPC|EDQUOT)$/.test(errorCode(error) ?? '') ? 'its disk is full' : errorMessage(error);
      throw new FirstfaultError('usage', `Cannot write to standard output (${why}); send it somewhere else.`);
    }
  }
}
