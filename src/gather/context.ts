import { analyse } from '../diagnosis/analyse.js';
import type { Analysis } from '../diagnosis/analysis.js';
import { ArchiveMachine } from '../io/archives/archive-machine.js';
import { type Inventory, takeInventory } from '../io/files/inventory.js';
import { localMachine } from '../io/local-machine.js';
import type { Machine } from '../io/machine.js';
import type { Query, QueryResult } from '../io/programs/query.js';
import { openText } from '../io/text.js';
import { type DigestOptions, digestLog } from '../logs/digest.js';
import { FirstfaultError } from '../model/errors.js';
import type { LogDigest } from '../model/event.js';
import type { Artifact, ByteSource, Identity, IdentityKind } from '../model/evidence.js';
import { shellQuote } from '../model/format.js';
import type { SiteConfig } from '../model/site.js';
import type { Unit } from '../model/unit.js';
import type { Redactor } from '../privacy/redactor.js';
import { SecretMasker } from '../privacy/secrets.js';
import { BUILT_IN_RULES } from '../rules/index.js';
import { Rulebook } from '../rules/rulebook.js';
import { Listings } from './listings.js';
import type { DiagnoseOptions, Progress } from './options.js';
import { digestScouted } from './scan-ahead/scouting.js';
import { loadSite } from './site.js';

let builtInRulebook: Rulebook | undefined;

type Reading = Pick<DigestOptions, 'sampling' | 'cueMap'>;

/** What one diagnosis works with, and the record of what it read. */
export class Context {
  readonly machine: ArchiveMachine;
  /** What `collect` saves. */
  readonly artifacts: Artifact[] = [];
  /** What `--redact` replaces. */
  readonly identities: Identity[] = [];
  /** Every command run and request made. */
  readonly commands: string[] = [];
  /** Each log that was read, by the name that citations use. */
  readonly logSources = new Map<string, ByteSource>();
  /** How much of a pipe is kept for a second reading. */
  keptPipeBytes = 8 << 20;
  /** Reads no log in `full`, for one job among thousands. */
  isBrief = false;
  /** Most of each log has been read before, so nothing is gained by reading ahead. */
  readonly isRereading: boolean = false;
  /** Remembers the secrets that it has masked. */
  readonly masker = new SecretMasker();
  /** Set it to keep one name's placeholder the same over several results. */
  redactor?: Redactor;
  /** When replaying an evidence folder, the time of its collection: the `now` of a job that was still running. */
  collectedAt?: Date;
  /** When replaying an evidence folder, the folders that no lead may leave. */
  walls?: readonly string[];
  /** The logs of the good run that the user gave. */
  baseline?: LogDigest[];
  /** Set it to share the listings of folders among many jobs. */
  listings = new Listings();

  constructor(
    readonly options: DiagnoseOptions,
    machine: Machine,
    readonly site: SiteConfig,
    readonly rulebook: Rulebook,
  ) {
    this.machine = new ArchiveMachine(machine);
  }

  /** Expands files, folders and globs within the roots, and tells each file's kind. */
  inventory(paths: readonly string[]): Promise<Inventory> {
    const { machine, keptPipeBytes, options } = this;
    return takeInventory(paths, { machine, keptPipeBytes, roots: options.roots, signal: options.signal });
  }

  /** Reads one log, and records it as evidence. `keepAs` is its path in an evidence folder. */
  async digest(source: ByteSource, reading: Reading & { keepAs?: string } = {}): Promise<LogDigest> {
    const digest = await this.read(source, reading);
    this.keepLog(source, reading.keepAs);
    return digest;
  }

  /** Records a log as evidence that may be cited. */
  keepLog(source: ByteSource, path = source.name): void {
    this.logSources.set(source.name, source);
    this.keep({ path, source });
  }

  /** Reads one log to its end. It rejects if the log cannot be opened; a later failure is the digest's `damage`. */
  async read(source: ByteSource, { sampling = 'full', cueMap }: Reading = {}): Promise<LogDigest> {
    const message = `Reading ${source.name}`;
    const digest = await this.scan(source, {
      rulebook: this.rulebook,
      sampling: this.isBrief && sampling === 'full' ? 'brief' : sampling,
      cueMap,
      signal: this.options.signal,
      onBytes: (done) => this.progress({ message, done, total: source.size }),
    });
    return source.isRejoined ? { ...digest, isRejoined: true } : digest;
  }

  protected async scan(source: ByteSource, options: DigestOptions): Promise<LogDigest> {
    const reader = await openText(source.own ?? source);
    // Among thousands of jobs, each core already has one.
    return this.isBrief ? digestLog(source.name, reader, options) : digestScouted(source, reader, options);
  }

  /** Puts one unit to the engine. */
  analyse(unit: Unit): Analysis {
    return analyse(unit, this.rulebook);
  }

  run(query: Query): Promise<QueryResult> {
    this.commands.push([query.program, ...query.args].map(shellQuote).join(' '));
    return this.machine.run(query);
  }

  keep(artifact: Artifact): void {
    this.artifacts.push(artifact);
  }

  identify(kind: IdentityKind, value: string | undefined): void {
    if (value) this.identities.push({ kind, value });
  }

  progress(progress: Progress): void {
    this.options.onProgress?.(progress);
  }

  /** Lists what a fork has asked and learnt. Its files stay its own. */
  takeNoteOf({ commands, identities }: Context): void {
    this.commands.push(...commands);
    this.identities.push(...identities);
  }

  /** A fresh record on the same machine, for the next of many jobs. */
  fork(options: DiagnoseOptions = this.options): Context {
    return new Context(options, this.machine, this.site, this.rulebook);
  }
}

export async function withContext<Result>(
  options: DiagnoseOptions,
  work: (context: Context) => Promise<Result>,
): Promise<Result> {
  options.signal?.throwIfAborted();
  const site = await loadSite(options.config);
  const machine = await openMachine(options);
  try {
    return await work(new Context(options, machine, site, rulebookFor(site)));
  } finally {
    await machine.close();
  }
}

export function rulebookFor(site: SiteConfig): Rulebook {
  builtInRulebook ??= new Rulebook(BUILT_IN_RULES);
  return site.rules.length > 0 ? new Rulebook([...site.rules, ...BUILT_IN_RULES]) : builtInRulebook;
}

export async function openMachine({ ssh, offline, signal }: DiagnoseOptions): Promise<Machine> {
  if (ssh === undefined) return localMachine({ offline, signal });
  if (offline)
    throw new FirstfaultError('usage', '--ssh opens a connection, which --offline forbids; drop one of them.');
  const { sshMachine } = await import('../io/ssh/ssh-machine.js');
  return sshMachine(ssh, signal);
}
