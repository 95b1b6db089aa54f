// The arguments and the configuration that a log prints.
import type { Setting } from '../../model/comparison.js';
import type { Citation } from '../../model/report.js';
import { SoftwareReader } from './software.js';

/** A setting with the line that gave it. */
export type Stated = Setting & { from?: Citation };

const COMMAND =
  /^(?:\++ (?=\S+ .*-[a-z])|\$> |.{0,60}?\b(?:cmd|command(?: line)?|executing|running)(?: used| was)? ?[=:] +(?=\S+ +\S)|(?=(?:\S*\/)?(?:python[\d.]*|torchrun|deepspeed|accelerate|srun|mpirun|mpiexec|Rscript) \S+ .*--?[a-z]))(.+)/i;
const FLAG = /(?<=^| )(--?[A-Za-z][\w.-]*|[\w.+-]+(?==))(?:(?:=| +(?!-[-A-Za-z]|[\w.+-]+=))("[^"]*"|'[^']*'|\S+))?/g;
/** A launcher is given these afresh for each run. */
const RENDEZVOUS = /(?:[-_]port|addr|endpoint|[-_]ip|(?:rdzv|job|run)[-_]?id|(?:node|machine)[-_]rank)$/i;
const PAIR =
  /(?<=^|[\s,({[;])['"]?([A-Za-z_][\w.-]{0,60})['"]?(?: ?= ?|: )("[^"]*"|'[^']*'|\[[^\][]{0,300}\]|\([^()]{0,100}\)|[^\s,;{}()[\]]+(?![^\s,;})\]]))/g;
/** `batch size: 32`, `lr ........ 3e-4`, `cutoff = 60 Ry`. */
const LABELLED =
  /^[^\w[]{0,80}(?:export )?(?:\[[^\]]{1,30}\] )?['"]?([A-Za-z_][\w ()/.|-]{0,60}?)['"]?(?: *[:=] +| *= *| \.{3,} *| {4,})(\S.{0,300}?),?$/;
const TABLE_ROW = /^\| *([A-Za-z_][\w .-]{0,60}?) *\|(?:[^|]*\|)? *([^|]*?) *\|$/;
const TAG = /<\/?[a-z]{1,6}>/g;
/** A line with this many pairs prints a whole configuration. */
const PAIRS_IN_A_DUMP = 6;

/** Names of what is measured, or is drawn afresh for each run. */
const NO_SETTING = new RegExp(
  [
    '(?:^| )(?:p?pid|uuid|id|jobid|port|addr|address|host|hostname|nodelist|tmpdir|session|process|run name|seq num)$',
    '(?:^| )(?:rank|(?:local|node|global)rank|nodeid|procid|localid)$(?<!lora rank)',
    '(?:^| )(?:date|time|timestamp|elapsed|took|duration|runtime|walltime|eta|created|started|finished|ended)$(?<!(?:max|end|stop) time)',
    '(?:^| )(?:loss|acc|accuracy|score|used|free|usage|speed|throughput|exit|status|error|warning|exception)$',
    '^(?:average|avg|mean|best|final|delta|elapsed|peak|succeeded|failed|cached|ssh|xdg) |seconds',
    '^(?:min|max|sum|total|as|at|by|in|is|on|to)$',
  ].join('|'),
);
const ROW_OF_FIGURES = /\d {2,}-?\d[\d.]* {2,}-?\d/;
const PROSE = /^(?:[A-Za-z']+,? ){3}|^(?:cannot|could not|failed|unable)\b/i;
const MEASURED = /(?<![\w.])\d+\.\d*[1-9]\d{2,}[1-9]/;

/** One option to a line, as some programs echo theirs. */
const OPTION_LINE = /^\s*(--[A-Za-z][\w.-]*)(?:[ =]+([^\sA-Z<[-]\S*|[A-Z]\S*[^\sA-Z]\S*))?$/;

export function isNoSetting(name: string): boolean {
  return NO_SETTING.test(
    name
      .replace(/(?<=[a-z])(?=[A-Z])|[\W_]+/g, ' ')
      .trim()
      .toLowerCase(),
  );
}

/** What a log's lines say of how its run was set up. */
export function settingsIn(lines: readonly Citation[]): Stated[] {
  const software = new SoftwareReader();
  return lines.flatMap((from) => {
    const { text } = from;
    const named = software.read(text);
    const others = argumentsIn(COMMAND.exec(text)?.[1]) ?? optionIn(text) ?? pairsIn(text);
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
  return [
    { kind: 'argument', name: list, value: command.replace(FLAG, '').replace(/ +/g, ' ').trim() },
    ...flags.filter(({ name }) => !RENDEZVOUS.test(name)),
  ];
}

function optionIn(text: string): Setting[] | undefined {
  const [, name, value = 'given'] = OPTION_LINE.exec(text) ?? [];
  return name === undefined ? undefined : [{ kind: 'argument', name, value, list: 'options' }];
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
    .filter(
      ({ name, value }) => !isNoSetting(name) && ![MEASURED, PROSE, ROW_OF_FIGURES].some((form) => form.test(value)),
    );
}
