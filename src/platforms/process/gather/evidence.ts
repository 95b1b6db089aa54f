import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Context } from '../../../gather/context.js';
import { memorySource, readBytes } from '../../../io/bytes.js';
import { HEAD_BYTES } from '../../../io/files/kinds.js';
import { confine } from '../../../io/files/roots.js';
import { compressionOf, readText } from '../../../io/text.js';
import { errorMessage, FirstfaultError } from '../../../model/errors.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import type { MissingEvidence } from '../../../model/report.js';
import type { FlightDump } from '../flight.js';
import type { Crash, Snapshot, StackDump } from '../process.js';
import { processNamedBy } from '../records/file-names.js';
import { asJson, readFlightDump } from '../records/flight-dump.js';
import { parseGdb, parseMappings } from '../records/gdb.js';
import { parsePySpy, parsePySpyJson } from '../records/py-spy.js';
import { stackFormat } from '../records/recognise.js';
import { parseSnapshot } from '../records/snapshot.js';
import { backtraceQuery, mappingsQuery } from './queries.js';

/** gdb can take a minute for each, and the ranks of one job mostly die alike. */
const MOST_CORES = 4;

/** All that was seen of a job's processes, live or saved. */
export interface ProcessEvidence {
  dumps: StackDump[];
  snapshot?: Snapshot;
  flights: FlightDump[];
  crashes: Crash[];
  missing: MissingEvidence[];
}

/** Reads the stacks, dumps and cores among some files. One that cannot be read is missing evidence. */
export async function readProcessFiles(files: readonly EvidenceFile[], context: Context): Promise<ProcessEvidence> {
  const evidence: ProcessEvidence = { dumps: [], flights: [], crashes: [], missing: [] };
  const attempt = async (file: EvidenceFile, as: string, read: typeof readStacks): Promise<void> => {
    context.options.signal?.throwIfAborted();
    context.progress({ message: `Reading ${file.name}` });
    try {
      await read(file, evidence, context);
    } catch (error) {
      context.options.signal?.throwIfAborted();
      if (error instanceof FirstfaultError && error.code === 'usage') throw error;
      const what = `${file.name} cannot be read as ${as}: ${errorMessage(error)}; try a fresh copy of it.`;
      evidence.missing.push({ what: error instanceof FirstfaultError ? error.message : what });
    }
  };
  for (const file of files) {
    if (file.kind === 'stack-dump') await attempt(file, 'a dump of stacks', readStacks);
    if (file.kind === 'flight-recorder') await attempt(file, 'a Flight Recorder dump', readFlight);
  }
  const hasSavedBacktrace = evidence.crashes.length > 0;
  const cores = files.filter(({ kind, folder }) => kind === 'core' && (folder === undefined || !hasSavedBacktrace));
  for (const file of cores.slice(0, MOST_CORES)) await attempt(file, 'a core', readCore);
  if (cores.length > MOST_CORES) {
    evidence.missing.push({
      what: `Only ${MOST_CORES} of the ${cores.length} cores were read; name another to read it.`,
    });
  }
  return evidence;
}

async function readFlight(file: EvidenceFile, evidence: ProcessEvidence, context: Context): Promise<void> {
  evidence.flights.push(await readFlightDump(file, file.path));
  const kept = keptPath(file);
  context.keep({ path: kept.endsWith('.json') ? kept : `${kept}.as.json`, source: asJson(file) });
}

async function readStacks(file: EvidenceFile, evidence: ProcessEvidence, context: Context): Promise<void> {
  const text = stripVTControlCharacters(await readText(file));
  const format = stackFormat(text.slice(0, HEAD_BYTES));
  context.keepLog(file, keptPath(file));
  if (format === 'snapshot') evidence.snapshot = parseSnapshot(text);
  else if (format === 'gdb') addStacks([parseGdb(text, file.name)], file, evidence);
  else addStacks((format === 'py-spy' ? parsePySpy : parsePySpyJson)(text, file.name), file, evidence);
}

function addStacks(found: readonly (StackDump | Crash)[], file: EvidenceFile, evidence: ProcessEvidence): void {
  const isUsable = (dump: StackDump): boolean =>
    'signal' in dump || dump.threads.some(({ frames }) => frames.length > 0);
  if (!found.some(isUsable)) throw new Error('it holds no frames');
  const { rank, host } = processNamedBy(file.name);
  const isOneProcess = found.every(({ pid }) => pid === found[0]?.pid);
  for (const dump of found.filter(isUsable)) {
    const named = { ...dump, host: dump.host ?? host, rank: isOneProcess ? (rank ?? dump.rank) : dump.rank };
    if ('signal' in named) evidence.crashes.push(named as Crash);
    else evidence.dumps.push(named);
  }
}

async function readCore(file: EvidenceFile, evidence: ProcessEvidence, context: Context): Promise<void> {
  const { machine, options } = context;
  const isOnDisk = file.size !== undefined && !machine.isMember(file.path);
  if (isOnDisk && !compressionOf(await readBytes(await file.open(), 8)))
    return readCoreAt(path.isAbsolute(file.path) ? file.path : `./${file.path}`, file, evidence, context);
  if (options.ssh !== undefined)
    throw new FirstfaultError('no-evidence', `${file.name} is a packed core; unpack it on ${options.ssh} first.`);
  // Without gdb there is no use for a copy.
  if (options.offline) return readCoreAt(file.path, file, evidence, context);
  const { withUnpackedCopy } = await import('../../../io/unpacked-copy.js');
  return withUnpackedCopy(file, options.signal, (copy) => readCoreAt(copy, file, evidence, context));
}

async function readCoreAt(
  core: string,
  file: EvidenceFile,
  evidence: ProcessEvidence,
  context: Context,
): Promise<void> {
  const mapped = parseMappings((await context.run(mappingsQuery(core))).stdout);
  const folders = new Set(mapped.map((each) => path.dirname(each)));
  const result = await context.run(backtraceQuery(core, await findExecutable(mapped[0], context), [...folders]));
  const found = parseGdb(result.stdout, 'gdb');
  if (found.threads.length === 0) {
    const why = result.ok ? 'gdb found no stack in it' : result.problem;
    const remedy = "run `gdb -batch -ex 'thread apply all bt' PROGRAM CORE` where the job ran, and give its output";
    throw new FirstfaultError('no-evidence', `${file.name} is a core, but ${why}; ${remedy}.`);
  }
  context.keep({ path: `${path.basename(file.name)}.gdb.txt`, source: memorySource('gdb', result.stdout) });
  addStacks([withoutLines(found)], file, evidence);
}

/** The one given, else the one that the core names. A bare name is looked up by gdb, on the PATH. */
async function findExecutable(named: string | undefined, { machine, options }: Context): Promise<string | undefined> {
  const { executable, roots } = options;
  if (executable?.includes('/')) {
    await machine.stat(executable).catch((cause) => {
      throw new FirstfaultError(
        'usage',
        `${executable} does not exist; give the program that wrote the core, or leave --executable out.`,
        { cause },
      );
    });
    return confine(machine, executable, roots);
  }
  const exists = named !== undefined && (await machine.stat(named).catch(() => undefined))?.type === 'file';
  // `python` on today's PATH is often not the Python that crashed, and the core knows which one was.
  return exists && path.basename(named).startsWith(executable ?? '') ? named : executable;
}

/** A live command's output is cited by the command's name, with no line. */
export function withoutLines<Dump extends StackDump | Crash>(dump: Dump): Dump {
  for (const { citation } of dump.threads.flatMap(({ frames }) => frames)) citation.line = null;
  if ('citation' in dump) dump.citation.line = null;
  return dump;
}

/** Keeps the folders, which may tell a dump's rank or round. */
function keptPath({ name, folder }: EvidenceFile): string {
  return folder === undefined
    ? name
        .split('/')
        .slice(-2)
        .filter((part) => !/^\.*$/.test(part))
        .join('/')
    : name;
}
