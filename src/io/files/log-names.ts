import path from 'node:path';

const LOG_NAME =
  /(?<!change|cata|dia|ana|\bb)log(?!in|o|ic|it|y)|(?<![a-z])(?:(?:std|r)?(?:err(?:or)?s?|out(?:put)?)(?![a-z])|crash|traceback|console)|\.(?:[oe]\d*|ou|er)$|\.[oe]\d{3}/i;
const LOG_FOLDER = /^\.?(?:\w+[._-])?logs?(?:[._-]\w+)?$/i;

/** Whether a file's name, or a folder in its path, says that it is a log. */
export function isNamedLikeLog(file: string): boolean {
  return LOG_NAME.test(path.basename(file)) || path.dirname(file).split(path.sep).some(isLogFolder);
}

export function isLogFolder(name: string): boolean {
  return LOG_FOLDER.test(name);
}
