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
const NUMBERED = /\[Errno (\d+)\][^:]*|\(os error (\d+)\)/;

/** A message whose error number is followed by words in another language, or by none, with the English ones instead. */
export function inEnglish(message: string): string | undefined {
  const [found, python, rust] = NUMBERED.exec(message) ?? [];
  const words = MESSAGES[python ?? rust ?? ''];
  return found && words && !message.includes(words)
    ? message.replace(found, `[Errno ${python ?? rust}] ${words}`)
    : undefined;
}
