// The `firstfault` bin. Compiling the command takes longer than diagnosing a small log, so it is split into chunks
// that load on demand, each with V8's bytecode beside it. Another version of Node rejects that and compiles as usual.
import fs from 'node:fs';
import { Script } from 'node:vm';

interface Chunk {
  script: Script;
  exports: unknown;
}

const FOLDER = `${__dirname}/command`;

export const chunks = new Map<string, Chunk>();

export function load(name: string): unknown {
  if (!name.startsWith('./')) return require(name);
  const filename = `${FOLDER}/${name.slice(2)}`;
  let chunk = chunks.get(filename);
  if (!chunk) {
    const cachedData = fs.existsSync(`${filename}.cache`) ? fs.readFileSync(`${filename}.cache`) : undefined;
    chunk = { script: new Script(fs.readFileSync(filename, 'latin1'), { filename, cachedData }), exports: {} };
    chunks.set(filename, chunk);
    chunk.script.runInThisContext()(chunk, load, filename, FOLDER);
  }
  return chunk.exports;
}

export const finished = (load('./main.js') as typeof import('./main.js')).main(process.argv.slice(2));
