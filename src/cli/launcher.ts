// The `firstfault` bin. Compiling the command takes longer than diagnosing a small log, so V8's bytecode lies beside
// it. Another version of Node rejects that and compiles as usual.
import fs from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

const filename = `${__dirname}/command.js`;
const cachedData = fs.existsSync(`${filename}.cache`) ? fs.readFileSync(`${filename}.cache`) : undefined;
const script = new Script(fs.readFileSync(filename, 'latin1'), { filename, cachedData });
// V8 would compile each pattern twice, first for an interpreter. Set earlier, a flag makes it reject the bytecode.
setFlagsFromString('--no-regexp-tier-up');
const command: typeof import('./main.js') = script.runInThisContext()(require, filename, __dirname);

// No `process.exit()` afterwards: on Node 24 it can wait for ever for a compiler thread.
void command.main(process.argv.slice(2));
