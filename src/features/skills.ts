import fs from 'node:fs';
import path from 'node:path';
import { listAssets, readAsset } from '../io/assets.js';
import { errorCode, errorMessage, FirstfaultError } from '../model/errors.js';

export interface InstalledSkill {
  file: string;
  /** `kept`: a different file was there, and it is untouched. */
  result: 'installed' | 'unchanged' | 'kept' | 'replaced';
  /** Where the replaced file went. */
  backup?: string;
}

/** Copies the skills into a folder. A file that differs is replaced only with `force`, and is then set aside. */
export function installSkills(folder: string, { force = false } = {}): InstalledSkill[] {
  return listAssets('skills').map((name) => {
    const content = readAsset(`skills/${name}/SKILL.md`);
    const file = path.join(folder, name, 'SKILL.md');
    try {
      return install(file, content, force);
    } catch (cause) {
      const message = `Cannot write ${file} (${errorMessage(cause)}); name another folder with --dir.`;
      throw new FirstfaultError('usage', message, { cause });
    }
  });
}

function install(file: string, content: Buffer, force: boolean): InstalledSkill {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  if (create(file, content)) return { file, result: 'installed' };
  if (fs.existsSync(file) && fs.readFileSync(file).equals(content)) return { file, result: 'unchanged' };
  if (!force) return { file, result: 'kept' };
  let backup = `${file}.bak`;
  for (let number = 2; fs.existsSync(backup); number++) backup = `${file}.bak${number}`;
  fs.renameSync(file, backup);
  create(file, content);
  return { file, result: 'replaced', backup };
}

/** False if anything is already there, even a dangling link. */
function create(file: string, content: Buffer): boolean {
  try {
    fs.writeFileSync(file, content, { flag: 'wx' });
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  }
}
