import fs from 'node:fs';
import { notingPackages } from './notices.mjs';

const { dependencies } = JSON.parse(fs.readFileSync('package.json', 'utf8'));

/** Small libraries are bundled. The large ones, which few runs need, stay ordinary dependencies. */
export const SHARED_OPTIONS = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: Object.keys(dependencies),
  logLevel: 'warning',
  plugins: [notingPackages],
};

/** For the command and its workers: CommonJS starts faster than a module does. */
export const COMMONJS_OPTIONS = {
  ...SHARED_OPTIONS,
  format: 'cjs',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.dirname': '__dirname', 'import.meta.url': 'moduleUrl' },
  banner: { js: `'use strict';const moduleUrl=require('node:url').pathToFileURL(__filename).href;` },
};

/** Built for the package, and again for the single executable with its dependencies inside. */
export const WORKERS = [
  { entryPoints: ['src/features/sweep/worker.ts'], outfile: 'dist/assets/sweep-worker.cjs' },
  { entryPoints: ['src/gather/scan-ahead/worker.ts'], outfile: 'dist/assets/scan-worker.cjs' },
];
