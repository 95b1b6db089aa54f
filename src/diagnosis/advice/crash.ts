import { signalOf } from '../../engine/exits.js';
import type { Observation } from '../../model/event.js';
import type { Advice } from '../../model/rule.js';
import { SIGBUS, SIGILL } from '../../model/signals.js';
import { check } from './reading.js';

/** bash quotes the command after its notice of the signal. */
const COMMAND = /line \d+: +\d+ [A-Z][a-z ]+?(?: +\(core dumped\) +| {2,})(?<words>\S.*)/;
const LAUNCHER_OR_OPTION = /^(?:srun|mpirun|mpiexec|time|nohup|env|-.*|\d+|\w+=.*)$/;
const REBUILD = 'rebuild it with -g and run-time checks (-fsanitize=address, or -fcheck=all for Fortran)';

/** A crash with no more to it than its signal. A compiler's flags help only those who compile the program. */
export function crashAdvice(event: Observation): Advice {
  const signal = signalOf(event);
  const words = COMMAND.exec(event.citation.text)?.groups?.words?.split(/\s+/) ?? [];
  const program = words.find((each) => !LAUNCHER_OR_OPTION.test(each));
  const name = program && /^[\w./+-]+$/.test(program) ? program : 'the program';
  if (signal === SIGILL)
    return check(
      `Use a build of ${name} for this node's CPU: one made on a newer CPU, as with -march=native, may use instructions that it lacks.`,
    );
  if (signal === SIGBUS)
    return check(
      `Check that /dev/shm and the job's memory were not full, and that no file that ${name} had open or was running from was replaced meanwhile.`,
    );
  if (/^\.\.?\//.test(name))
    return check(
      `If ${name} is your own code, ${REBUILD}, and repeat a small case.`,
      'It stops at the first bad operation, and names the source line.',
    );
  const ifOwn = name === program ? '' : ` If you compile it yourself, ${REBUILD}.`;
  return check(
    `Check the inputs of ${name} and what it printed last, then run it alone on a small input known to be good, with \`ulimit -s unlimited\`.${ifOwn}`,
    "If that passes, this job's input, size or stack limit brings the crash on. If not, try another version, and send its authors that case.",
  );
}
