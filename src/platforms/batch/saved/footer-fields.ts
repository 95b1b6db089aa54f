// The fields of a site's footer. Every site words them in its own way, so a key is known by the words in it.
import type { NumberedLine } from '../../../model/event.js';
import { parseBytes } from '../../../model/format.js';

/** The first that fits a key decides. `other` is part of a footer, and of no use here. */
const KEYS = {
  id: /^job ?(?:id|number)$/,
  name: /^(?:job ?)?name$/,
  user: /^(?:job )?(?:user(?: ?name| id| group)?|owner)$/,
  account: /^(?:account|project|acct)\b/,
  queue: /^(?:queue(?: name)?|partition)$/,
  host: /^(?:(?:exec(?:ution)?|mom) host|node ?list)$/,
  state: /^(?:job ?|final |exit )?(?:state|status(?<!exit status))$/,
  exit: /^(?:job ?)?exit ?(?:code|status)$/,
  memoryShare: /^mem(?:ory)? efficiency$/,
  other:
    /^(?:array job id|cluster|system|qos|group|session(?: id)?|cores|nodes|gpus|(?:job )?(?:submit|start|end|queued|completion)(?:ted|ed)?(?: time| args)?|waited|work ?dir|command|service units)$|\b(?:cpu ?t(?:ime)?|cpu (?:used|utili[sz]\w+|efficiency)|jobfs|disk|energy|per node)\b/,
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

/** The further wordings of one scheduler's sites. */
type OwnKeys = Partial<Record<Key, RegExp>>;

export interface Field {
  key: Key;
  value: string;
  line: NumberedLine;
}

const KEY_NAMES = Object.keys(KEYS) as Key[];
const PAIR =
  /(?:^|\s{2}|, )([A-Za-z][\w./()-]*(?: [\w./()-]+){0,4}) *[:=] *(\S.*?)(?=\s{2,}[A-Za-z][\w ]*[:=]|, [A-Z][\w ]*:|[\s|]*$)/g;
/** A message may begin like a field. */
const COMPLAINT = /^[^:=]*(?:error|exceed|fail|cannot|unable|kill|warn|denied|\bnot?\b)/i;
const GUTTER = /^[\s+|*]*/;

/** The field under a label, if that is known. */
export function fieldOf(label: string, value: string, line: NumberedLine, ownKeys: OwnKeys = {}): Field[] {
  const words = label
    .toLowerCase()
    .replace(/[^a-z]+/g, ' ')
    .trim();
  const key = KEY_NAMES.find((name) => KEYS[name].test(words) || ownKeys[name]?.test(words));
  return key ? [{ key, value, line }] : [];
}

/** `Key: value`, several to a line, and lists such as `Resources Used: mem=1gb,walltime=00:05:00`. */
export function fieldsIn(line: NumberedLine, ownKeys: OwnKeys): Field[] {
  if (line.text.length > 500 || COMPLAINT.test(line.text)) return [];
  return [...line.text.replace(GUTTER, '').matchAll(PAIR)].flatMap(([, label = '', value = '']) => {
    const items = [...value.matchAll(/(?:^|,)(\w+)=([^,\s]+)/g)];
    const own = fieldOf(label, value, line, ownKeys);
    return own[0]?.key === 'resources'
      ? [...own, ...items.flatMap(([, name, amount = '']) => fieldOf(`${label} ${name}`, amount, line))]
      : own;
  });
}

/** The size that a value starts with. One per core or per node is not the job's. */
export function sizeIn(value = ''): number | undefined {
  const size = /^[\d.]+ ?[KMGT]i?B?(?![\w/]| ?per\b)/i.exec(value)?.[0];
  return (size && parseBytes(size)) || undefined;
}
