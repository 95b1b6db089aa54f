// How often a message's category is right when the rule that knows it is left out: npm run kinds -- [CLONES [SET…]] [--misses]
import { parseArgs } from 'node:util';
import { importParts } from './ruler/parts.mjs';
import { realCases, setNames } from './ruler/real-cases.mjs';
import { judge } from './ruler/tally.mjs';

const { positionals, values } = parseArgs({ allowPositionals: true, options: { misses: { type: 'boolean' } } });
const [clones, ...chosen] = positionals;
const sets = chosen.length > 0 ? chosen : setNames();
const { diagnose, corpusCases, BUILT_IN_RULES } = await importParts([
  'src/index',
  'src/rules/index',
  'test/support/corpus',
]);

/** A scheduler's or a platform's ruling has no unknown counterpart. */
const RULINGS = /^(?:slurm|scheduler|batch|kubernetes|exit)\//;

async function without(rule, work) {
  const { pattern } = rule;
  rule.pattern = { exec: () => null };
  return work().finally(() => Object.assign(rule, { pattern }));
}

/** The cases that are right with a rule of their own, each diagnosed again without it. */
async function measure(cases) {
  const tally = { cases: 0, right: 0, 'application or unknown': 0, 'false kind': 0, 'no fault seen': 0 };
  for (const { name, folder, expected, report, isRight } of await judge(cases, diagnose)) {
    const rule = BUILT_IN_RULES.find(({ id }) => id === report.cause?.rule);
    if (!isRight || rule?.role !== 'start' || rule.precision === 'vague' || RULINGS.test(rule.id)) continue;
    const { cause } = await without(rule, () => diagnose(folder, { offline: true }));
    const result = resultOf(cause?.category, expected);
    tally.cases++;
    tally[result]++;
    if (values.misses && result !== 'right')
      console.log(
        `${name} (${rule.id}): ${cause?.category}, not ${expected.category}: ${cause?.evidence[0]?.text.slice(0, 300)}`,
      );
  }
  return tally;
}

function resultOf(category, expected) {
  if (category === undefined) return 'no fault seen';
  if (expected.category.includes(category)) return 'right';
  return ['application', 'unknown'].includes(category) ? 'application or unknown' : 'false kind';
}

const table = { corpus: await measure(corpusCases()) };
if (clones !== undefined) table.real = await measure(sets.flatMap((set) => realCases(set, clones).cases));
console.table(table);
