// The `firstfault` bin. Compiling the command takes longer than diagnosing a small log, so it is split into chunks
// that load on demand, each with V8's bytecode beside it. Another version of Node rejects that and compiles as usual.
import fs from 'node:fs';
import { Script } from 'node:vm';

/** The build defines this: the chunk that every run needs. */
declare const CORE_CHUNK: string;

const FOLDER = `${__dirname}/command`;
const chunks = new Map<string, { exports: unknown }>();

function load(name: string): unknown {
  if (!name.startsWith('./')) return require(name);
  let chunk = chunks.get(name);
  if (!chunk) {
    const filename = `${FOLDER}/${name.slice(2)}`;
    const cachedData = fs.existsSync(`${filename}.cache`) ? fs.readFileSync(`${filename}.cache`) : undefined;
    chunk = { exports: {} };
    chunks.set(name, chunk);
    const script = new Script(fs.readFileSync(filename, 'latin1'), { filename, cachedData });
    script.runInThisContext()(chunk, load, filename, FOLDER);
  }
  return chunk.exports;
}

void (load(CORE_CHUNK) as typeof import('./main.js')).main(process.argv.slice(2)).then(() => {
  // Left to end by itself, Node would first collect garbage and take the heap apart.
  if (process.getActiveResourcesInfo().length === 0) process.exit();
});
