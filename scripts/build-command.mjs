import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { build, transform } from 'esbuild';
import { COMMONJS_OPTIONS, SHARED_OPTIONS } from './bundle.mjs';
import { packRules, withPackedRules } from './pack-rules.mjs';

const ENTRY = path.resolve('src/cli/main.ts');

/** Commander loads child_process, for a kind of subcommand that firstfault does not have. */
const withoutSubprocesses = {
  name: 'without-subprocesses',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ importer }) =>
      /commander/.test(importer) ? { path: 'nothing', namespace: 'nothing' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'nothing' }, () => ({ contents: '' }));
  },
};

/**
 * esbuild makes a chunk for each set of entries that share code, which would cut what every run needs into dozens.
 * When each lazy entry also imports the main one, that code is one chunk.
 */
const withOneCore = {
  name: 'with-one-core',
  setup(bundler) {
    bundler.onResolve({ filter: /^\./ }, ({ kind, path: name, resolveDir }) =>
      kind === 'dynamic-import' ? { path: path.resolve(resolveDir, name), namespace: 'lazy' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'lazy' }, ({ path: file }) => ({
      contents: `import ${JSON.stringify(ENTRY)}; export * from ${JSON.stringify(file)};`,
      resolveDir: '.',
    }));
  },
};

/** Writes the bin, the chunks that it loads, and their bytecode. */
export async function buildCommand() {
  const { outputFiles } = await build({
    ...SHARED_OPTIONS,
    entryPoints: [ENTRY],
    outdir: 'dist/command',
    format: 'esm',
    splitting: true,
    write: false,
    plugins: [withoutSubprocesses, withOneCore, withPackedRules],
  });
  fs.mkdirSync('dist/command');
  await Promise.all([...outputFiles, ...(await packRules())].map(writeChunk));
  await buildLauncher(outputFiles);
  execFileSync(process.execPath, ['scripts/cache-bytecode.mjs']);
}

/** The entry's own chunk only passes `main` on, so the launcher goes straight to where it comes from. */
async function buildLauncher(chunks) {
  const entry = chunks.find(({ path: file }) => path.basename(file) === 'main.js');
  const [, core] = /\bmain\s*\} from ("[^"]+")/.exec(entry.text);
  const { code } = await transform(withPlainLinks(fs.readFileSync('src/cli/launcher.ts', 'utf8')), {
    loader: 'ts',
    format: 'cjs',
    define: { CORE_CHUNK: core },
  });
  fs.writeFileSync('dist/firstfault.cjs', `#!/usr/bin/env node\n${code}`, { mode: 0o755 });
}

/** esbuild splits only modules, and only scripts have cached bytecode. */
async function writeChunk({ path: file, text }) {
  const { format, supported, define, target, platform } = COMMONJS_OPTIONS;
  const options = {
    format,
    supported,
    define: { ...define, loadChunk: 'require' },
    target,
    platform,
    minifyWhitespace: true,
  };
  const { code } = await transform(withPlainLinks(text), options);
  const prelude = code.includes('moduleUrl') ? COMMONJS_OPTIONS.banner.js : `'use strict';`;
  // ASCII loads fastest. esbuild leaves other characters in patterns, where an escape means the same.
  const ascii = code.replace(/[^\t-~]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
  fs.writeFileSync(file, `(function(module,require,__filename,__dirname){${prelude}${ascii}\n})`);
}

/** esbuild would make two getters for each name that a chunk exports, and one for each name in Node's modules. */
function withPlainLinks(text) {
  const asObject = (_, names) => `module.exports = {__proto__: null, ${names.replace(/(\S+) as (\w+)/g, '$2: $1')}};`;
  return text
    .replace(/^import (\w+) from (["']node:[\w/]+["']);$/gm, 'const $1 = require($2);')
    .replace(/^export \{([^}]*)\};\n/m, (...found) => (/ as default\b/.test(found[1]) ? found[0] : asObject(...found)));
}
