// What each boundary, link, signal and threshold is worth: the cases that change when it is switched off, halved or
// doubled. npm run ablate -- [CLONES]; without clones, it uses the corpus alone.
import { importParts } from './ruler/parts.mjs';
import { realCases, setNames } from './ruler/real-cases.mjs';
import { judge } from './ruler/tally.mjs';

const [clones] = process.argv.slice(2);
const parts = ['index', 'engine/boundaries', 'engine/links/index', 'engine/signals', 'engine/thresholds'];
const modules = [...parts.map((part) => `src/${part}`), 'test/support/corpus'];
const { diagnose, corpusCases, BOUNDARIES, LINKS, ENDING_SIGNALS, LINE_SIGNALS, THRESHOLDS } =
  await importParts(modules);

const real = clones === undefined ? [] : setNames().flatMap((set) => realCases(set, clones).cases);
const cases = [...corpusCases(), ...real];
const KINDS = { boundary: BOUNDARIES, link: LINKS, ending: ENDING_SIGNALS, line: LINE_SIGNALS };

// Switching a part off can change only the cases in which it fired.
const firedIn = new Map();
let current;
for (const part of Object.values(KINDS).flat()) {
  const method = ['cutsIn', 'holds', 'of'].find((name) => name in part);
  const original = part[method];
  firedIn.set(part, new Set());
  part[method] = (...given) => {
    const answer = original(...given);
    if (answer && answer.length !== 0) firedIn.get(part).add(current);
    return answer;
  };
}
const whole = await judge(cases, (folder, options) => {
  current = folder;
  return diagnose(folder, options);
});
current = undefined;

async function compare(name, among = whole) {
  const results = await judge(among, diagnose);
  const isRight = ({ mistakes }) => mistakes.length === 0;
  const lost = among.filter((before, index) => isRight(before) && !isRight(results[index]));
  const gained = among.filter((before, index) => !isRight(before) && isRight(results[index]));
  console.log(`${name.padEnd(32)} loses ${lost.length}, gains ${gained.length}  ${gained[0]?.name ?? ''}`);
}

console.log(
  `${whole.filter(({ mistakes }) => mistakes.length === 0).length} of ${cases.length} cases have every field right`,
);
for (const [kind, list] of Object.entries(KINDS)) {
  for (const [index, part] of [...list].entries()) {
    list.splice(index, 1);
    await compare(
      `${kind} ${part.name}`,
      whole.filter(({ folder }) => firedIn.get(part).has(folder)),
    );
    list.splice(index, 0, part);
  }
}
for (const [name, value] of Object.entries(THRESHOLDS)) {
  for (const factor of [0.5, 2]) {
    THRESHOLDS[name] = value * factor;
    await compare(`${name} × ${factor}`);
  }
  THRESHOLDS[name] = value;
}
