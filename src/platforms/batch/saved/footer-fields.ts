// The fields of a site's footer. Every site words them in its own way, so a key is known by the words in it.
import type { NumberedLine } from '../../../model/event.js';
import { parseBytes } from '../../../model/format.js';

/** The first that fits a key decides. `other` is part of a footer, and of no use here. */
const KEYS = {
  id: /^(?:slurm |pbs )?job ?(?:id|number)$/,
  name: /^(?:job ?)?name$/,
  user: /^(?:job )?(?:user(?: ?name| id| group)?|owner)$/,
  account: /^(?:account|project|acct)\b/,
  queue: /^(?:queue(?: name)?|partition)$/,
  host: /^(?:(?:exec(?:ution)?|mom) host|node ?list)$/,
  state: /^(?:job ?|final |exit )?(?:state|status(?<!exit status))$/,
  exit: /^(?:job ?)?exit ?(?:code|status)$/,
  memoryShare: /^mem(?:ory)? efficiency$/,
  other:
    /^(?:array job id|cluster|system|qos|group|session(?: id)?|cores|nodes|gpus|(?:job )?(?:submit|start|end|queued|completion)(?:ted|ed)?(?: time| args)?|waited|work ?dir|pbs o \w+|command|service units)$|\b(?:cpu ?t(?:ime)?|cpu (?:used|utili[sz]\w+|efficiency)|jobfs|disk|energy|per node)\b/,
  virtualLimit: /^(?=.*\bvmem\b).*(?:req|limit|list|^resources vmem)/,
  virtualUsed: /^(?=.*\bvmem\b).*(?:used|usage)/,
  memoryLimit: /^(?=.*(?:\b|req)mem(?:ory)?\b).*(?:req|reserved|limit|alloc|list|^resources mem)/,
  memoryUsed: /^(?=.*\bmem(?:ory)?\b).*(?:used|usage|utili[sz]ed|max|peak)|^max ?rss$/,
  timeLimit: /^(?=.*(?:wall|time)).*(?:req|reserved|limit|list|^resources wall)/,
  timeUsed:
    /^(?=.*wall).*(?:used|usage|actual)|^(?:job |total )?(?:wall ?(?:clock)? ?(?:time)?|elapsed(?: time)?|run ?time)$/,
  cpus: /^(?=.*\b(?:n?cpus?|cores)\b).*(?:req|alloc|list|^resources cpu)|^(?:ncpus|alloccpus)$/,
  resources: /^(?:(?:req\w*|used|allocated) )?(?:resources?|rsrc)\b|^limits$|^ncpus used$/,
};

export type Key = keyof typeof KEYS;

export interface Field {
  key: Key;
  value: string;
  line: NumberedLine;
}

const KEY_ENTRIES = Object.entries(KEYS) as [Key, RegExp][];
const PAIR =
  /(?:^|\s{2}|, )([A-Za-z][\w./()-]*(?: [\w./()-]+){0,4}) *[:=] *(\S.*?)(?=\s{2,}[A-Za-z][\w ]*[:=]|, [A-Z][\w ]*:|[\s|]*$)/g;
/** A message may begin like a field. */
const COMPLAINT = /^[^:=]*(?:error|exceed|fail|cannot|unable|kill|warn|denied|\bnot?\b)/i;
const GUTTER = /^[\s+|*]*/;
const RULER = /^\s*-{2,}(?: -{2,})+$/;

function fieldOf(label: string, value: string, line: NumberedLine): Field[] {
  const words = label
    .toLowerCase()
    .replace(/[^a-z]+/g, ' ')
    .trim();
  const key = KEY_ENTRIES.find(([, pattern]) => pattern.test(words))?.[0];
  return key ? [{ key, value, line }] : [];
}

/** `Key: value`, several to a line, and lists such as `Resources Used: mem=1gb,walltime=00:05:00`. */
export function fieldsIn(line: NumberedLine): Field[] {
  if (line.text.length > 500 || COMPLAINT.test(line.text)) return [];
  return [...line.text.replace(GUTTER, '').matchAll(PAIR)].flatMap(([, label = '', value = '']) => {
    const items = [...value.matchAll(/(?:^|,)(\w+)=([^,\s]+)/g)];
    const own = fieldOf(label, value, line);
    return own[0]?.key === 'resources'
      ? [...own, ...items.flatMap(([, name, amount = '']) => fieldOf(`${label} ${name}`, amount, line))]
      : own;
  });
}

/** The table that `sacct` prints, if its ruler is the line at `at`. A step's row adds only its memory, or its lack of it. */
export function tableAt(lines: readonly NumberedLine[], at: number): Field[] {
  const [header, ruler] = [lines[at - 1], lines[at]];
  if (!header || !ruler || !RULER.test(ruler.text) || !/^\s*JobID\b/.test(header.text)) return [];
  const columns = [...ruler.text.matchAll(/-+/g)];
  const cellsOf = ({ text }: NumberedLine): string[] =>
    columns.map(({ index, 0: dashes }) => text.slice(index, index + dashes.length).trim());
  const labels = cellsOf(header);
  const fields: Field[] = [{ key: 'other', value: '', line: header }];
  for (let row = at + 1; /^\s*\d[\d_+]*[.\s]/.test(lines[row]?.text ?? ''); row++) {
    const line = lines[row] as NumberedLine;
    const cells = cellsOf(line).flatMap((cell, index) => (cell ? fieldOf(labels[index] ?? '', cell, line) : []));
    const isTelling = ({ key, value }: Field): boolean =>
      (row === at + 1 && !value.endsWith('+')) || (key === 'state' && (row === at + 1 || value.startsWith('OUT_OF_')));
    fields.push({ key: 'other', value: '', line }, ...cells.filter(isTelling));
  }
  return fields;
}

/** The size that a value starts with. One per core or per node is not the job's. */
export function sizeIn(value = ''): number | undefined {
  const size = /^[\d.]+ ?[KMGT]i?B?(?![\w/]| ?per\b)/i.exec(value)?.[0];
  return (size && parseBytes(size)) || undefined;
}
