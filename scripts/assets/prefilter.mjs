// Compiles the scanner's prefilter. The result is cached by its source, as the compiler takes seconds to load.
import { createHash } from 'node:crypto';
import fs from 'node:fs';

const SOURCE = 'assembly/prefilter.ts';
const FLAGS = ['--enable', 'simd', '--runtime', 'stub', '-O3', '--noAssert', '--importMemory'];
/** Binaryen leaves the SIMD helpers as calls unless told to inline them. */
const INLINE = /^function /gm;

const source = fs.readFileSync(SOURCE, 'utf8').replace(INLINE, '@inline function ');
const cached = `build/prefilter-${createHash('sha256').update(`${FLAGS}${source}`).digest('hex').slice(0, 16)}.wasm`;

if (!fs.existsSync(cached)) {
  const { main } = await import('assemblyscript/asc');
  const readFile = (name) => (name === SOURCE ? source : null);
  const { error, stderr } = await main([SOURCE, ...FLAGS, '--outFile', cached], { readFile });
  if (error) throw new Error(`${SOURCE} does not compile:\n${stderr}`);
}
fs.copyFileSync(cached, 'dist/assets/prefilter.wasm');
