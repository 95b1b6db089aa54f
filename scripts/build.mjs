// Builds dist/: the assets, the command, the library and (unless --quick) its type declarations.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'esbuild';
import { buildCommand } from './build-command.mjs';
import { SHARED_OPTIONS } from './bundle.mjs';
import { writeNotices } from './notices.mjs';

fs.rmSync('dist', { recursive: true, force: true });
fs.mkdirSync('dist/assets', { recursive: true });

// Each script there writes files into dist/assets when it is imported.
for (const script of fs.readdirSync('scripts/assets').sort()) await import(`./assets/${script}`);

await buildCommand();

await build({
  ...SHARED_OPTIONS,
  entryPoints: ['src/index.ts'],
  outdir: 'dist/library',
  format: 'esm',
  splitting: true,
  banner: { js: `import{createRequire as makeRequire}from'node:module';const require=makeRequire(import.meta.url);` },
});

writeNotices('dist/THIRD-PARTY-NOTICES.txt');

if (!process.argv.includes('--quick')) {
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  const declare = ['--declaration', '--emitDeclarationOnly', '--noCheck', '--outDir', 'build/types'];
  execFileSync(process.execPath, [tsc, ...declare], { stdio: 'inherit' });
  // Only what the exports need, so that a user needs no types of Node's or of the DOM's.
  const { generateDtsBundle } = await import('dts-bundle-generator');
  const output = { noBanner: true, exportReferencedTypes: false };
  const [types] = generateDtsBundle([{ filePath: 'build/types/index.d.ts', output }]);
  fs.mkdirSync('dist/types');
  fs.writeFileSync('dist/types/index.d.ts', `${types}\ndeclare global {\n\tinterface AbortSignal {}\n}\n`);
}
