// Saves the bytecode of each of the command's chunks beside it. It sets V8's flags, so it runs as a process of its own.
import fs from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

const FOLDER = 'dist/command';
const [sprintFlags] = process.argv.slice(2);

function save(name) {
  const filename = `${FOLDER}/${name}`;
  // Every function, not only the outermost.
  setFlagsFromString('--no-lazy');
  const script = new Script(fs.readFileSync(filename, 'latin1'), { filename });
  setFlagsFromString('--lazy');
  fs.writeFileSync(`${filename}.cache`, script.createCachedData());
}

// Bytecode serves only the flags that it was saved under. A small log loads its rules after src/cli/sprint.ts has run.
const chunks = fs.readdirSync(FOLDER).filter((name) => name.endsWith('.js'));
const isFamily = (name) => /^rules-\d+\.js$/.test(name);
for (const name of chunks) if (!isFamily(name)) save(name);
setFlagsFromString(sprintFlags);
for (const name of chunks) if (isFamily(name)) save(name);
