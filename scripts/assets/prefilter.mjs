// Compiles the scanner's prefilter. The result is cached by its source, as the compiler takes seconds to load.
import { createHash } from 'node:crypto';
import fs from 'node:fs';

const SOURCE = 'assembly/prefilter.ts';
const FLAGS = ['--enable', 'simd', '--runtime', 'stub', '-O3', '--noAssert', '--importMemory'];
/** Binaryen leaves the SIMD helpers as calls unless told to inline them. */
const INLINE = /^(?:export )?function /gm;

const sourceOf = (file) => fs.readFileSync(file, 'utf8').replace(INLINE, '@inline $&');
const sources = new Map(fs.readdirSync('assembly').map((name) => [`assembly/${name}`, sourceOf(`assembly/${name}`)]));
const cached = `build/prefilter-${createHash('sha256')
  .update(`${FLAGS}${[...sources]}`)
  .digest('hex')
  .slice(0, 16)}.wasm`;

if (!fs.existsSync(cached)) {
  const { main } = await import('assemblyscript/asc');
  const readFile = (name) => sources.get(name) ?? null;
  const { error, stderr } = await main([SOURCE, ...FLAGS, '--outFile', cached], { readFile });
  if (error) throw new Error(`${SOURCE} does not compile:\n${stderr}`);
}
fs.copyFileSync(cached, 'dist/assets/prefilter.wasm');
