import type { Rule } from '../../../model/rule.js';
import { REPORT_STORAGE } from './advice.js';
import { withPath } from './patterns.js';

export const storageRules: Rule[] = [
  {
    id: 'storage/stale-handle',
    role: 'start',
    category: 'environment',
    precision: 'broad',
    cues: ['stale file', 'stale nfs'],
    pattern: withPath(/(?:cannot (?:stat shared object|open shared object file): )?Stale (?:NFS )?file handle/i),
    summary: ({ path }) => `${path ?? 'A file on shared storage'} was replaced or removed while this node had it open.`,
    caveat: 'A restart of the file server gives the same message.',
    advice: {
      kind: 'fix',
      action:
        'Give each node or rank its own copy of what they all write: put caches such as TRITON_CACHE_DIR on a local disk.',
      expect: "It does not recur. If nothing else wrote there, tell the site's support the time and the node.",
    },
    source: 'strerror(ESTALE)',
    matches: [
      'OSError: [Errno 116] Stale file handle',
      'ImportError: /home/u/.triton/cache/ab/launcher.so: cannot stat shared object: Stale file handle',
    ],
  },
  {
    id: 'storage/io-error',
    role: 'start',
    category: 'environment',
    layer: 'platform',
    precision: 'broad',
    cues: [
      'input/output error',
      'remote i/o',
      'transport endpoint',
      'structure needs clean',
      'disk i/o error',
      'communication error on send',
    ],
    pattern: withPath(
      /(?<!\bFile )Input\/output error|Remote I\/O error|Transport endpoint is not connected|Cannot send after transport endpoint shutdown|Structure needs cleaning|disk I\/O error|Communication error on send/i,
    ),
    summary: ({ path }) => `The file system failed a read or write${path ? ` of ${path}` : ''}.`,
    caveat: 'Some libraries say this of any failed read, and a closed terminal or socket gives it too.',
    advice: REPORT_STORAGE,
    source: 'strerror(EIO), EREMOTEIO, ENOTCONN, ESHUTDOWN',
    matches: [
      "OSError: [Errno 5] Input/output error: '/lustre/a/b.h5'",
      'BrokenPipeError: [Errno 108] Cannot send after transport endpoint shutdown',
    ],
  },
  {
    id: 'storage/server-lost',
    role: 'start',
    category: 'environment',
    layer: 'platform',
    force: 'omen',
    cues: ['lustreerror', 'nfs: server', 'mmfs: error'],
    pattern:
      /LustreError: .{0,200}?(?:evicted|operation \w+ to node \S+ failed)|nfs: server \S+ not responding|mmfs: Error=MMFS_\w+/,
    summary: 'The node lost contact with its file server.',
    caveat: 'Clients usually reconnect, and the job only pauses.',
    advice: REPORT_STORAGE,
    source: 'Lustre, NFS, GPFS',
    matches: ['LustreError: 167-0: scratch-OST0004-osc-ffff: This client was evicted by scratch-OST0004'],
  },
  {
    id: 'storage/no-locking',
    role: 'start',
    category: 'environment',
    cues: ['no locks available', 'file locking', 'lock file', 'flock'],
    pattern:
      /No locks available|[Ff]ile locking (?:disabled on this file system|failed in ADIOI)|unable to lock file, errno = (?:3[78]|524)\b.*|flock.{0,60}?Function not implemented/,
    summary: 'This file system does not offer the file locks that the program wants.',
    caveat: 'The same file system may be mounted with locks on the login nodes.',
    advice: {
      kind: 'fix',
      action: 'Put the file on a local disk. For HDF5 and NetCDF, HDF5_USE_FILE_LOCKING=FALSE does without locks.',
      expect: 'The file opens.',
    },
    source: 'strerror(ENOLCK), HDF5, ROMIO',
    matches: ['OSError: [Errno 37] No locks available'],
  },
  {
    id: 'storage/in-use',
    role: 'start',
    category: 'application',
    cues: ['unable to lock', 'database is locked', 'text file busy', 'file which is already open'],
    pattern:
      /unable to lock (?:the )?file(?!, errno = (?:3[78]|524)\b).*|database is locked|Text file busy|truncate a file which is already open/,
    summary: 'Another process was using a file that the job needed for itself.',
    caveat: 'A network file system can keep the lock of a process that has died.',
    advice: {
      kind: 'fix',
      action: 'Give each task its own file, and close it in any other job or notebook that has it open.',
      expect: 'A single task, run alone, succeeds.',
    },
    source: 'HDF5, SQLite, strerror(ETXTBSY)',
    matches: [
      "BlockingIOError: [Errno 11] Unable to open file (unable to lock file, errno = 11, error message = 'Resource temporarily unavailable')",
      'sqlite3.OperationalError: database is locked',
    ],
  },
  {
    id: 'storage/nfs-leftover',
    role: 'noise',
    cues: ['resource busy'],
    pattern: /Device or resource busy: '[^']{0,300}\.nfs\w+'|\.nfs\w+['’]: Device or resource busy/,
    summary: 'NFS kept a deleted file that was still open during clean-up.',
    source: 'NFS',
    matches: ["OSError: [Errno 16] Device or resource busy: '.nfs000000001a2b3c4d00000012'"],
  },
];
