import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { build } from 'esbuild';
import { COMMONJS_OPTIONS } from './bundle.mjs';

/**
 * Plain ASCII loads several times faster. With templates made strings, esbuild leaves other characters only in
 * regular expressions, where an escape means the same.
 */
const inAscii = (code) =>
  code.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Writes the bin, the bundle that it loads, and that bundle's bytecode. */
export async function buildCommand() {
  await build({
    ...COMMONJS_OPTIONS,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/command.js',
    minifyWhitespace: true,
    supported: { ...COMMONJS_OPTIONS.supported, 'template-literal': false },
    banner: { js: `(function(require,__filename,__dirname){${COMMONJS_OPTIONS.banner.js}const module={};` },
    footer: { js: 'return module.exports})' },
  });
  fs.writeFileSync('dist/command.js', inAscii(fs.readFileSync('dist/command.js', 'utf8')));
  const bin = 'dist/firstfault.cjs';
  const banner = { js: '#!/usr/bin/env node' };
  await build({ ...COMMONJS_OPTIONS, entryPoints: ['src/cli/launcher.ts'], outfile: bin, banner });
  fs.chmodSync(bin, 0o755);
  execFileSync(process.execPath, ['scripts/cache-bytecode.mjs'], { stdio: 'pipe' });
}
