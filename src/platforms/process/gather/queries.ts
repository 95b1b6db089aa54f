import type { Query } from '../../../io/programs/query.js';

/**
 * py-spy pauses the process for the milliseconds that it takes to read the stacks. `pause: false` is for a process
 * that is stopped or deep in the kernel, which cannot be paused.
 */
export function stackQuery(pid: number, { pause = true, locals = false } = {}): Query {
  const flags = [...(pause ? [] : ['--nonblocking']), ...(locals ? ['--locals'] : [])];
  return { program: 'py-spy', args: ['dump', '--full-filenames', ...flags, '--pid', String(pid)], timeoutSeconds: 20 };
}

export const GPU_QUERY: Query = {
  program: 'nvidia-smi',
  args: ['--query-gpu=index,utilization.gpu,memory.used,memory.total', '--format=csv,noheader,nounits'],
  timeoutSeconds: 15,
};

/** Nothing that a core or its program names is run or fetched. Arguments stay unprinted: they may hold secrets. */
const GDB_SETTINGS = [
  'set auto-load off',
  'set debuginfod enabled off',
  'set width 0',
  'set print frame-arguments none',
  'set print frame-info location-and-address',
];

/** The address means something only when the kernel raised the signal for that access, as codes 1 to 127 say. */
const PRINT_ADDRESS =
  'print $_siginfo.si_code > 0 && $_siginfo.si_code < 128 ? $_siginfo._sifields._sigfault.si_addr : 0';
/** A core's paths go into a gdb command, so only plain ones are passed on. */
const PLAIN_FOLDER = /^\/[\w@+=,. /-]*$/;

function gdbQuery(files: readonly string[], commands: readonly string[], settings: readonly string[] = []): Query {
  const before = [...GDB_SETTINGS, ...settings].flatMap((setting) => ['-iex', setting]);
  const args = ['-nx', '-batch', ...before, ...commands.flatMap((command) => ['-ex', command]), ...files];
  return { program: 'gdb', args, env: { DEBUGINFOD_URLS: '', LC_ALL: 'C' }, timeoutSeconds: 120 };
}

/** `folders` are searched for libraries that the process opened by a relative path. */
export function backtraceQuery(core: string, executable: string | undefined, folders: readonly string[]): Query {
  return gdbQuery(
    [...(executable === undefined ? [] : [`--se=${executable}`]), `--core=${core}`],
    [PRINT_ADDRESS, 'info sharedlibrary', 'thread apply all bt 100'],
    [`set solib-search-path ${folders.filter((folder) => PLAIN_FOLDER.test(folder)).join(':')}`],
  );
}

/** The files that the dead process had mapped, its program first. */
export function mappingsQuery(core: string): Query {
  return gdbQuery([`--core=${core}`], ['info proc mappings']);
}
