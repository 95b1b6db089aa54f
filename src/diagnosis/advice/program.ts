import { signalOf } from '../../engine/exits.js';
import type { Frame, LogDigest, Observation } from '../../model/event.js';
import { SIGBUS, SIGILL } from '../../model/signals.js';
import type { Stage } from '../../model/vocabulary.js';
import type { Analysis } from '../analysis.js';
import type { Notes } from './notes.js';

const ARENO = /\bareno[./](?:api|engine|cli)\b|^AReno training config/;
const PYTHON = /\bpython[\d.]*\b|\.py\b|\btorchrun\b/i;
const HAS_PYTHON_STACK = /Fatal Python error/;

/** AReno's options that shrink each stage's memory, as its `train` command names them. */
const SMALLER_BATCH = 'Halve `--mini-bs`; the gradients of a step still add up over the whole batch';
const FEWER_AT_ONCE = 'Lower `--max-running-prompts`, which is `--batch-size` times `--n-samples` unless you set it';
export const ARENO_KNOBS: Partial<Record<Stage, string>> = {
  'config-load': 'The weights alone do not fit: raise `--tp-size`',
  prefill: `${FEWER_AT_ONCE}, or \`--max-prompt-tokens\``,
  decode: `${FEWER_AT_ONCE}, or \`--max-new-tokens\``,
  scoring: 'Halve `--score-micro-bs`',
  forward: `${SMALLER_BATCH}. \`--drop-rollout-state\` frees more`,
  backward: `${SMALLER_BATCH}. \`--drop-rollout-state\` frees more`,
  optimizer: 'Add `--adam-8bit`, or raise `--tp-size`; a smaller batch does not shrink the optimizer state',
};

export const ranInAreno = (frames: readonly Frame[]): boolean => frames.some(({ file }) => ARENO.test(file));

export function isAreno(logs: readonly LogDigest[], fault?: Observation): boolean {
  const shows = ({ tail, marker }: LogDigest): boolean =>
    ARENO.test(marker?.citation.text ?? '') || tail.some(({ text }) => ARENO.test(text));
  return ranInAreno(fault?.frames ?? []) || logs.slice(0, 8).some(shows);
}

/** A crash under Python lies in a library that the user did not compile, so a compiler's flags are no help. */
export function pythonCrashNotes({ fault, logs, report: { next } }: Analysis): Notes {
  // These two come of the node or its files, whichever library they strike in.
  if (!fault || !next || [SIGILL, SIGBUS].includes(signalOf(fault) ?? 0)) return {};
  const lines = [fault.citation, ...fault.related].map(({ text }) => text);
  const log = logs.find(({ file }) => file === fault.citation.file);
  const hasStack =
    lines.some((text) => HAS_PYTHON_STACK.test(text)) || fault.frames.some(({ file }) => file.endsWith('.py'));
  // A script may run many programs, so only the crash's own lines, and a launcher's summary, tell whose it was.
  const isPython =
    hasStack ||
    lines.some((text) => PYTHON.test(text)) ||
    (log?.exits.length ?? 0) > 0 ||
    fault.rule?.startsWith('areno/');
  if (!isPython) return {};
  const core = 'then give the core to firstfault for the native frames';
  return {
    next: {
      kind: 'check',
      action: hasStack
        ? `Rerun the call that the Python stack ends in, with cores enabled, ${core}.`
        : `Rerun with Python's fault handler and cores enabled, to see which call crashes, ${core}.`,
      command: 'export PYTHONFAULTHANDLER=1; ulimit -c unlimited',
      expect:
        'The frames name the extension that crashed. Check that it was built for this Python and these libraries.',
      cost: next.cost,
      costly: next.costly,
    },
  };
}
