// npm run bench [-- SUITE…]. Each file in suites/ exports a `title` and a `run(scratchFolder)`.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { inScratch, SCALE } from './harness.mjs';

const known = fs.readdirSync(new URL('suites', import.meta.url)).map((file) => file.replace(/\.mjs$/, ''));
const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`No suite is called ${unknown.join(', ')}. Choose from: ${known.join(', ')}.`);
  process.exit(2);
}

const [ripgrep] = execFileSync('rg', ['--version'], { encoding: 'utf8' }).split('\n');
console.log(`Node ${process.version}, ${ripgrep}, ${os.availableParallelism()} cores, ${os.cpus()[0].model}`);
if (SCALE !== 1) console.log(`The large inputs are ${SCALE} times the size that their labels say.`);
for (const name of asked.length > 0 ? asked : known) {
  const { title, run } = await import(`./suites/${name}.mjs`);
  console.log(`\n${name}: ${title}`);
  const started = Date.now();
  await inScratch(run).catch((error) => {
    console.log(`  FAILED: ${error.message}`);
    process.exitCode = 1;
  });
  console.log(`  The suite took ${Math.round((Date.now() - started) / 1000)} s.`);
}
