import type { Scene } from '../../engine/scene.js';
import { isKnown } from '../../engine/sighting.js';
import type { Observation, Remedy } from '../../model/event.js';
import { formatDuration, ownWords, plural, told } from '../../model/format.js';
import type { Cause, NextStep, Price } from '../../model/report.js';
import { type Advice, word } from '../../model/rule.js';
import { TRAITS } from '../../platforms/traits.js';
import { CHECK_INPUT, CORRECT_SETTING, FIND_PATH } from '../../rules/families/system/advice.js';
import type { Pace } from '../analysis.js';
import { capturesOf } from '../message.js';
import { crashAdvice } from './crash.js';
import { EXCEPTIONS } from './exceptions.js';
import { MESSAGES } from './messages.js';
import { check, firstReading, fix, GETS_PAST } from './reading.js';

const LONGEST_SEARCH = 70;
const UNEXPANDED = /\$\{\w+\}|\$[A-Za-z_]\w*|^~(?=\/)/;
const WRITES =
  /\bsave\w*\(|\bto_(?:csv|parquet|pickle|json|netcdf)\(|^(?!.*open\(.*open\().*\bopen\(.*["'][wax][bt+]*["']|cannot create|create file|for writing/;
/** Set-up scripts that are not the user's to mend. */
const ACTIVATION = /\/(?:de)?activate(?:\.d\/|:)|\/etc\/(?:profile|bashrc)/;

const DUMP_STACKS = check(
  "Rerun, and when the output stops, give `firstfault --pid` the stalled process's id, on its node. More time will not cure a stall.",
  'Its stack shows the lock, read or peer that it waits for.',
);

/** The step for this fault: what its message or its rule calls for, in this job's words. */
export function nextStepFor(event: Observation, cause: Cause, rerun: Price, pace: Pace, scene: Scene): NextStep {
  const advice = adviceFor(event, cause, scene);
  const captures = capturesOf(event);
  const command = typeof advice.command === 'function' ? advice.command(captures) : advice.command;
  const needed = cause.category === 'time-limit' && !pace.stalled ? (pace.remainingSeconds ?? 0) : 0;
  return {
    kind: advice.kind,
    action: told(
      word(advice.action, captures),
      ...TRAITS.map(({ tips }) => tips?.[event.rule ?? '']),
      needed >= 60 && `At its pace it needed about ${formatDuration(needed)} more.`,
    ).join(' '),
    command,
    // What a check should show is said of its command.
    expect: advice.command && !command ? GETS_PAST : word(advice.expect, captures),
    ...(advice.cost ? { cost: advice.cost } : rerun),
  };
}

function adviceFor(event: Observation, cause: Cause, scene: Scene): Advice {
  const rule = scene.rulebook.get(event.rule);
  if (rule?.role !== 'start' && cause.category === 'hang') return DUMP_STACKS;
  const ofRule = rule?.role === 'start' ? rule.advice : undefined;
  // A fix written for one program's message had that message's own remedy in view, and may know better.
  const isTailored =
    ofRule?.kind === 'fix' && rule?.precision === undefined && ofRule.action !== CORRECT_SETTING.action;
  const inMessage = isTailored ? undefined : adviceInMessage(event, cause, ofRule === CHECK_INPUT);
  return inMessage ?? particularTo(event, cause, scene) ?? ofRule ?? lookUp(event, cause);
}

/** `train.py:12`, without the function's name. */
const placeOf = (owner: Cause['owner']): string | undefined => owner?.frame?.replace(/ in \S+$/, '');

/** An instruction from a log is a stranger's text, so it is quoted, and never offered as a command. */
function quoteRemedy({ text }: Remedy): string {
  return `The program gives its own remedy: "${text.replace(/^[\w.]*(?:Error|Exception): |[.:]$/g, '')}".`;
}

/** What the message itself calls for: the remedy that it states, or else the step for its form. */
export function adviceInMessage(
  event: Observation,
  { owner, evidence }: Cause,
  hasGeneralAdvice = false,
): Advice | undefined {
  const { remedy, message, citation } = event;
  if (remedy) return fix(quoteRemedy(remedy));
  const at = placeOf(owner) ?? 'the line that failed';
  const said = { ...capturesOf(event), at, source: owner?.source };
  if (isKnown(event)) return hasGeneralAdvice ? firstReading(EXCEPTIONS, message, said) : undefined;
  // A heading such as `ERROR in file x at line 3` leaves its reason to the next line.
  const below = event.rule
    ? undefined
    : evidence.find(({ file, line }) => file === citation.file && line === (citation.line ?? 0) + 1);
  return (
    firstReading(EXCEPTIONS, message, said) ??
    firstReading(MESSAGES, message, said) ??
    (below && firstReading(MESSAGES, below.text, said))
  );
}

/** Where the rest of the evidence shows that a rule's usual advice does not fit. */
function particularTo(event: Observation, cause: Cause, scene: Scene): Advice | undefined {
  const { name = '', path = '' } = capturesOf(event);
  if (event.rule === 'exit/crashed') return crashAdvice(event);
  if (event.rule === 'shell/command-not-found' && /^\d+$|=/.test(name))
    return fix(
      `Mend that line of the script, where ${name} is a value and the shell ran it as a command: look for a space beside \`=\`, or for \`$(NAME)\` in place of \`\${NAME}\`.`,
    );
  if (event.rule === 'shell/unset-variable' && ACTIVATION.test(event.message))
    return fix('Put `set +u` before the lines that activate or load software, and `set -u` after them.');
  const unexpanded = cause.category === 'missing-file' ? UNEXPANDED.exec(path)?.[0] : undefined;
  if (unexpanded)
    return fix(
      `The path holds ${unexpanded} as written, which nothing expanded. Mend the quotes around it, or give the path in full.`,
    );
  if (event.rule === 'files/not-found' && path.includes('/') && WRITES.test(`${cause.owner?.source} ${event.message}`))
    return fix(`Create the folder for ${path} before the job writes there, with \`mkdir -p\` or in the program.`);
  return cause.category === 'hang' && cause.ranks.length === 0 ? whenAllJoined(event, scene) : undefined;
}

function whenAllJoined({ captures: { seq, op, numel } }: Observation, { sightings, ranks }: Scene): Advice | undefined {
  const same = sightings.filter(
    ({ event: { category, captures } }) =>
      category === 'hang' && captures.seq === seq && captures.op === op && captures.numel === numel,
  );
  const count = ranks.ofSightings(same).length;
  if (seq === undefined || count < 2 || count < ranks.world().length) return undefined;
  return {
    ...check(
      `All ${plural(count, 'rank')} seen here entered that call, so unless there are more on other nodes, suspect the link between the GPUs. Rerun with NCCL's log on, and on one node also try NCCL_P2P_DISABLE=1.`,
      'The log names the transport and interface in use. If the call passes without P2P, tell the administrators.',
    ),
    command: 'export NCCL_DEBUG=INFO',
  };
}

/** For a message that neither a rule nor its form explains. */
function lookUp({ message }: Observation, { owner, category }: Cause): Advice {
  if (category === 'missing-file') return FIND_PATH;
  const at = placeOf(owner);
  if (at && /^(?:raise|throw)\b/.test(owner?.source ?? ''))
    return check(
      `Read the test just above ${at}, which raises this on purpose, and change the input or setting that fails it.`,
    );
  if (at && /\.py:/.test(at))
    return check(
      `Print the arguments of the call at ${at}, and find the one that the message objects to.`,
      'If one is not as intended, mend it where it is made. If all are, search for the message with the name of the library.',
    );
  const open = at ? `Read the code at ${at}. If that does not explain it, look` : 'Look';
  const words = ownWords(message, LONGEST_SEARCH);
  return check(
    `${open} up "${words}" in the program's manual or forum, and compare this job's input and settings with those of a run that worked.`,
    'That shows which input or setting the program objects to.',
  );
}
