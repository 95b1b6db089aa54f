// Builds build/firstfault: a copy of the Node that runs this script, with the command and all its files inside.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { build } from 'esbuild';
import { inject } from 'postject';
import { globSync } from 'tinyglobby';
import { COMMONJS_OPTIONS, WORKERS } from './bundle.mjs';
import { writeNotices } from './notices.mjs';

const OUTPUT = 'build/firstfault';
const FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2';
const SHIPPED = globSync(['dist/assets/**', 'skills/**', 'schema/**', 'recipes/**', 'package.json', 'LICENSE']);

/** Nothing can be loaded from node_modules, and `readAsset` reads from the executable. */
const SELF_CONTAINED = {
  ...COMMONJS_OPTIONS,
  external: [],
  minifyWhitespace: true,
  define: { ...COMMONJS_OPTIONS.define, embeddedNames: JSON.stringify(SHIPPED) },
  banner: { js: `${COMMONJS_OPTIONS.banner.js}const embeddedAsset=require('node:sea').getAsset;` },
};

const node = fs.readFileSync(process.execPath);
if (process.platform !== 'linux' || !node.includes(FUSE)) {
  console.error(`${process.execPath} cannot be the executable's base; run this on Linux with a Node from nodejs.org.`);
  process.exit(1);
}

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'firstfault-binary-'));
try {
  const blob = await makeBlob(scratch);
  const draft = `${OUTPUT}.partial`;
  fs.mkdirSync(path.dirname(OUTPUT), { recursive: true });
  fs.writeFileSync(draft, node, { mode: 0o755 });
  await inject(draft, 'NODE_SEA_BLOB', blob, { sentinelFuse: FUSE });
  execFileSync(draft, ['--version']);
  fs.renameSync(draft, OUTPUT);
  writeNotices(`${OUTPUT}-THIRD-PARTY-NOTICES.txt`);
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
const megabytes = Math.round(fs.statSync(OUTPUT).size / 2 ** 20);
console.log(`${OUTPUT}: ${megabytes} MB, for Linux ${process.arch} with ${describeNeeds()}`);

async function makeBlob(folder) {
  const [main, config, output] = ['main.cjs', 'sea.json', 'sea.blob'].map((name) => path.join(folder, name));
  const contents = `require('./src/cli/main.ts').main(process.argv.slice(2))`;
  await build({ ...SELF_CONTAINED, stdin: { contents, resolveDir: '.' }, outfile: main });
  const assets = Object.fromEntries(SHIPPED.map((name) => [name, name]));
  for (const worker of WORKERS) {
    assets[worker.outfile] = path.join(folder, path.basename(worker.outfile));
    await build({ ...SELF_CONTAINED, ...worker, outfile: assets[worker.outfile] });
  }
  const settings = { main, output, assets, useCodeCache: true, disableExperimentalSEAWarning: true };
  fs.writeFileSync(config, JSON.stringify(settings));
  execFileSync(process.execPath, ['--experimental-sea-config', config], { stdio: 'pipe' });
  return fs.readFileSync(output);
}

/** The newest symbol versions that this Node asks of the system's C and C++ libraries. */
function describeNeeds() {
  const text = node.toString('latin1');
  const newest = (prefix) => {
    const minors = [...text.matchAll(new RegExp(`\0${prefix}\\.(\\d+)(?=\0)`, 'g'))].map(([, minor]) => Number(minor));
    return minors.length > 0 ? [`${prefix}.${Math.max(...minors)}`] : [];
  };
  return [...newest('GLIBC_2'), ...newest('GLIBCXX_3.4')].join(' and ') || 'the C library of this machine';
}
