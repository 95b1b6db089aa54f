import type { Context } from '../../gather/context.js';
import { isNamedLikeArchive } from '../../io/archives/opener.js';
import { confine } from '../../io/files/roots.js';
import type { Platform } from '../../platforms/platform.js';
import { PLATFORMS } from '../../platforms/registry.js';

/** What the user typed, before any file is read. */
export interface Targets {
  /** The targets that name no file, each with the platform that claims it. */
  ids: Map<string, Platform>;
  paths: string[];
  /** The folders that a platform knows by their layout. */
  laidOut: { platform: Platform; folders: string[] }[];
}

export async function sortTargets(targets: readonly string[], context: Context): Promise<Targets> {
  const { machine, options } = context;
  const ids = new Map<string, Platform>();
  const listings: { path: string; names: string[] }[] = [];
  for (const path of targets) {
    // A file or folder of that name wins over an id.
    let facts = await machine.stat(path).catch(() => undefined);
    if (facts?.type === 'file' && targets.length === 1 && isNamedLikeArchive(path)) {
      // Its inventory mounts it, as the folder that it holds.
      await context.inventory(targets);
      facts = await machine.stat(path);
    }
    const owner = facts ? undefined : PLATFORMS.find((platform) => platform.claimsId?.(path, options));
    if (owner) ids.set(path, owner);
    else context.identify('path', path);
    if (facts?.type !== 'folder') continue;
    await confine(machine, path, options.roots);
    listings.push({ path, names: (await machine.list(path).catch(() => [])).map(({ name }) => name) });
  }
  const laidOut = (ids.size === 0 ? PLATFORMS : [])
    .map((platform) => ({
      platform,
      folders: listings.filter((each) => platform.claimsFolder?.(each)).map(({ path }) => path),
    }))
    .filter(({ folders }) => folders.length > 0);
  return { ids, paths: targets.filter((target) => !ids.has(target)), laidOut };
}
