// Scores the built library on the labelled real logs: npm run score -- CLONES [SET…]
import { diagnose } from '../dist/library/index.js';
import { realCases, setNames } from './ruler/real-cases.mjs';
import { judge, summarise } from './ruler/tally.mjs';

const [clones, ...chosen] = process.argv.slice(2);
if (clones === undefined) {
  console.error('Give the folder that holds each clone at OWNER+NAME/repo: npm run score -- CLONES [SET…]');
  process.exit(2);
}

const table = {};
for (const set of chosen.length > 0 ? chosen : setNames()) {
  const { cases, absent } = realCases(set, clones);
  for (const repo of absent)
    console.log(`absent: git clone --bare https://github.com/${repo} ${clones}/${repo.replace('/', '+')}/repo`);
  const results = await judge(cases, diagnose);
  for (const { name, mistakes } of results)
    if (mistakes.length > 0) console.log(`${name}: ${mistakes.join('; ').slice(0, 200)}`);
  table[set] = summarise(results);
}
console.table(table);
