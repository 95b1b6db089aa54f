/** In milliseconds. */
export const TIMES = {
  /** The least and the most between two looks at the logs. A costly look is repeated less often. */
  pause: { least: 2000, most: 10_000 },
  /** Between two questions to a scheduler or a server. */
  betweenQuestions: 30_000,
  /** How long a fault or a finish must stand. It leaves time to report a fault within 20 s. */
  grace: 18_000,
  /** What is printed this soon after a death may be the dead process's own buffer. */
  flush: 2500,
  /** A file server's clock and a scheduler's may differ by this much. */
  skew: 5000,
  /** The shortest silence that counts, unless the user says otherwise. A first evaluation or save takes minutes. */
  silence: 600_000,
  /** How long the watch goes on with nothing to read, or nobody answering. */
  patience: 1_800_000,
};
