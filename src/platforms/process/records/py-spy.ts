import { groupBy } from '../../../model/collections.js';
import type { Citation } from '../../../model/report.js';
import { maskedSlice } from '../../../secrets/find.js';
import type { StackDump, StackFrame, ThreadStack } from '../process.js';
import { rankIn } from './file-names.js';
import { fieldsOf, listOf, numberOf, textOf } from './loose-data.js';

const LONGEST_LINE = 2000;
const SRUN_LABEL = /^ *(\d+):(?: |$)/;
const PROCESS = /^Process (\d+): ?(.*)/;
const THREAD = /^Thread (\w+)(?: \(([\w+]+)\))?(?:: "(.*)")?/;
const FRAME = /^(?: {1,7}|\t)(\S.*) \(([^()]+?)(?::(\d+))?\)\s*$/;
const VARIABLE = /^\s{8,}(\w+): (\d{1,7})\s*$/;
const SHARED_OBJECT = /\.so(?:\.[\d.]+)?$|\.(?:dylib|dll|pyd)$/;

/** Reads what `py-spy dump` prints, of any number of processes, with or without srun's labels. */
export function parsePySpy(text: string, file: string): StackDump[] {
  const lines = text
    .split('\n')
    .map((line, index) => ({ file, line: index + 1, text: maskedSlice(line, 0, LONGEST_LINE) }));
  return [...groupBy(lines, (line) => SRUN_LABEL.exec(line.text)?.[1])].flatMap(([label, ofTask]) => {
    const dumps = parseStream(ofTask);
    // A task with several Python processes ran a launcher, so its label is a node's and not a rank.
    const isOneProcess = new Set(dumps.map((dump) => dump.pid)).size === 1;
    if (label === undefined) return dumps;
    return dumps.map((dump) => (isOneProcess ? { rank: Number(label), ...dump } : { host: `task ${label}`, ...dump }));
  });
}

function parseStream(lines: readonly Citation[]): StackDump[] {
  const dumps: StackDump[] = [];
  let headingRank: number | undefined;
  for (const citation of lines) {
    const line = citation.text.replace(SRUN_LABEL, '');
    const [, pid, command = ''] = PROCESS.exec(line) ?? [];
    const [, threadId, state, threadName] = THREAD.exec(line) ?? [];
    if (pid !== undefined || (threadId !== undefined && dumps.length === 0)) {
      const rank = headingRank ?? rankIn(command);
      dumps.push({ pid: numberOf(pid), command, threads: [], ...(rank === undefined ? {} : { rank }) });
      headingRank = undefined;
    }
    const dump = dumps.at(-1);
    if (dump && threadId !== undefined) {
      const isMain = threadName === 'MainThread' || threadId === String(dump.pid);
      dump.threads.push({ id: threadId, isMain, active: state?.startsWith('active'), frames: [] });
    } else if (dump && /^\s/.test(line)) addIndented(dump, line, citation);
    else if (pid === undefined && !line.startsWith('Python v')) headingRank = rankIn(line) ?? headingRank;
  }
  for (const thread of dumps.flatMap((dump) => dump.threads)) thread.frames.reverse();
  return dumps;
}

/** A frame, or one of its variables under `--locals`. */
function addIndented(dump: StackDump, line: string, citation: Citation): void {
  const frames = dump.threads.at(-1)?.frames;
  const [, name, file, lineNumber] = FRAME.exec(line) ?? [];
  if (name && file) frames?.push(frameOf(name, file, numberOf(lineNumber), citation));
  const [, variable, value] = VARIABLE.exec(line) ?? [];
  const isSpawnIndex = variable === 'i' && frames?.at(-1)?.name === '_wrap';
  // A spawned process's index is its rank only on one node, so a variable called `rank` is believed first.
  if (variable === 'rank' || variable === 'global_rank' || isSpawnIndex) dump.rank ??= Number(value);
}

function frameOf(name: string, file: string, line: number | undefined, citation: Citation): StackFrame {
  return { name, file, line: line || null, citation, library: SHARED_OBJECT.test(file) ? file : undefined };
}

/** Reads what `py-spy dump --json` prints. It throws when the text is not JSON. */
export function parsePySpyJson(text: string, file: string): StackDump[] {
  const threads = listOf(JSON.parse(text)).map(fieldsOf);
  return [...groupBy(threads, (thread) => numberOf(thread.pid))].map(([pid, ofProcess]) => ({
    pid,
    threads: ofProcess.map((thread) => threadOfJson(thread, file)),
  }));
}

function threadOfJson(thread: Record<string, unknown>, file: string): ThreadStack {
  const frames = listOf(thread.frames).map((value) => {
    const { name, filename, short_filename: shortName, line } = fieldsOf(value);
    const text = `${textOf(name)} (${textOf(shortName) ?? textOf(filename)}:${numberOf(line)})`;
    return frameOf(textOf(name) ?? '', textOf(filename) ?? '', numberOf(line), { file, line: null, text });
  });
  return {
    id: String(numberOf(thread.os_thread_id) ?? numberOf(thread.thread_id)),
    isMain: thread.thread_name === 'MainThread' || thread.os_thread_id === thread.pid,
    active: thread.active === true,
    frames: frames.reverse(),
  };
}
