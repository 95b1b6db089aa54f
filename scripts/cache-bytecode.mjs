// Saves the bytecode of each of the command's chunks beside it. It sets V8's flags, so it runs as a process of its own.
import fs from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { transform } from 'esbuild';

const FOLDER = 'dist/command';
const { code } = await transform(fs.readFileSync('src/cli/sprint.ts', 'utf8'), { loader: 'ts' });
const { sprint } = await import(`data:text/javascript,${encodeURIComponent(code)}`);

function save(name) {
  const filename = `${FOLDER}/${name}`;
  // Every function, not only the outermost.
  setFlagsFromString('--no-lazy');
  const script = new Script(fs.readFileSync(filename, 'latin1'), { filename });
  setFlagsFromString('--lazy');
  fs.writeFileSync(`${filename}.cache`, script.createCachedData());
}

// Bytecode serves only the flags that it was saved under. A small log loads its rules after `sprint` has changed them.
const chunks = fs.readdirSync(FOLDER).filter((name) => name.endsWith('.js'));
const isFamily = (name) => /^rules-\d+\.js$/.test(name);
for (const name of chunks) if (!isFamily(name)) save(name);
sprint();
for (const name of chunks) if (isFamily(name)) save(name);
