import type { IdentityKind } from '../model/evidence.js';
import { expandHostlist } from '../model/hostlist.js';
import { anyPlatforms, NAMINGS } from '../platforms/traits.js';
import { FORMS, type FormKind } from './forms.js';
import { LABELLED, readLabelled } from './labels.js';
import {
  COLUMN_KINDS,
  DATA_EXTENSION,
  DATA_FILE,
  PATH,
  PUBLIC_HOST,
  PUBLIC_OWNER,
  RELATIVE_PATH,
  WEB_ADDRESS,
  WINDOWS_PATH,
} from './name-patterns.js';
import type { NameKind, Names } from './names.js';
import type { OrdinaryWords } from './ordinary-words.js';
import { type LineReader, reader, ShapeCache } from './shapes.js';
import { readOwnerTables, rewriteTables } from './tables.js';

const NO_NAME =
  /^(?:none|null|true|false|unknown|n\/a|localhost|masked|\d{1,6}|\d+\.\d+|[\d.]+e[+-]?\d+|\d+[a-z]{1,3})$/i;
/** Even below a system's folder, these hold people's files. */
const PEOPLES_FOLDER =
  /\/(?:users?|home(?!\/conda)|people|groups?|labs?|projects?|scratch|work|mail|execute|shm(?!\/(?:nccl|torch|psm|sem|vader|ucx|cuda|mpich))|tmp)\//;
const SYSTEM_PATH =
  /^\/(?:usr|lib\d*|s?bin|etc|dev|proc|sys|opt|var|run|apps?|sw|software|cm|cvmfs|spack|nix|home\/conda|api|v\d)\//;
/** Below one of these, a path is a library's own. */
const LIBRARY_FOLDER = /^(?:(?:site|dist)-packages|node_modules|lib(?:64)?|bin|include|pkgs)$/;
const CODE_FILE = new RegExp(
  String.raw`\.(?:py[cx]?|sh|bash|r|jl|pl|pm|rb|lua|m|mod|inc|c|cc|cpp|cxx|cuh?|h|hpp|f|f90|java|jar|scala|go|rs|js|so(?:\.\d+)*)$|${anyPlatforms('scriptName')}`,
  'i',
);
const LOG_FILE = /\.(?:log|out|err)$/;
/** Too long to be a count or a version, so it may be a name. */
const LONG_NUMBER = /\d{10}|\d(?:[._-]\d{1,9}){4}/;
const MOST_SEEN = 2000;

/** Finds names in records and text, and decides how far each reaches. */
export class Learner {
  /** Logs repeat themselves, so most matches were dealt with before. */
  private readonly seen = new Set<string>();
  private readonly lines = new ShapeCache(this.readers(false));
  private generalLines?: ShapeCache;

  constructor(
    private readonly names: Names,
    private readonly ordinary: OrdinaryWords,
  ) {}

  learn(kind: IdentityKind | FormKind, text: string): void {
    const value = text.trim().replace(/[.+-]+$/, '');
    if (NO_NAME.test(value) && !(kind === 'sample' && /^\d{4,}$/.test(value))) return;
    if (kind === 'path') this.learnPath(value, true);
    else if (kind === 'host') for (const host of expandHostlist(value)) this.learnHost(host);
    else if (kind === 'email' || (kind === 'user' && value.includes('@'))) this.learnEmail(value);
    else if (kind === 'person') this.learnPerson(value);
    else if (kind === 'repository') this.learnRepository(value);
    else if (kind === 'user') this.learnUser(value);
    else if (kind === 'address' && /^(?:127|0\d*)\./.test(value)) return;
    else if (kind === 'job') this.add(kind, value.replace(CODE_FILE, ''));
    else if (kind === 'partition') for (const each of value.split(',')) this.add(kind, each);
    else this.add(kind, value);
    if (kind === 'bucket') for (const each of NAMINGS) this.add('workspace', each.workspaceOf(value) ?? '');
  }

  study(text: string): void {
    for (const name of NAMINGS.flatMap((each) => each.ordinaryIn(text))) this.ordinary.add(name);
    rewriteTables(
      text,
      (cell, column, id) => this.studyCell(cell, column, id),
      (rest) => rest,
    );
    readOwnerTables(text, (cell, column, id) => this.studyCell(cell, column, id));
    if (this.names.isOverflowing) this.generalLines ??= new ShapeCache(this.readers(true));
    (this.generalLines ?? this.lines).read(text);
    // Its keys are slices, which would keep the text alive.
    this.seen.clear();
  }

  /** `isGeneral`: a name in a path stands for its like, so a line with other digits has nothing to add. */
  private readers(isGeneral: boolean): LineReader[] {
    const forms = FORMS.map(([kind, cue, ...patterns]) =>
      reader(cue, patterns, ([, ...values]) => {
        for (const value of values) if (value && this.isNew(`${kind} ${value}`)) this.learn(kind, value);
        return values.join('');
      }),
    );
    const labelled = reader(/[=:<"'-]|\.\.\.|\S {2}/, [LABELLED], (match) => {
      const [kind, values = []] = readLabelled(match) ?? [];
      for (const value of values) if (kind && this.isNew(`${kind} ${value}`)) this.learn(kind, value);
      return values.join('');
    });
    const learntFrom = (text: string): string => (isGeneral && !LONG_NUMBER.test(text) ? '' : text);
    const path = (text: string): string => {
      if (this.isNew(text)) this.learnPath(text, false);
      return learntFrom(text);
    };
    return [
      ...forms,
      labelled,
      reader(/\/.{1,255}\//, [PATH], ([text]) => (isSystemPath(text) ? '' : path(text))),
      reader(/\\/, [WINDOWS_PATH], ([text]) => path(text.replace(/\\+/g, '/'))),
      reader(/\/[\w.+-]{1,200}\.[a-z]/, [RELATIVE_PATH], ([text]) =>
        CODE_FILE.test(text) || LOG_FILE.test(text) ? '' : path(text),
      ),
      reader(/:\/\//, [WEB_ADDRESS], ([, host = '', text = '']) => (PUBLIC_HOST.test(host) ? '' : path(text))),
      reader(DATA_EXTENSION, [DATA_FILE], ([file, stem = '']) => {
        if (this.isNew(file)) this.learnFile(stem);
        return learntFrom(stem);
      }),
    ];
  }

  private studyCell(cell: string, column: string, id: string): string {
    const kind = COLUMN_KINDS[column];
    // A step is named after its program, and a pending job has a reason in place of its nodes.
    const isName = kind && cell && !(kind === 'job' && id.includes('.')) && !/^\(|^None /.test(cell);
    if (!isName || !this.isNew(`${kind} ${cell}`)) return cell;
    const start = cell.replace(/\+$/, '');
    const whole = start.length >= 7 && !this.names.get(start) ? this.names.complete(start, kind) : undefined;
    if (whole) this.add(kind, start, whole);
    else this.learn(kind, start);
    return cell;
  }

  private isNew(key: string): boolean {
    if (this.seen.has(key)) return false;
    if (this.seen.size >= MOST_SEEN) this.seen.clear();
    this.seen.add(key);
    return true;
  }

  private add(kind: NameKind, value: string, sameAs?: string): void {
    const isDistinct =
      kind === 'address' || /^\d{7,}$/.test(value) || (!this.ordinary.has(value) && /.{3}|\d/.test(value));
    this.names.add(value, { kind, reach: isDistinct ? 'anywhere' : /^[\d_]+$/.test(value) ? 'path' : 'field', sameAs });
  }

  private learnHost(host: string): void {
    if (PUBLIC_HOST.test(host) || NO_NAME.test(host) || CODE_FILE.test(host) || /^(?:127|0)\./.test(host)) return;
    const [short = '', ...domain] = host.split('.');
    const isMachine = domain.length > 0 && (/^[a-z].*\d/i.test(short) || this.names.get(short)?.kind === 'host');
    if (isMachine) this.add('host', short);
    this.add(/^[\d.]+$/.test(host) ? 'address' : 'host', host, isMachine ? short : undefined);
  }

  private learnEmail(address: string): void {
    const [person = ''] = address.split('@');
    if (person === 'git' || CODE_FILE.test(address)) return;
    this.add('email', address);
    if (!this.ordinary.hasAll(person)) this.learnUser(person);
  }

  /** `ada.okafor` is also written `Okafor` and `OKAFOR`. */
  private learnUser(login: string): void {
    this.add('user', login);
    for (const part of new Set([login, ...login.split('.')])) {
      if (part.length < 4 || this.ordinary.hasAll(part) || !/^\p{L}/u.test(part)) continue;
      const lower = part.toLowerCase();
      for (const spelling of [lower, lower.toUpperCase(), lower.charAt(0).toUpperCase() + lower.slice(1)])
        if (spelling !== login) this.add('user', spelling, login);
    }
  }

  private learnPerson(name: string): void {
    const parts = name.split(/[ ,]+/).filter((part) => !this.ordinary.hasAll(part));
    if (parts.length === 0) return;
    this.add('user', name);
    for (const part of parts) if (part.length > 3 && part !== name) this.add('user', part, name);
  }

  private learnRepository(repository: string): void {
    const [owner = '', name = ''] = repository.replace(/\.git$/, '').split('/');
    if (PUBLIC_OWNER.test(owner) || this.ordinary.has(owner)) return;
    this.add('project', owner);
    if (!this.ordinary.hasAll(name)) this.add('project', name);
  }

  private learnPath(path: string, isPrivate: boolean): void {
    if (!isPrivate && isSystemPath(path)) return;
    const parts = path.replace(/^\w+:|^\/var\/lib|\.+$/g, '').split('/');
    const isCode = CODE_FILE.test(path);
    let hasOwner = false;
    for (const [at, part] of parts.entries()) {
      if (LIBRARY_FOLDER.test(part)) return;
      if (part === '' || this.ordinary.has(part) || NAMINGS.some((each) => each.isOwnFolder(parts, at))) continue;
      if (at === parts.length - 1 && part.includes('.', 1)) {
        const stem = part.replace(/(?:\.\w{1,12})?\.(?:gz|zst|xz)$|\.\w{1,12}$/, '');
        // A log's name may end in the job's id or a rank.
        if (LOG_FILE.test(part)) this.learnFile(isPrivate ? stem.replace(/(?:[-_.]\d+)+$/, '') : '');
        else if (!isCode) this.learnFile(stem);
      } else if (!(isCode && hasOwner && this.ordinary.hasAll(part))) {
        // The first unusual folder is named after a user or a project. Those of a program's modules tell its stage.
        this.learnPart('dir', part, !hasOwner || (isPrivate && at === parts.length - 1));
        hasOwner = true;
      }
    }
  }

  /** `NA12878_R1.sorted` names the sample NA12878. */
  private learnFile(stem: string): void {
    for (const part of stem.split('.')) {
      if (!this.ordinary.hasAll(part))
        this.learnPart('data', part.replace(/(?:_S\d+)?(?:_L\d{3})?_(?:R[12](?:_001)?|[12])$/, ''));
    }
  }

  private learnPart(kind: 'dir' | 'data', part: string, isOwner = false): void {
    if (!/.{3}|^[A-Z]\d/.test(part) || part.includes('%') || this.ordinary.has(part)) return;
    const isWords = part.length < 3 || (!isOwner && /^\.?\p{L}+$/u.test(part)) || this.ordinary.hasAll(part);
    this.names.add(part, { kind, reach: isWords ? 'path' : 'anywhere' });
  }
}

function isSystemPath(path: string): boolean {
  return SYSTEM_PATH.test(path) && !PEOPLES_FOLDER.test(path);
}
