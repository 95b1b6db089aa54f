import path from 'node:path';
import type { FileFacts, Machine } from '../../../io/machine.js';
import { errorCode } from '../../../model/errors.js';
import type { PathLook, PathNeed } from '../job.js';

export interface Account {
  uid: number;
  name: string;
  gids: number[];
}

type Need = PathNeed['need'];

const READ = 4;
const WRITE = 2;
const EXECUTE = 1;

/** Reads what `id USER` prints. */
export function parseAccount(text: string): Account | undefined {
  const [, uid, name = '', groups = ''] = /^uid=(\d+)\(([^)]*)\) (.*)/.exec(text) ?? [];
  if (uid === undefined) return undefined;
  return { uid: Number(uid), name, gids: [...groups.matchAll(/[=,](\d+)/g)].map(([, gid]) => Number(gid)) };
}

/**
 * Walks down a path to the first component that is missing, or whose mode forbids the account. It only reads
 * metadata. Undefined when the one who asks cannot see that far.
 */
export async function lookAtPath(
  machine: Machine,
  file: string,
  need: Need,
  account: Account | undefined,
): Promise<PathLook | undefined> {
  const allows = (facts: FileFacts, access: number): boolean => !account || isAllowed(facts, account, access);
  const look = (finding: PathLook['finding'], part: string, note?: string): PathLook => ({
    path: file,
    finding,
    part,
    note,
  });
  let part = '/';
  let facts = await machine.stat(part);
  const names = file.split('/').filter(Boolean);
  for (const [index, name] of names.entries()) {
    if (facts.type !== 'folder') return look('not-a-folder', part);
    if (!allows(facts, EXECUTE)) return look('no-entry', part, describeMode(facts));
    const child = path.posix.join(part, name);
    try {
      facts = await machine.stat(child);
    } catch (error) {
      if (errorCode(error) !== 'ENOENT') return undefined;
      const isCreatable = need === 'any' || need === 'create' || (need === 'write' && index === names.length - 1);
      if (isCreatable && !allows(facts, WRITE)) return look('no-write', part, describeMode(facts));
      return isCreatable ? look('usable', part) : look('missing', child, await nearMiss(machine, part, name));
    }
    part = child;
  }
  const lacking = need === 'exist' ? undefined : lackingAccess(facts, need, allows);
  return lacking ? look(lacking, part, describeMode(facts)) : look('usable', part);
}

function lackingAccess(
  facts: FileFacts,
  need: Need,
  allows: (facts: FileFacts, access: number) => boolean,
): PathLook['finding'] | undefined {
  if (need === 'any' && !allows(facts, READ)) return 'no-read';
  if (!allows(facts, WRITE)) return 'no-write';
  return need === 'any' && !allows(facts, EXECUTE) ? 'no-execute' : undefined;
}

function isAllowed({ uid, gid, mode }: FileFacts, account: Account, access: number): boolean {
  const shift = uid === account.uid ? 6 : account.gids.includes(gid) ? 3 : 0;
  return account.uid === 0 || ((mode >> shift) & access) !== 0;
}

function describeMode({ mode, uid, gid }: FileFacts): string {
  return `mode ${(mode & 0o777).toString(8).padStart(3, '0')}, owner ${uid}, group ${gid}`;
}

/** A link that leads nowhere, or a name that differs only in case, punctuation or a last extension. */
async function nearMiss(machine: Machine, folder: string, name: string): Promise<string | undefined> {
  const names = (await machine.list(folder).catch(() => [])).map((entry) => entry.name);
  if (names.includes(name)) return 'it is a link to nothing';
  const plain = (text: string): string => text.toLowerCase().replace(/[^a-z\d]/g, '');
  const forms = (text: string): string[] => [plain(text), plain(text.replace(/\.\w+$/, ''))];
  const near = names.find((each) => forms(each).includes(plain(name)) || forms(name).includes(plain(each)));
  return near && `${near} is beside it`;
}
