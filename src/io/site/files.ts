import fs from 'node:fs';
import path from 'node:path';
import { errorCode, errorMessage, FirstfaultError } from '../../model/errors.js';
import { noteRead } from '../read-watch.js';

const SYSTEM_FILE = '/etc/firstfault/config.yaml';
const LARGEST_FILE = 1 << 20;

export interface ConfigFile {
  name: string;
  bytes: Buffer;
}

/** The configuration files that exist, weakest first. One that was asked for by name must exist. */
export function readConfigFiles(named: string | undefined): ConfigFile[] {
  const { FIRSTFAULT_CONFIG: ofSite, XDG_CONFIG_HOME, HOME } = process.env;
  const home = XDG_CONFIG_HOME || (HOME && path.join(HOME, '.config'));
  const ofUser = home && path.join(home, 'firstfault', 'config.yaml');
  const present = [SYSTEM_FILE, ofUser].map((file) => (file && fs.existsSync(file) ? file : undefined));
  const names = [ofSite || present[0], present[1], named].filter((name) => name !== undefined);
  return [...new Set(names)].map(read);
}

function read(name: string): ConfigFile {
  let problem: string;
  try {
    const stats = fs.statSync(name);
    noteRead(stats);
    if (stats.size <= LARGEST_FILE) return { name, bytes: fs.readFileSync(name) };
    problem = 'it is larger than 1 MB';
  } catch (error) {
    const known = { ENOENT: 'it does not exist', EISDIR: 'it is a folder', EACCES: 'permission denied' };
    problem = known[errorCode(error) as keyof typeof known] ?? errorMessage(error);
  }
  throw new FirstfaultError(
    'usage',
    `The configuration file ${name} cannot be read: ${problem}. Give a YAML file that you can read.`,
  );
}
