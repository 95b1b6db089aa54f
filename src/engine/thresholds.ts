// Every distance that the engine goes by. "Lines" are ordinary ones: not stacks, warnings or errors.
// `npm run ablate` gives what each is worth when it is halved or doubled, on the corpus and the real logs.

export const THRESHOLDS = {
  /** Lines that may lie between two messages of one failure: a usage hint, a ruler, the command that was run. */
  adjacent: 3,
  /** Lines between two failures after which they are separate ones, though no work was counted. */
  nearby: 12,
  /** With no counter to go by, this many lines show that the work went on. A site's footer is shorter. */
  longOutput: 60,
  /** Lines of one shape, with changing numbers but no counter, that show the same. */
  repeatedLines: 8,
  /** What a process can leave in its stdout buffer, to be printed after its death: the larger of C's and Python's. */
  bufferBytes: 8192,
  /** Output this long after a ruling is a new attempt's. Schedulers give 30 s of grace by default, and sites up to 120. */
  graceSeconds: 120,
  /** Output this long after a death is another job's, as no script pauses so long between two commands. */
  otherDaySeconds: 12 * 3600,
  /** Clocks on different hosts, and stamps cut to whole seconds, may disagree by this much. */
  skewSeconds: 2,
};
