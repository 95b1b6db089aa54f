/** Advice to look elsewhere. */
const POINTER =
  /\b(?:please )?(?:see|check|look at|refer to|inspect|consult)\b.{0,120}|\bfor (?:more |further )?(?:details|information).*/gi;
const STOCK_WORDS = new Set(
  `a abnormally abort aborted aborting above after all an and are at be because been called child code command complete
  cleanly completed could crash crashed critical detected did died due during ended execute host info node saving encountered error errors execution exit exited exiting fail
  failed failure failures fatal finish finished for from giving had has have in is job jobs line more non not now
  occurred occurs of on one or pipeline pod previous replica process processes program quitting rank returned run running script severe
  stage status stderr stdout step steps stop stopped stopping successfully task tasks terminated terminating
  termination the there this to training unexpectedly up was were while with worker workers workflow zero`.split(/\s+/),
);
/** It may name what failed. */
const NAMES = 1;

/** Whether a message says only that something failed: `ERROR: step align failed, see align.log`. */
export function saysOnlyThatItFailed(message: string): boolean {
  if (
    message.length > 300 ||
    !/fail|abort|exit|stop|died|terminat|error (?:occur|detected)|^error\W*$|not (?:complete|finish|run|execute)|crash|giving up|std(?:err|out)/i.test(
      message,
    )
  )
    return false;
  const words = message
    .replace(POINTER, '')
    .replace(/^.*?\b(?:ERROR|FATAL|CRITICAL)\b\W*(?:\[[^\]]*\] )?(?:[\w.]+: )?/, '')
    .toLowerCase();
  if (/\bfail(?:ed|ure) to (?!run|execute|complete|finish)|assert|check fail/.test(words)) return false;
  return (
    words
      .split(/[\s,:;!()[\]'"`*=]+/)
      .filter((word) => /^[a-z]{2,}\.*$/.test(word) && !STOCK_WORDS.has(word.replace(/\.+$/, ''))).length <= NAMES
  );
}
