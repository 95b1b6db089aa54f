import { remembered } from '../model/collections.js';
import type { Rule } from '../model/rule.js';
import { anyPlatforms } from '../platforms/traits.js';
import * as stageTables from '../rules/stages.js';

/** Everyday words of logs, records, reports and directory trees, beyond those that the rules use. */
const EVERYDAY_WORDS = `
  a after all an and any are as at be before by can check did do does down each end every first fix for from get give
  has have here if in into is it its job jobs last look more most new next no none not now null of off on once one
  only or other out over run runs same see set so than that the then this time to too true false unknown up use was
  when which will with work
  account admin batch bash cluster command compute cpu debug default dev extern general gpu group high host interactive
  large localhost login long low main master mem memory name node normal partition priority project rank root
  script serial sh shared short small standard state status step task test tests user worker wrap
  attempt call calls caused checkpoint checkpoints completed done epoch error eval exception exit failed failures file
  info iter line loss message pending rc running saved self shard stderr stdin stdout success traceback train warning
  anaconda anaconda3 app apps bin build cache code conda conf config configs content
  data dataset datasets disks env envs etc examples execution files fs global gpfs home
  huggingface hub include input inputs intermediates lib lib64 libs local log logs lustre miniconda miniconda3
  miniforge3 mnt model models modules nfs opt output outputs projects ref reference results sample samples scratch
  scripts share software spool src storage submissions temp tmp tools users utils venv workspace
  assets constants cursor docs execute exports mail media merged programs singularity snap softwares wiki
  csrc modulefiles proj refs srv third_party
  netrc github gitlab com org net java javax scala python python3 numpy np pd torch x86_64 aarch64 b37 hg19 hg38 grch37 grch38 mm10 mm39
  homo_sapiens_assembly19 homo_sapiens_assembly38`;

/** Numbered things whose number says nothing of their owner. */
const COUNTED = new RegExp(
  String.raw`^(?:attempt|shard|checkpoint|ckpt|(?:global_)?step|epoch|iter|rank|processor|python|cuda|job|${anyPlatforms('scheduler')}|chr|v(?!\d{3}$))?[-_]?\d{1,9}(?:[._-]\d{1,9}){0,3}$`,
);
const PLATFORMS_OWN = new RegExp(`^${anyPlatforms('ordinaryName')}$`);

/**
 * Words that identify nobody, and that messages need. Every word that a rule looks for is one,
 * so replacing the others cannot change what a line means.
 */
export class OrdinaryWords {
  private readonly words: Set<string>;

  constructor(rules: readonly Rule[]) {
    this.words = new Set(remembered(VOCABULARIES, rules, () => vocabularyOf(rules)));
  }

  add(word: string): void {
    this.words.add(word.toLowerCase());
  }

  has(name: string): boolean {
    const lowerCase = name.toLowerCase();
    const isPadded = name[0] === '.' || name[0] === '_' || name.endsWith('_');
    const word = isPadded ? lowerCase.replace(/^[._]+|_+$/g, '') : lowerCase;
    return this.words.has(word) || COUNTED.test(word) || PLATFORMS_OWN.test(word);
  }

  /** Whether each word of a name such as `reward_models` is ordinary. */
  hasAll(name: string): boolean {
    return name.split(/[-_.]/).every((word) => word === '' || this.has(word));
  }
}

/** Gathering them costs as much as a diagnosis, so a process that redacts many jobs does it once. */
const VOCABULARIES = new WeakMap<readonly Rule[], ReadonlySet<string>>();

function vocabularyOf(rules: readonly Rule[]): ReadonlySet<string> {
  const words = new Set(EVERYDAY_WORDS.trim().split(/\s+/));
  addFrom([rules.map(({ cues, pattern, summary }) => [cues, pattern, summary]), Object.values(stageTables)], words);
  return words;
}

function addFrom(source: unknown, words: Set<string>): void {
  if (source instanceof RegExp) addFrom(source.source.replace(/\\[a-z]|\(\?<\w+>/gi, ' '), words);
  else if (typeof source === 'object' && source !== null)
    for (const each of Object.values(source)) addFrom(each, words);
  else if (typeof source === 'string') {
    for (const token of source.toLowerCase().match(/[a-z][\w-]*[a-z\d]/g) ?? []) {
      for (const word of [token, ...token.split(/[-_]/)]) words.add(word);
    }
  }
}
