/** Linux's numbers, with the C library's English words, which the rules know. */
const MESSAGES: Record<string, string> = {
  1: 'Operation not permitted',
  2: 'No such file or directory',
  5: 'Input/output error',
  12: 'Cannot allocate memory',
  13: 'Permission denied',
  24: 'Too many open files',
  27: 'File too large',
  28: 'No space left on device',
  30: 'Read-only file system',
  98: 'Address already in use',
  101: 'Network is unreachable',
  104: 'Connection reset by peer',
  110: 'Connection timed out',
  111: 'Connection refused',
  116: 'Stale file handle',
  122: 'Disk quota exceeded',
};
const NUMBERED = /\[Errno (\d+)\][^:]*|\b(?:os error|errno|Os \{ code)\W{1,3}(\d+)\b/;
const SYMBOLS: Record<string, number> = {
  EPERM: 1,
  ENOENT: 2,
  EIO: 5,
  ENOMEM: 12,
  EACCES: 13,
  EMFILE: 24,
  EFBIG: 27,
  ENOSPC: 28,
  EROFS: 30,
  EADDRINUSE: 98,
  ENETUNREACH: 101,
  ECONNRESET: 104,
  ETIMEDOUT: 110,
  ECONNREFUSED: 111,
  ESTALE: 116,
  EDQUOT: 122,
};
const SYMBOL = new RegExp(`\\b(?:${Object.keys(SYMBOLS).join('|')})\\b`);

/** A message whose error number or symbol is followed by words in another language, or by none, with the English ones instead. */
export function inEnglish(message: string): string | undefined {
  const [found = '', python, other] = NUMBERED.exec(message) ?? SYMBOL.exec(message) ?? [];
  const number = python ?? other ?? SYMBOLS[found];
  const words = MESSAGES[number ?? ''];
  return words && !message.includes(words) ? message.replace(found, `[Errno ${number}] ${words}`) : undefined;
}
