// The arguments and the configuration that a log prints.
import type { Setting } from '../../model/comparison.js';
import type { Citation } from '../../model/report.js';
import { SoftwareReader } from './software.js';

/** A setting with the line that gave it. */
export type Stated = Setting & { from?: Citation };

const COMMAND =
  /^(?:\++ (?=\S+ .*-[a-z])|\$> |.{0,60}?\b(?:cmd|command(?: line)?|executing|running)(?: used| was)? ?[=:] +(?=\S+ +\S)|(?=(?:\S*\/)?(?:python[\d.]*|torchrun|deepspeed|accelerate|srun|mpirun|mpiexec|Rscript) \S+ .*--?[a-z]))(.+)/i;
const FLAG = /(?<=^| )(--?[A-Za-z][\w.-]*|[\w.+-]+(?==))(?:(?:=| +(?!-[-A-Za-z]|[\w.+-]+=))("[^"]*"|'[^']*'|\S+))?/g;
const PAIR =
  /(?<=^|[\s,({[;])['"]?([A-Za-z_][\w.-]{0,60})['"]?(?: ?= ?|: )("[^"]*"|'[^']*'|\[[^\][]{0,300}\]|\([^()]{0,100}\)|[^\s,;{}()[\]]+(?![^\s,;})\]]))/g;
/** `batch size: 32`, `lr ........ 3e-4`, `cutoff = 60 Ry`. */
const LABELLED =
  /^[\s*#>|-]*(?:\[[^\]]{1,30}\] )?['"]?([A-Za-z_][\w ()/.|-]{0,60}?)['"]?(?: *[:=] +| *= *| \.{3,} *| {4,})(\S.{0,300}?),?$/;
const TABLE_ROW = /^\| *([A-Za-z_][\w .-]{0,60}?) *\|(?:[^|]*\|)? *([^|]*?) *\|$/;
const TAG = /<\/?[a-z]{1,6}>/g;
/** A line with this many pairs prints a whole configuration. */
const PAIRS_IN_A_DUMP = 6;

/** Names of what is measured, or is drawn afresh for each run. */
const NO_SETTING =
  /(?:^|[\W_])(?:p?pid|uuid|id|jobid|date|time|timestamp|elapsed|took|duration|runtime|walltime|eta|started|finished|ended|port|addr|address|host|hostname|rank|(?:local|node|global)rank|nodeid|procid|loss|acc|accuracy|score|error|warning|exception|used|free|usage|peak|speed|throughput|run name|session|process)$|^(?:max|average|avg|mean|best|final|delta|elapsed) |error:|seconds/i;
const MEASURED = /(?<![\w.])\d+\.\d*[1-9]\d{2,}[1-9]/;

/** What a log's lines say of how its run was set up. */
export function settingsIn(lines: readonly Citation[]): Stated[] {
  const software = new SoftwareReader();
  return lines.flatMap((from) => {
    const { text } = from;
    const named = software.read(text);
    const others = argumentsIn(COMMAND.exec(text)?.[1]) ?? pairsIn(text);
    const isNamed = ({ value }: Setting): boolean => named.some((each) => value.includes(each.value));
    return [...named, ...others.filter((each) => !isNamed(each))].map((each) => ({ ...each, from }));
  });
}

/** A command's flags, and the words that are left. */
function argumentsIn(command: string | undefined): Setting[] | undefined {
  if (command === undefined) return undefined;
  const list = `arguments of ${/[^\s/]+(?= |$)/.exec(command)?.[0]}`;
  const flags = [...command.matchAll(FLAG)].map(
    ([, name = '', value = 'given']): Setting => ({ kind: 'argument', name, value, list }),
  );
  return [{ kind: 'argument', name: list, value: command.replace(FLAG, '').replace(/ +/g, ' ').trim() }, ...flags];
}

function pairsIn(line: string): Setting[] {
  const text = line.startsWith('|') ? line.replace(TAG, '') : line;
  const pairs = [...text.matchAll(PAIR)];
  const labelled = pairs.length > 1 ? undefined : (TABLE_ROW.exec(text) ?? LABELLED.exec(text));
  const list = pairs.length >= PAIRS_IN_A_DUMP ? `pairs after ${/^\W*(\w*)/.exec(text)?.[1]}` : undefined;
  return (labelled ? [labelled] : pairs.length > 1 ? pairs : [])
    .map(
      ([, name = '', value = '']): Setting => ({
        kind: 'setting',
        name: name.replace(/\s+/g, ' '),
        value: value.replace(/^(['"])(.*)\1$/, '$2'),
        list,
      }),
    )
    .filter(({ name, value }) => !NO_SETTING.test(name) && !MEASURED.test(value));
}
