import path from 'node:path';
import { describeFrame, isUsers } from '../../../diagnosis/owner.js';
import { groupBy, maxBy, uniqueBy } from '../../../model/collections.js';
import type { Frame } from '../../../model/event.js';
import { clip, factsFrom, plural } from '../../../model/format.js';
import type { Fact, NextStep } from '../../../model/report.js';
import { type Category, FACT } from '../../../model/vocabulary.js';
import { INTERPRETER, NATIVE_RUNTIME } from '../../../rules/waits.js';
import type { Crash, StackFrame } from '../process.js';
import { shows } from './activity.js';
import { type Reading, reading, symptom } from './reading.js';

const SIGNAL_HANDLER = '<signal handler called>';
const RECURSION_FRAMES = 25;
const NULL_PAGE = 4096n;
const LONGEST_COMMAND = 120;

/** What the way in which a process died says of the cause. The first row that fits decides. */
interface Manner {
  signal?: RegExp;
  /** Tried on the frames from the fault inwards. */
  frames?: RegExp;
  category?: Category;
  what: string;
  action: string;
}

const MANNERS: readonly Manner[] = [
  {
    frames: /bad_alloc| operator new$| new$/,
    signal: /ABRT/,
    category: 'host-oom',
    what: 'an allocation that failed',
    action: 'Check the size that it asks for, then give the job more memory.',
  },
  {
    frames:
      / (malloc_printerr|_int_free|_int_malloc|malloc_consolidate|unlink_chunk\S*|__stack_chk_fail|(__GI_)?__fortify_fail)$/,
    what: 'corrupt memory',
    action: 'The damage was done earlier: rerun a small case under valgrind or AddressSanitizer.',
  },
  {
    frames: /ProcessGroupNCCL::\S*(atchdog|eartbeat|handleException)/,
    what: "PyTorch's NCCL watchdog",
    action: 'The watchdog only reports a time-out or a CUDA error: give firstfault the logs of every rank.',
  },
  { frames: /__assert_fail/, what: 'a failed assertion', action: 'Read the assertion, which the log also quotes.' },
  {
    frames: /terminate|__cxa_(re)?throw/,
    what: 'an uncaught C++ exception',
    action: "Find the exception's message in the log, after `what():`.",
  },
  {
    signal: /BUS/,
    what: 'a mapped file that could not be read or written',
    action: 'Check for a full /dev/shm, and for a library or data file that was replaced while the job ran.',
  },
  {
    signal: /ILL/,
    what: 'an instruction that this CPU lacks, or a trap',
    action: "Rebuild it for this node's CPU, without -march=native from another.",
  },
  { signal: /FPE/, what: 'an arithmetic fault', action: 'Look there for a division by zero or an overflow.' },
  {
    signal: /QUIT|XCPU|XFSZ/,
    category: 'killed',
    what: 'sent from outside',
    action: 'The frame shows only where it was. Find who sent the signal, or which `ulimit` it passed.',
  },
];

/** The signal, the faulting thread, and the first frame and library that matter. `callers` are from the log. */
export function examineCrashes(crashes: readonly Crash[], callers: readonly Frame[]): Reading {
  const [crash] = crashes as [Crash];
  const frames = belowHandlers(crash.faulting?.frames ?? []);
  const frame = frameThatMatters(frames);
  const manner = mannerOf(crash, frames, frame);
  const library = frame?.library && path.basename(frame.library);
  const where = frame ? ` in ${frame.name === '??' ? (library ?? 'unknown code') : frame.name}` : '';
  const inLibrary = library && frame.name !== '??' ? ` (${library})` : '';
  const summary = `${crash.signal}${where}${inLibrary}${manner ? `: ${manner.what}` : ''}`;
  const event = symptom({
    category: manner?.category ?? 'native-crash',
    summary,
    signature: `${crash.signal}${where}`,
    citation: frame?.citation ?? crash.citation,
    related: frame ? [crash.citation] : [],
    host: crash.host,
  });
  const isNamed = frame !== undefined && frame.name !== '??';
  const place = frame && (frame.line === null ? `${library ?? 'the program'} in ${frame.name}` : describeFrame(frame));
  const ranks = crashes.flatMap(({ rank }) => rank ?? []);
  return reading({
    outcome: 'failed',
    fault: { event, ranks, confidence: 'likely', frame: isNamed ? place : undefined },
    facts: factsOf(crashes, callers.findLast(isUsers) ?? callers.at(-1)),
    missing: isNamed
      ? []
      : [{ what: 'Function names: give the exact program with --executable, on the machine that ran it' }],
    next: advise(isNamed ? place : library, manner, callers.length === 0 && shows(frames, INTERPRETER)),
  });
}

/** A handler such as Python's faulthandler raises the signal again, above the frames that caused it. */
function belowHandlers(frames: readonly StackFrame[]): readonly StackFrame[] {
  const handler = frames.findIndex(({ name }) => name === SIGNAL_HANDLER);
  return handler > 0 ? frames.slice(0, handler) : frames;
}

function frameThatMatters(frames: readonly StackFrame[]): StackFrame | undefined {
  const isRuntime = (frame: StackFrame): boolean => {
    const inLibrary = { ...frame, file: frame.library ?? '' };
    // A frame with no name still matters if it is in a library of the program's own.
    if (frame.name === '??' && frame.library) return shows([{ ...inLibrary, name: 'unnamed' }], NATIVE_RUNTIME);
    return shows([frame, inLibrary], NATIVE_RUNTIME);
  };
  return frames.findLast((frame) => !isRuntime(frame)) ?? frames.at(-1);
}

function mannerOf(crash: Crash, frames: readonly StackFrame[], frame?: StackFrame): Omit<Manner, 'signal'> | undefined {
  const inner = frames.slice(frame ? frames.indexOf(frame) : 0);
  const fits = (manner: Manner): boolean =>
    (manner.signal?.test(crash.signal) ?? true) && (manner.frames === undefined || shows(inner, manner.frames));
  const listed = MANNERS.find(fits);
  if (listed || crash.signal !== 'SIGSEGV') return listed;
  const own = frames.filter((each) => each.name !== '??' && !shows([each], INTERPRETER));
  const repeats = maxBy(groupBy(own, ({ name }) => name).values(), (same) => same.length) ?? [];
  if (
    repeats.length >= RECURSION_FRAMES &&
    frame &&
    repeats.some(({ name }) => name === frame.name || own.length < 4 * repeats.length)
  ) {
    return { what: 'a stack overflow', action: `Find why the recursion through ${repeats[0]?.name} does not end.` };
  }
  const isNull = crash.address !== undefined && BigInt(crash.address) < NULL_PAGE;
  return isNull
    ? { what: 'a null pointer', action: 'Find which pointer is null there, and who passed it.' }
    : undefined;
}

function factsOf(crashes: readonly Crash[], caller: Frame | undefined): Fact[] {
  const [{ command, faulting, threads, signal, address }] = crashes as [Crash];
  const count = uniqueBy(crashes, (each) => `${each.host} ${each.rank} ${each.faulting?.id}`).length;
  const isFault = /SEGV|BUS/.test(signal) && address !== undefined;
  return factsFrom({
    'Called from': caller && describeFrame(caller),
    [FACT.command]: command && clip(command, LONGEST_COMMAND),
    Signal: `${signal}${isFault ? ` at address ${address}` : ''}`,
    Thread: faulting && `${faulting.id}, of ${plural(threads.length, 'thread')}`,
    Cores: count > 1 && `this is the first of ${count}`,
  });
}

function advise(
  place: string | undefined,
  manner: Pick<Manner, 'action'> | undefined,
  lacksPythonLine: boolean,
): NextStep {
  const action = manner?.action ?? 'Check the pointers, indices and sizes that reach it.';
  return {
    kind: 'check',
    action: `${place ? `Open ${place}. ` : ''}${action}${lacksPythonLine ? ' To see the Python line that called it, rerun with faulthandler on.' : ''}`,
    command: lacksPythonLine ? 'export PYTHONFAULTHANDLER=1' : undefined,
    expect: 'The same frame on one process with the same input. If it moves between runs, memory was damaged earlier.',
    cost: 'A rerun of one process, up to the crash.',
  };
}
