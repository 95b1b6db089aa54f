/** Linux's numbers and symbols, with the C library's English words, which the rules know. */
const ERRORS = [
  ['1', 'EPERM', 'Operation not permitted'],
  ['2', 'ENOENT', 'No such file or directory'],
  ['5', 'EIO', 'Input/output error'],
  ['12', 'ENOMEM', 'Cannot allocate memory'],
  ['13', 'EACCES', 'Permission denied'],
  ['24', 'EMFILE', 'Too many open files'],
  ['27', 'EFBIG', 'File too large'],
  ['28', 'ENOSPC', 'No space left on device'],
  ['30', 'EROFS', 'Read-only file system'],
  ['98', 'EADDRINUSE', 'Address already in use'],
  ['101', 'ENETUNREACH', 'Network is unreachable'],
  ['104', 'ECONNRESET', 'Connection reset by peer'],
  ['110', 'ETIMEDOUT', 'Connection timed out'],
  ['111', 'ECONNREFUSED', 'Connection refused'],
  ['116', 'ESTALE', 'Stale file handle'],
  ['122', 'EDQUOT', 'Disk quota exceeded'],
] as const;

const NUMBERED = /\[Errno (\d+)\][^:]*|\b(?:os error|errno|Os \{ code)\W{1,3}(\d+)\b/;
const SYMBOL = new RegExp(`\\b(?:${ERRORS.map(([, symbol]) => symbol).join('|')})\\b`);

/** A message whose error number or symbol is followed by words in another language, or by none, with the English ones instead. */
export function inEnglish(message: string): string | undefined {
  const [found = '', python, other] = NUMBERED.exec(message) ?? SYMBOL.exec(message) ?? [];
  const [number, , words] = ERRORS.find(([number, symbol]) => number === (python ?? other) || symbol === found) ?? [];
  return words && !message.includes(words) ? message.replace(found, `[Errno ${number}] ${words}`) : undefined;
}
