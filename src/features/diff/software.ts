// The software and the hardware that a log says it ran with.
import path from 'node:path';
import type { Setting } from '../../model/comparison.js';

const NUMBER = String.raw`v?\.?(\d+(?:\.\d+)+[\w.+-]{0,30})(?<![.-])`;
const VERSIONS = [
  new RegExp(
    String.raw`\b([a-z][\w+-]{0,30}?)(?:\.__|[ _-])version(?:__| string| number| is)?['"]?[ :=]+['"]?${NUMBER}`,
    'gi',
  ),
  new RegExp(String.raw`\b([a-z][\w.-]{0,40})==${NUMBER}`, 'gi'),
  new RegExp(String.raw`(?<![\w/.-])([a-z][\w+-]{1,30}),? (?=v\.?\d)${NUMBER}`, 'gi'),
  new RegExp(String.raw`(?<![\w/.-])([a-z][\w+-]{1,30}):? +(?=\d+\.\d+\.\d+(?!\.\d+\.|\.\d+\b|\d{3}))${NUMBER}`, 'gi'),
  /\/(python)(\d\.\d+)\/(?:site|dist)-packages/g,
];
/** Words that stand before a version without naming what has it. */
const NO_NAME = /^(?:version|with|the|using|of|to|from|in|on|at|is|and|than|since|current|latest|new|date|release)$/i;
const BARE_VERSION = new RegExp(String.raw`^\W*(?:([a-z][\w ]{0,30}?)\W+)?version\W+${NUMBER}`, 'i');
const INSTALLED = /(?<= )([\w.-]{1,80})-(\d[\w.+]{0,40})(?= |$)/g;

const MODULE_LIST = /^Currently Loaded Module(?:file)?s/;
const LISTED_MODULE = /(?:^|\s)\d+\) +(?:\S+ +=> +)?([\w.+/-]+)/g;
const LOADING =
  /^\s*(?:\++ )?(?:Loading(?: requirement:| module:?)?|Loaded (?:module|dependency \[\S+\]):|(?:module|ml) (?:load|add)) +([\w.+/-][\w.+/ -]*)$/;
const MODULE = /^(\w.*?)\/(?=v?\d)/;

const SINGLES: [Setting['kind'], name: string, pattern: RegExp][] = [
  ['image', 'image', /((?:docker|oras|library):\/\/[\w./:@-]+|(?<![\w./:-])[\w./:-]{1,300}\.(?:sif|simg|sqsh)\b)/],
  [
    'commit',
    'commit',
    /\b(?:commit|revision|HEAD is now at|git[ _]?(?:sha|hash))(?:[ _](?:hash|id|number))?\W{1,40}(?:git:)?([\da-f]{7,40})\b/i,
  ],
  [
    'hardware',
    'GPU',
    /\b((?:NVIDIA|Tesla|AMD Instinct) (?:GeForce |Quadro )?(?:[RG]TX ?)?(?:[A-Z]{1,2}\d|\d{4})[\w-]*(?: Ti\b)?)/,
  ],
  [
    'node',
    'host',
    /(?:\b(?:running|started|executed) on(?: (?:host|node)(?:\(s\))?)?|^\W*(?:host(?: ?name)?|node(?: ?list|s)?))[ :=<]+(?:\d+\*)?([a-z][a-z-]*\[?\d[\w.,[\]-]*)/i,
  ],
];

/** Reads one log's lines in order. */
export class SoftwareReader {
  private list: 'loaded' | 'reloaded' | undefined;

  read(text: string): Setting[] {
    const modules = this.modulesIn(text);
    if (modules.length > 0) return modules;
    const singles = SINGLES.flatMap(([kind, name, pattern]) => {
      const value = pattern.exec(text)?.[1];
      const isRevision = kind === 'commit' && /\brevision\b/i.test(text);
      return value === undefined ? [] : { kind, name: isRevision ? 'revision' : name, value };
    });
    return [...singles, ...(/\d\.\d/.test(text) ? versionsIn(text) : [])];
  }

  private modulesIn(text: string): Setting[] {
    const listed = this.list ? [...text.matchAll(LISTED_MODULE)].map(([, name = '']) => name) : [];
    if (listed.length > 0) return listed.map((name) => moduleOf(name, this.list === 'loaded' ? 'modules' : undefined));
    this.list = MODULE_LIST.test(text) ? 'loaded' : text.includes('with a version change') ? 'reloaded' : undefined;
    const named = LOADING.exec(text)?.[1]?.trim().split(/ +/) ?? [];
    // A program loads files too.
    const isModule = (name: string): boolean => MODULE.test(name) && !/\.[a-z]{2,}$/.test(name);
    return named.every((name) => name.includes('/')) ? named.filter(isModule).map((name) => moduleOf(name)) : [];
  }
}

function moduleOf(value: string, list?: string): Setting {
  return {
    kind: 'module',
    name: `module ${MODULE.exec(value)?.[1] ?? path.posix.dirname(value).replace(/^\.$/, value)}`,
    value,
    list,
  };
}

function versionsIn(text: string): Setting[] {
  const patterns = text.startsWith('Successfully installed ') ? [INSTALLED] : VERSIONS;
  const named = patterns
    .flatMap((pattern) => [...text.matchAll(pattern)])
    .filter(([, name = '']) => !NO_NAME.test(name));
  const found = named.length > 0 ? named : [BARE_VERSION.exec(text) ?? []];
  return found.flatMap(([, name, value]) =>
    value === undefined ? [] : { kind: 'version', name: name ? `${name} version` : 'version', value },
  );
}
