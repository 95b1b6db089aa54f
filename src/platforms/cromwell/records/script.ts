/** The WDL's command, out of the script that Cromwell wraps around it. */
export function commandIn(script: string): string | undefined {
  const end = script.search(/\n\)[^\n]*\necho \$\? > /);
  const start = script.lastIndexOf('\n(\ncd ', end);
  if (end < 0 || start < 0) return undefined;
  return script.slice(script.indexOf('\n', start + '\n(\n'.length), end).trim();
}

/** The image that `script.submit` runs, with Docker or Apptainer. */
export function imageIn(submit: string): string | undefined {
  return (/docker:\/\/([^\s'"]+)/.exec(submit) ??
    /\bdocker run\b.{0,2000}?\s([\w][\w./:@-]*) \/\S*script\b/s.exec(submit))?.[1];
}

/** What stands for a shard's inputs: the first word or file of its command that another shard's lacks. */
export function ownWord(command: string, other: string): string | undefined {
  // Cromwell's own folders differ for every shard.
  const wordsOf = (text: string): string[] =>
    (text.match(/[\w./:+-]+/g) ?? []).map((word) => word.replace(/^.*\/call-.*\//, '/'));
  const theirs = wordsOf(other);
  return wordsOf(command).find((word, at) => word !== theirs[at]);
}

/** Cromwell puts an input in a folder that is named by Java's hash of the folder that it came from. */
export function inputFolderOf(source: string): string {
  let hash = 0;
  for (let at = 0; at < source.length; at++) hash = (Math.imul(31, hash) + source.charCodeAt(at)) | 0;
  return String(hash);
}
