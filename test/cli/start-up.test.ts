import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isSmallJob } from '../../src/cli/small-job.js';
import { spellsOne, stemsOf } from '../../src/diagnosis/stage.js';
import { diagnose } from '../../src/index.js';
import { BUILT_IN_RULES } from '../../src/rules/index.js';
import { packedShelf } from '../../src/rules/packed-shelf.js';
import { Rulebook } from '../../src/rules/rulebook.js';
import { GENERAL_NAMING, STAGE_TABLES } from '../../src/rules/stages.js';
import { firstfault, scratchFolder } from '../support/cli.js';
import { singleLogCases } from '../support/corpus.js';
import { rulebook } from '../support/engine.js';

const SPY = `
  const vm = require('node:vm');
  const rejected = [];
  vm.Script = class extends vm.Script {
    constructor(...all) {
      super(...all);
      rejected.push(this.cachedDataRejected);
    }
  };
  process.on('exit', () => require('node:fs').writeSync(2, JSON.stringify({ rejected, loaded: process.moduleLoadList })));`;

test('a small log runs on cached bytecode, and loads no streams, sockets or processes', async () => {
  const spy = path.join(scratchFolder({ 'spy.cjs': SPY }), 'spy.cjs');
  const { stdout, stderr } = await firstfault(['examples/train.log'], { env: { NODE_OPTIONS: `--require ${spy}` } });
  const { rejected, loaded } = JSON.parse(stderr);
  expect(stdout).toContain('out of GPU memory');
  expect(new Set(rejected)).toEqual(new Set([false]));
  expect(loaded.filter((name) => /^NativeModule (stream|net|child_process)$/.test(name))).toEqual([]);
});

test('only small plain files with nobody to ask count as a small job', () => {
  const names = ['run.log', 'slurm-4242.out', 'run.log.gz', 'metadata.json'];
  const folder = scratchFolder({ ...Object.fromEntries(names.map((name) => [name, 'x'])), 'big.log': 'x'.repeat(3e5) });
  const isSmall = (name, options = {}) => isSmallJob([path.join(folder, name)], options);
  expect([...names, 'big.log', 'absent.log', '.'].filter((name) => isSmall(name))).toEqual(['run.log']);
  expect(isSmall('slurm-4242.out', { offline: true })).toBe(true);
  expect([{ pid: 1 }, { ssh: 'login' }].filter((options) => isSmall('run.log', options))).toEqual([]);
});

describe('the packed rules', () => {
  function loadFamily(family) {
    const module = {};
    // biome-ignore lint/security/noGlobalEval: a chunk is one function expression
    eval(fs.readFileSync(`dist/command/rules-${family}.js`, 'latin1'))(module);
    return module.exports.rules;
  }
  const packed = new Rulebook(packedShelf(fs.readFileSync('dist/command/rules.jsonl'), loadFamily));

  test('give every example the match that the source gives it', () => {
    const examples = BUILT_IN_RULES.flatMap(({ matches, rejects = [] }) => [...matches, ...rejects]);
    const outcome = (book) => (line) => ({ ...book.match(line), rule: book.match(line)?.rule.id });
    expect(examples.map(outcome(packed))).toEqual(examples.map(outcome(rulebook)));
  });

  test('have every field of their source', () => {
    const plain = (rule, fields) => JSON.stringify(fields.map((field) => rule[field]));
    for (const rule of BUILT_IN_RULES) {
      const fields = Object.keys(rule).filter((field) => field !== 'pattern');
      expect(plain(packed.get(rule.id), fields)).toBe(plain(rule, fields));
    }
  });

  test.each(singleLogCases('field').filter((_, number) => number % 5 === 0))(
    "give the command the library's report of $name",
    async ({ folder }) => {
      const log = path.join(
        folder,
        fs.readdirSync(folder).find((name) => name !== 'expected.json'),
      );
      const { stdout } = await firstfault([log, '--offline', '--json']);
      expect(JSON.parse(stdout)).toEqual(await diagnose(log, { offline: true }));
    },
  );
});

test('no stage is missed by skipping the rows that spell none of its words', () => {
  const rows = [...GENERAL_NAMING, ...STAGE_TABLES.flatMap((table) => table.rows)].filter(({ file }) => !file);
  for (const { name } of rows) {
    const spelt = name.source
      .replace(/\\b|[$^]/g, '')
      .replaceAll('.*', ' ')
      .replace(/\.\+|\\w[+*]/g, 'qq');
    const names = fc.sample(fc.stringMatching(new RegExp(`^(?:${spelt})$`)), { seed: 1, numRuns: 200 });
    const matching = names.filter((words) => name.test(words));
    expect(matching).not.toEqual([]);
    expect(matching.filter((words) => !spellsOne(name, stemsOf(words)))).toEqual([]);
  }
});
