// Runs the command on the small log given, then saves the bytecode of all that the run compiled.
// Bytecode serves only the V8 flags that it was saved under, and src/cli/sprint.ts changes them part-way.
const fs = require('node:fs');
const v8 = require('node:v8');

const { setFlagsFromString } = v8;
const heldFlags = [];
v8.setFlagsFromString = (flags) => heldFlags.push(flags);
process.binding = undefined;
const { chunks, finished, load } = require('../dist/firstfault.cjs');

const isFamily = (file) => /rules-\d+\.js$/.test(file);

function save(keeps) {
  for (const [file, { script }] of chunks)
    if (keeps(file)) fs.writeFileSync(`${file}.cache`, script.createCachedData());
}

finished.then(() => {
  save((file) => !isFamily(file));
  for (const flags of heldFlags) setFlagsFromString(flags);
  for (const file of fs.readdirSync('dist/command').filter(isFamily)) load(`./${file}`);
  save(isFamily);
});
