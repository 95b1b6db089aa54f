// The lines of a native backtrace, as compilers' runtimes, MPI libraries, sanitisers and gdb print them.
import type { Frame } from '../../model/event.js';
import { addFrame } from './record.js';

const FRAMES = [
  // Intel Fortran
  /^\s*(?<image>\S+) +[\dA-F]{8,16} +(?<name>\S+) +(?:(?<line>\d+)|Unknown) +(?<file>\S+)$/,
  // gfortran, gdb and the sanitisers
  /^(?:MPT:)?\s*#\d+ +(?:0x[\da-fA-F]+(?: in |$))?(?<name>[^\s(]*).*?(?: (?:at )?(?<file>[^\s():]+):(?<line>\d+)(?::\d+)?)?$/,
  // UCX
  /^\s*\d+ +(?:0x[\da-f]{16} (?<name>[^\s(]+)\(\) +(?<file>\S+):(?<line>\d+)|0x[\da-f]{16} .*|\/\S+\(\S*\) \[0x[\da-f]+\])$/,
  // glibc's `backtrace_symbols`, as Open MPI prints it
  /^(?:\[ ?\d+\] )?(?<image>[^\s(]+?)(?:\((?<name>[^+)]*)\+0x[\da-f]+\) ?)?\[0x[\da-f]+\]$/,
];
const LOOKS_LIKE_FRAME = /0x[\da-fA-F]{4}|[\dA-F]{8} |#\d+ .* at \S+:\d/;
/** gfortran gives a frame's place on a line of its own. */
const PLACE = /^\s+at (?<file>[^\s()]+):(?<line>\d+)$/;
const TITLE =
  /^\s*(?:Image +PC +Routine|Backtrace for this error:|Error termination\. Backtrace:|Could not print backtrace|==== backtrace|Signal code: |Failing at address: |Stack trace terminated abnormally)/;
const RUNTIME =
  /\b(?:libgfortran|libgomp|libstdc\+\+|libsanitizer|glibc|sysdeps|csu|nptl|openmpi|ompi|opal|mpich|ucx|ucs)\b[^/]*\/|^\/usr\/(?:include|lib|src|local\/src)|^(?:\.\.?\/)*(?:signal|stdlib|assert|malloc|libio)\/|^(?:raise|abort|malloc|libc-start|pthread_\w+|for_\w+)\.c$/;
const NOT_A_PROGRAM = /\.so\b|(?:^|\/)(?:python[\d.]*|R|julia|java)$/;
const NO_NAME = /^(?:Unknown|\?*|_start|_+libc_\w+|for_\w+)$/;
const ASSERTION = /(?:^|: )(?<file>[^\s:]+):(?<line>\d+): (?:.*?(?<name>[\w:~]+)\(.*|(?<plain>\w+)): Assertion /;
const PANIC = / panicked at (?<file>[^\s:]+):(?<line>\d+):\d+:$/;
const RUNTIME_ERROR_PLACE = /^\s*At line (\d+) of file (\S+)/;

/** `__solver_MOD_relax`, `solver_mp_relax_` and `_ZN6Solver5relaxEv` are all `relax`. */
function routineOf(symbol: string): string {
  if (!symbol.startsWith('_Z'))
    return symbol.replace(/^\w+?_(?:MOD|mp|MP)_(?=[A-Za-z])/, '').replace(/_+$/, '') || symbol;
  let name = symbol;
  const length = /^\d+/;
  for (let rest = symbol.replace(/^_Z[NKL]*/, ''), size = length.exec(rest)?.[0]; size; size = length.exec(rest)?.[0]) {
    name = rest.slice(size.length, size.length + Number(size));
    rest = symbol.startsWith('_ZN') ? rest.slice(size.length + Number(size)) : '';
  }
  return name;
}

/** The place that gfortran names on the line before a runtime error. */
export function runtimeErrorPlace(text: string): Frame | undefined {
  const [, line, file] = (text.includes('At line ') && RUNTIME_ERROR_PLACE.exec(text)) || [];
  return file === undefined ? undefined : { file, line: Number(line), name: '' };
}

/** The place that a failed C `assert` or a Rust panic names. */
export function assertionPlace(text: string): Frame | undefined {
  const { file, line, name, plain } =
    (text.includes(': Assertion ') ? ASSERTION : PANIC).exec(text.slice(0, 1000))?.groups ?? {};
  return file === undefined || /\.cuh?$/.test(file)
    ? undefined
    : { file, line: Number(line), name: name ?? plain ?? '' };
}

/** Gathers the program's own frames from one backtrace, innermost first. */
export class NativeStack {
  readonly frames: Frame[] = [];
  private routine = '';

  /** Whether the line is part of a backtrace. */
  read(text: string): boolean {
    if (text.length > 2000) return false;
    if (TITLE.test(text)) return true;
    const place = this.routine === '' ? undefined : PLACE.exec(text)?.groups;
    const found = place ?? (LOOKS_LIKE_FRAME.test(text) ? firstMatch(text) : undefined);
    if (!found) return false;
    const { image, file = '', line, name = place ? this.routine : '' } = found;
    this.routine = name;
    if (NO_NAME.test(name)) return true;
    if (Number(line) > 0) {
      if (!RUNTIME.test(file)) addFrame(this.frames, { file, line: Number(line), name: routineOf(name) });
    } else if (image !== undefined && !NOT_A_PROGRAM.test(image) && !image.startsWith('lib'))
      addFrame(this.frames, { file: image, line: null, name: routineOf(name) });
    return true;
  }
}

function firstMatch(text: string): Record<string, string | undefined> | undefined {
  for (const pattern of FRAMES) {
    const found = pattern.exec(text);
    if (found) return found.groups;
  }
  return undefined;
}
