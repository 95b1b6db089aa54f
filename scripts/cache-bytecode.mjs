// Saves the command's bytecode. V8 compiles a function when it is first called, so a diagnosis is run first.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Script } from 'node:vm';

const filename = path.resolve('dist/command.js');
const script = new Script(fs.readFileSync(filename, 'utf8'), { filename });
const { main } = script.runInThisContext()(createRequire(filename), filename, path.dirname(filename));
await main(['examples/train.log']);
fs.writeFileSync(`${filename}.cache`, script.createCachedData());
// A site's configuration that is wrong must not stop the build.
process.exitCode = 0;
