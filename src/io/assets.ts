import fs from 'node:fs';
import path from 'node:path';
import type { Worker } from 'node:worker_threads';

/** The single executable's build defines these. Elsewhere they do not exist. */
declare const embeddedAsset: ((name: string) => ArrayBuffer) | undefined;
declare const embeddedNames: string[];

/** With V8's own sizes, each thread would hold tens of megabytes of garbage. */
const WORKER_LIMITS = { maxYoungGenerationSizeMb: 12, maxOldGenerationSizeMb: 1024 };

let packageRoot: string | undefined;

/** A file that ships with the package, by its path from the package's root: `dist/assets/prefilter.wasm`. */
export function readAsset(name: string): Buffer {
  return typeof embeddedAsset === 'function' ? Buffer.from(embeddedAsset(name)) : fs.readFileSync(pathOf(name));
}

/** The names in a folder that ships with the package. */
export function listAssets(folder: string): string[] {
  if (typeof embeddedAsset !== 'function') return fs.readdirSync(pathOf(folder)).sort();
  const within = embeddedNames.filter((name) => name.startsWith(`${folder}/`));
  return [...new Set(within.map((name) => name.slice(folder.length + 1).replace(/\/.*/, '')))].sort();
}

/** Runs a shipped script on a thread of its own. */
export async function startWorker(name: string, workerData: unknown): Promise<Worker> {
  const { Worker } = await import('node:worker_threads');
  const isEmbedded = typeof embeddedAsset === 'function';
  // The flags of a program that uses the library are not meant for this script.
  const options = { eval: isEmbedded, workerData, execArgv: [], resourceLimits: WORKER_LIMITS };
  return new Worker(isEmbedded ? readAsset(name).toString() : pathOf(name), options);
}

function pathOf(name: string): string {
  packageRoot ??= findPackageRoot(import.meta.dirname);
  return path.join(packageRoot, name);
}

function findPackageRoot(folder: string): string {
  const parent = path.dirname(folder);
  return parent === folder || fs.existsSync(path.join(folder, 'dist/assets')) ? folder : findPackageRoot(parent);
}
