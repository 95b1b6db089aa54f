import type { Context } from '../../gather/context.js';
import { readEnds } from '../../gather/ends.js';
import type { Inventory } from '../../io/files/inventory.js';
import { confine } from '../../io/files/roots.js';
import type { EvidenceFile } from '../../model/evidence.js';
import type { Platform, Request } from '../../platforms/platform.js';
import { PLATFORMS } from '../../platforms/registry.js';

/** Among more logs than this, the later ones are not looked at for a platform's marks. */
const MOST_LOGS_OFFERED = 256;

/** The user's targets, sorted out for each platform in turn. Nothing is read before a platform needs it. */
export class Requests {
  private readonly inventories = new Map<string, Promise<Inventory>>();
  private readonly ends = new Map<EvidenceFile, ReturnType<typeof readEnds>>();

  private constructor(
    private readonly context: Context,
    private readonly targets: readonly string[],
    private readonly ids: ReadonlyMap<string, Platform>,
    /** The names in each folder target. */
    private readonly listings: ReadonlyMap<string, string[]>,
  ) {}

  static async of(targets: readonly string[], context: Context): Promise<Requests> {
    const { machine, options } = context;
    const ids = new Map<string, Platform>();
    const listings = new Map<string, string[]>();
    for (const target of targets) {
      // A file or folder of that name wins over an id.
      const facts = await machine.stat(target).catch(() => undefined);
      const owner = facts ? undefined : PLATFORMS.find((platform) => platform.claimsId?.(target, options));
      if (owner) ids.set(target, owner);
      else context.identify('path', target);
      if (facts?.type !== 'folder') continue;
      await confine(machine, target, options.roots);
      const entries = await machine.list(target).catch(() => []);
      listings.set(
        target,
        entries.map(({ name }) => name),
      );
    }
    return new Requests(context, targets, ids, listings);
  }

  /** Each platform that claims something, in the order to ask them. A folder's layout is the cheapest to tell. */
  async *claims(): AsyncGenerator<{ platform: Platform; request: Request; inventory: Inventory }> {
    const { targets, context } = this;
    for (const platform of this.ids.size === 0 ? PLATFORMS : []) {
      const folders = [...this.listings].filter(([path, names]) => platform.claimsFolder?.({ path, names }));
      if (folders.length === 0) continue;
      const claimed = folders.map(([path]) => path);
      const inventory = await this.inventory(claimed);
      const { files } = inventory;
      const logs = await this.logsOf(platform, files);
      yield { platform, inventory, request: { targets, ids: [], folders: claimed, files, logs } };
    }
    const inventory = await this.inventory();
    const { files } = inventory;
    for (const platform of PLATFORMS) {
      const ids = targets.filter((target) => this.ids.get(target) === platform);
      const logs = this.ids.size === 0 ? await this.logsOf(platform, files) : [];
      const request = { targets, ids, folders: [], files, logs };
      if (ids.length + logs.length > 0 || platform.claims?.(request, context.options))
        yield { platform, inventory, request };
    }
  }

  /** The files of all targets but the ids and these folders. */
  inventory(unwalked: readonly string[] = []): Promise<Inventory> {
    const paths = this.targets.filter((target) => !this.ids.has(target) && !unwalked.includes(target));
    const key = paths.join('\0');
    const inventory = this.inventories.get(key) ?? this.context.inventory(paths);
    this.inventories.set(key, inventory);
    return inventory;
  }

  private async logsOf({ claimsLog }: Platform, files: readonly EvidenceFile[]): Promise<EvidenceFile[]> {
    if (!claimsLog) return [];
    const claimed: EvidenceFile[] = [];
    for (const file of files.filter(({ kind }) => kind === 'log').slice(0, MOST_LOGS_OFFERED)) {
      const ends = this.ends.get(file) ?? readEnds(file);
      this.ends.set(file, ends);
      if (claimsLog({ name: file.name, ...(await ends) })) claimed.push(file);
    }
    return claimed;
  }
}
