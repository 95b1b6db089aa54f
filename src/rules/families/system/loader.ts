import type { Rule } from '../../../model/rule.js';
import { commandOn, MATCH_BUILD } from './advice.js';
import { firstOf } from './patterns.js';

export const loaderRules: Rule[] = [
  {
    id: 'loader/library-not-found',
    role: 'start',
    category: 'environment',
    cues: ['cannot open shared', 'library not loaded', 'error loading shared'],
    pattern: firstOf(
      /(?<![^\s'"(])(?:(?<program>[^\s:'"(]{1,300}): error while loading shared libraries: )?(?<library>[^\s:'"(]{1,300}): cannot open shared object file: No such file(?: or directory)?/,
      /Error loading shared library (?<library>[^\s:]+): No such file or directory/,
      /(?<mac>dyld)\S{0,10}: Library not loaded: (?<library>\S+)/,
    ),
    summary: ({ library }) => `The shared library ${library} is not on the job's library path.`,
    caveat: 'It may be installed, in a module or environment that the job did not load.',
    advice: {
      kind: 'fix',
      action: ({ library, mac }) =>
        mac
          ? `Install ${library}, or reinstall the program against the version that this Mac has.`
          : `Load the module that provides ${library}, or add its folder to LD_LIBRARY_PATH.`,
      command: commandOn('program', (program) => `ldd "$(command -v ${program})" | grep 'not found'`),
      expect: ({ mac }) => (mac ? 'The program starts.' : 'Inside the job, `ldd` lists nothing as "not found".'),
    },
    source: 'ld.so, musl, dyld',
    matches: [
      './shelf.x: error while loading shared libraries: libnetcdff.so.7: cannot open shared object file: No such file or directory',
      'ImportError: libGL.so.1: cannot open shared object file: No such file or directory',
    ],
  },
  {
    id: 'loader/symbol-version',
    role: 'start',
    category: 'environment',
    cues: ['not found'],
    pattern: /(?<![^\s'"])(?<library>[^\s:'"]{1,300}): version [`'‘](?<version>[\w.]+)['’] not found/,
    summary: ({ library, version }) => `${library} is too old: the program needs ${version}.`,
    caveat: 'A newer copy may be installed, but come later on the library path.',
    advice: {
      kind: 'fix',
      action: ({ version }) =>
        version?.startsWith('GLIBC_')
          ? "Rebuild the program on the compute nodes' operating system, or run it in a container."
          : "Load the compiler or library module that the program was built with, or put the environment's lib folder first on LD_LIBRARY_PATH.",
      expect: 'The program starts on a compute node.',
    },
    source: 'ld.so',
    matches: [
      "ImportError: /lib64/libstdc++.so.6: version `GLIBCXX_3.4.29' not found (required by /env/lib/libarrow.so)",
      "./tool: /lib64/libc.so.6: version `GLIBC_2.34' not found (required by ./tool)",
    ],
  },
  {
    id: 'loader/undefined-symbol',
    role: 'start',
    category: 'environment',
    cues: ['undefined symbol', 'not defined in file', 'symbol not found'],
    pattern: firstOf(
      /(?<![^\s'"])(?<library>[^\s:'"]{1,300})(?<!error): undefined symbol: (?<symbol>[\w.@$]+)(?!.{0,200}\(ignored\))/,
      /relocation error: (?<library>[^\s:]+): symbol (?<symbol>\w+),? version \S+ not defined in file/,
      /Error relocating (?<library>[^\s:]+): (?<symbol>\w+): symbol not found/,
    ),
    summary: ({ library }) =>
      `${library?.slice(library.lastIndexOf('/') + 1)} was built against another version of a library than the one loaded.`,
    caveat: 'The file named is the one that asks for the symbol, not the one that lacks it.',
    advice: {
      kind: 'fix',
      action: ({ symbol }) =>
        /^_ZNK?(?:3c10|2at|5torch)/.test(symbol ?? '')
          ? 'Reinstall this extension for the installed PyTorch: a matching wheel, or `pip install --no-build-isolation --no-cache-dir`.'
          : 'Rebuild or reinstall it against the libraries that the job loads, or take the stray copy off LD_LIBRARY_PATH.',
      command: commandOn('symbol', (symbol) => `c++filt ${symbol}`),
      expect: "The symbol's name shows which library differs. Once the versions agree, it loads.",
    },
    source: 'ld.so, musl',
    matches: [
      'ImportError: /env/flash_attn_2_cuda.cpython-310-x86_64-linux-gnu.so: undefined symbol: _ZN3c104cuda9SetDeviceEi',
      './sim: symbol lookup error: /opt/lib/libhdf5.so.200: undefined symbol: ompi_mpi_comm_null',
    ],
    rejects: ['ld.lld: error: undefined symbol: dgemm_'],
  },
  {
    id: 'loader/unusable-library',
    role: 'start',
    category: 'environment',
    cues: ['wrong elf', 'invalid elf', 'file too short', 'static tls', 'failed to map segment', 'kernel too old'],
    pattern:
      /\.so[\d.]*: (?:wrong ELF class|invalid ELF header|file too short|failed to map segment)|cannot allocate memory in static TLS|any more object with static TLS|FATAL: kernel too old/,
    summary: 'A shared library was found, but cannot be loaded on this node.',
    caveat: 'A `noexec` mount, or a library that is being replaced, gives some of the same messages.',
    advice: MATCH_BUILD,
    source: 'ld.so',
    matches: [
      'OSError: /env/lib/libgomp.so.1: cannot allocate memory in static TLS block',
      'ImportError: /opt/libfoo.so: invalid ELF header',
    ],
  },
  {
    id: 'loader/wrong-processor',
    role: 'start',
    category: 'environment',
    force: 'fatal',
    cues: [
      'the processor support',
      'isa level',
      'cpu does not support',
      'not built to run on',
      'compiled to use',
      'required cpu features',
    ],
    pattern:
      /verify that both the operating system and the processor support|CPU ISA level is lower than required|CPU does not support x86-64-v\d|program was not built to run on the processor|compiled to use \w+ instructions, but these aren't available|required CPU features were not detected/,
    summary: "The program was built for instructions that this node's processor lacks.",
    caveat: 'It may run on other nodes of the same cluster.',
    advice: {
      kind: 'fix',
      action: 'Ask for nodes of the type that it was built on, or rebuild it without -march=native or -xHost.',
      command: 'lscpu',
      expect: 'The flags of the failing node lack an extension, such as avx2 or avx512f, that the build host has.',
    },
    source: 'Intel compilers, glibc, TensorFlow',
    matches: [
      'Please verify that both the operating system and the processor support Intel(R) AVX512F instructions.',
      'Fatal glibc error: CPU does not support x86-64-v2',
    ],
  },
  {
    id: 'loader/math-library',
    role: 'start',
    category: 'environment',
    cues: ['mkl fatal', 'mkl_threading_layer', 'already initialized'],
    pattern:
      /MKL FATAL ERROR: Cannot load|MKL_THREADING_LAYER=\w+ is incompatible|OMP: Error #15: Initializing \S+ but found \S+ already initialized/i,
    summary: 'Two copies of MKL or of the OpenMP runtime clash.',
    caveat: 'The second copy often comes inside a Python wheel.',
    advice: {
      kind: 'fix',
      action: 'Take MKL and OpenMP from one place, modules or conda but not both; try MKL_THREADING_LAYER=GNU.',
      expect: 'The program gets past its first matrix operation.',
    },
    source: 'Intel MKL, OpenMP',
    matches: [
      'Intel MKL FATAL ERROR: Cannot load libmkl_avx2.so or libmkl_def.so.',
      'OMP: Error #15: Initializing libiomp5.so, but found libomp.so already initialized.',
    ],
  },
  {
    id: 'loader/no-display',
    role: 'start',
    category: 'environment',
    cues: [
      'open display',
      'connect to display',
      'connect to x',
      'no display name',
      'qt platform plugin',
      'headlessexception',

      'start device',
    ],
    pattern:
      /(?:annot|an't|nable to) open display|(?:not|n't) connect to (?:display|X server|X11 window server)|no display name and no \$DISPLAY|no Qt platform plugin could be initialized|java\.awt\.HeadlessException|unable to start device (?:X11|PNG|png)\w*/,
    summary: 'The program tried to open a window, and the job has no display.',
    caveat: 'Drawing a plot to a file can need a display too.',
    advice: {
      kind: 'fix',
      action:
        'Use its batch mode (MPLBACKEND=Agg, QT_QPA_PLATFORM=offscreen, `bitmapType="cairo"` in R), or start it with `xvfb-run`.',
      expect: 'It runs with DISPLAY unset.',
    },
    source: 'X11, Tk, Qt, Java, R',
    matches: ['_tkinter.TclError: no display name and no $DISPLAY environment variable'],
  },
];
