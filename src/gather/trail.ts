import path from 'node:path';
import type { LogLead } from '../diagnosis/pointers.js';
import { isInside } from '../io/files/roots.js';
import type { FileFacts } from '../io/machine.js';
import type { EvidenceFile } from '../model/evidence.js';
import { MINUTE } from '../model/time.js';
import type { Unit } from '../model/unit.js';
import type { Context } from './context.js';
import { type Bounds, type Followed, followPath } from './follow.js';
import { readLogs } from './read-logs.js';

/** A file that was written later than this after a failed run's logs is a later run's. */
const LONGEST_AFTER = 10 * MINUTE;
/** A program that died may leave its peers waiting this long, where the run's own length is not known. */
const LONGEST_BEFORE = 60 * MINUTE;
/** For one pattern: how many folders are listed at each level, and how many files are read. */
const MOST = { folders: 64, files: 1024 };

/** The files that one run's leads led to. */
export class Trail {
  readonly followed: string[] = [];
  private readonly tried = new Set<string>();

  constructor(
    private readonly bounds: Bounds,
    private readonly context: Context,
  ) {}

  isNew({ log }: LogLead): boolean {
    return !this.tried.has(log);
  }

  /** Reads what a lead points at, unless the unit has it. A run that has not ended may be writing still. */
  async follow(
    { log, isGuess, isPattern }: LogLead,
    unit: Unit,
    hasEnded: boolean,
  ): Promise<Partial<Unit> | undefined> {
    this.tried.add(log);
    const files: EvidenceFile[] = [];
    const refusals: string[] = [];
    for (const found of isPattern ? await this.matching(log) : [await this.named(log)]) {
      if (!found.file) {
        // Its copy in an evidence folder, or under the folder's new name.
        const hasCopy = unit.logs.some(({ file }) => `/${log}`.endsWith(`/${file}`) || file.endsWith(`/${log}`));
        if (!hasCopy && !(isGuess && found.isAbsent))
          refusals.push(
            found.isAbsent && !this.context.options.roots
              ? `${log}, which the log points to, is not here.`
              : found.refusal,
          );
      } else if (found.file.kind === 'log' && !(await this.isRead(found.file, unit))) {
        const timing = await this.timingOf(found.file, unit);
        if (timing === 'after' && hasEnded) {
          if (!isGuess) refusals.push(`${found.file.path} was not read: it was written after this run had ended.`);
        } else if (timing !== 'before' || !isGuess) files.push(this.cited(found.file));
      }
    }
    if (files.length + refusals.length === 0) return undefined;
    const { logs, missing } = await readLogs(files, this.context);
    this.followed.push(...logs.map(({ file }) => file));
    return { logs, missing: [...missing, ...refusals.slice(0, 3).map((what) => ({ what }))] };
  }

  /** A core that was dumped as the run ended. */
  async core(unit: Unit): Promise<string | undefined> {
    const { machine } = this.context;
    for (const file of await this.expand('core*')) {
      const facts =
        /^core(?:[.-].*\d.*)?$/.test(path.basename(file)) && (await machine.stat(file).catch(() => undefined));
      if (!facts || facts.uid !== (this.bounds.owner ?? facts.uid) || (await this.timingOf(facts, unit)) !== 'during')
        continue;
      const { files = [] } = (await this.context.inventory([file]).catch(() => undefined)) ?? {};
      if (files[0]?.kind === 'core') return file;
    }
    return undefined;
  }

  /** Where the path says, or else where it would be now that the folder has been moved. */
  private async named(given: string): Promise<Followed> {
    const { bounds, context } = this;
    const first = await followPath(given, bounds, context);
    if (first.file || !(first.isAbsent || context.options.roots || context.walls)) return first;
    const parts = given.split('/');
    const endings = path.isAbsolute(given)
      ? parts
          .map((_, at) => parts.slice(at).join('/'))
          .slice(1)
          .slice(-8)
      : [given];
    for (const ending of endings) {
      for (const folder of bounds.folders) {
        const found = await followPath(ending, { ...bounds, folders: [folder, ...bounds.folders] }, context);
        if (found.file) return found;
      }
    }
    return first;
  }

  /** The rules choose these names, so a file of such a name is a log. */
  private async matching(pattern: string): Promise<Followed[]> {
    const found: Followed[] = [];
    for (const file of await this.expand(pattern)) {
      const [folder, name] = [path.dirname(file), path.basename(file)];
      found.push(await followPath(name, { ...this.bounds, folders: [folder], named: [name] }, this.context));
    }
    return found;
  }

  /** It passes through no link, and so stays within the bounds. */
  private async expand(pattern: string): Promise<string[]> {
    let places = [...this.bounds.folders];
    for (const [at, part] of pattern.split('/').entries()) {
      const isLast = at === pattern.split('/').length - 1;
      const matches: string[] = [];
      for (const folder of places.slice(0, MOST.folders)) {
        for (const { name, type } of await this.context.listings.find(folder, part, this.context))
          if (type === (isLast ? 'file' : 'folder')) matches.push(path.join(folder, name));
      }
      places = matches.sort();
    }
    return [...new Set(places)].slice(0, MOST.files);
  }

  private async isRead(file: EvidenceFile, unit: Unit): Promise<boolean> {
    const real = (place: string): Promise<string> => this.context.machine.realPath(place).catch(() => place);
    for (const log of unit.logs.filter((each) => path.basename(each.file) === path.basename(file.path))) {
      if ((await real(this.placeOf(log.file))) === (await real(file.path))) return true;
    }
    return false;
  }

  private async timingOf(
    { modified }: Partial<FileFacts>,
    { logs, verdict }: Unit,
  ): Promise<'before' | 'during' | 'after'> {
    const times: number[] = [];
    for (const { file } of logs.slice(0, MOST.folders)) {
      const facts = await this.context.machine.stat(this.placeOf(file)).catch(() => undefined);
      if (facts) times.push(facts.modified);
    }
    if (modified === undefined || times.length === 0) return 'during';
    const { startTime = 0, endTime = 0 } = verdict?.startTime === undefined ? {} : verdict;
    const length = endTime > startTime ? endTime - startTime + MINUTE : undefined;
    if (modified > Math.max(...times) + Math.max(LONGEST_AFTER, length ?? 0)) return 'after';
    return modified < Math.min(...times) - (length ?? LONGEST_BEFORE) ? 'before' : 'during';
  }

  private placeOf(cited: string): string {
    const source = this.context.logSources.get(cited);
    if (source && 'path' in source) return String(source.path);
    return path.isAbsolute(cited) ? cited : path.join(this.bounds.folders[0] ?? '.', cited);
  }

  /** Named, and kept in an evidence folder, as the run's other logs are. */
  private cited(file: EvidenceFile): EvidenceFile {
    const { base } = this.bounds;
    return base !== undefined && isInside(base, file.path)
      ? { ...file, name: path.relative(base, file.path), folder: base }
      : file;
  }
}
