import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { collect, diagnose, renderReport, renderSweep, sweep } from '../../src/index.js';
import { maskSecrets } from '../../src/privacy/secrets.js';
import { FORMATS } from '../../src/render/formats.js';
import { connectInProcess } from '../mcp/client.js';
import { scratchFolder } from '../support/cli.js';

const SEED = 20_260_101;

const capital = (word) => word[0].toUpperCase() + word.slice(1);
const CASES = [
  (words) => words.join('_'),
  (words) => words.join('_').toUpperCase(),
  (words) => words.join('-'),
  (words) => words.join('.'),
  (words) => words.map(capital).join(''),
  ([first, ...rest]) => first + rest.map(capital).join(''),
];
const name = fc
  .tuple(
    fc.constantFrom('', 'db', 'my lab', 'zenodo', 'azure openai', 's3'),
    fc.constantFrom(
      'password',
      'passwd',
      'passphrase',
      'secret',
      'api key',
      'key',
      'token',
      'credential',
      'pwd',
      'pat',
    ),
    fc.constantFrom('', 'prod', 'write', '2', 'b64'),
    fc.constantFrom(...CASES),
  )
  .map(([before, core, after, write]) => write(`${before} ${core} ${after}`.trim().split(' ')));

/** `N` is the name and `§` the secret. */
const SYNTAXES = [
  'N=§',
  'N = "§"',
  'N: §',
  "+ export N='§'",
  'declare -x N="§"',
  'setenv N §',
  'run --N § --lr 1',
  'run --N=§',
  "['run', '--N', '§']",
  '["run", "--N",\n    "§"]',
  '{"N": "§", "n": 1}',
  '"{\\"N\\": \\"§\\"}"',
  "{'N': ['§']}",
  "[('N', '§')]",
  "env['N'] = b'§'",
  '{"name":"N","value":"§"}',
  '- name: N\n  value: §',
  'N:\n  - §',
  'N ............ §',
  '| N | § |',
  'N\t§',
  'N      §',
  '<N>§</N>',
  'N <- "§"',
  ":N => '§'",
  'Using N §',
  '\x1b[36mN\x1b[0m=\x1b[35m§\x1b[0m',
];
const PREFIXES = ['', '[rank3]: ', '12: ', '[default0]:', '2025-06-02 10:00:00,120 INFO ', '(Worker pid=41) '];
// None gives itself away: only its name can.
const secret = fc.oneof(
  ...[/^[a-f][0-9][a-f0-9]{30}$/, /^([a-z]{1,2}[0-9]){8}$/, /^([A-Z][a-z][0-9]){5}$/].map((pattern) =>
    fc.noBias(fc.stringMatching(pattern)),
  ),
);
const form = fc
  .record({ name, secret, syntax: fc.constantFrom(...SYNTAXES), prefix: fc.constantFrom(...PREFIXES) })
  .map(({ name, secret, syntax, prefix }) => ({
    secret,
    text: syntax
      .replace(/\bN\b|(?<=m)N/g, name)
      .replace('§', secret)
      .replace(/^/gm, prefix),
  }));

it('masks the value of any name, in any syntax, behind any prefix, and nothing else', () => {
  fc.assert(
    fc.property(form, ({ text, secret }) => {
      expect(maskSecrets(text)).toBe(text.replace(secret, '[masked]'));
    }),
    { seed: SEED, numRuns: 3000, endOnFailure: true },
  );
});

it('shows no part of a secret in any format, in collect, in sweep or over MCP', async () => {
  const forms = fc.sample(form, { seed: SEED, numRuns: 120 });
  const inFaults = forms.filter(({ text }) => !text.includes('\n')).slice(0, 24);
  // Each fault's line is of another length, so that each cut falls inside some secret.
  const faults = inFaults.map(({ text }, at) => {
    const padding = 'and so on '.repeat([0, 8, 13, 17, 96, 196][at % 6]);
    return `Traceback (most recent call last):\n  File "up.py", line 3, in <module>\nValueError: ${padding}${text}\n`;
  });
  const logs = faults.map((fault, at) => {
    const before = forms.slice(5 * at, 5 * at + 5).filter((each) => !inFaults.includes(each));
    return [`job-${at}.log`, `${before.map(({ text }) => `${text}\n`).join('')}${fault}`];
  });
  const folder = scratchFolder(Object.fromEntries(logs));
  const { call } = await connectInProcess({ cwd: folder });
  const swept = await sweep(folder, { workers: 1 });
  const outputs = await Promise.all(
    ['text', 'json', 'csv', 'jsonl', 'markdown', 'html'].map((format) => renderSweep(swept, { format })),
  );
  for (const [file] of logs) {
    const log = path.join(folder, file);
    const report = await diagnose(log, { offline: true, details: true });
    for (const format of FORMATS) outputs.push(await renderReport(report, { format, verbose: true }));
    const output = path.join(scratchFolder(), 'kept');
    await collect(log, { output, offline: true });
    for (const saved of fs.readdirSync(output, { recursive: true, withFileTypes: true }))
      if (saved.isFile()) outputs.push(fs.readFileSync(path.join(saved.parentPath, saved.name), 'utf8'));
    outputs.push(JSON.stringify([await call('diagnose', { target: log }), await call('read_log', { file: log })]));
  }
  const shown = outputs.join('\n');
  expect(shown).toContain('ValueError: and so on');
  const leaked = forms.filter(({ secret }) => shown.includes(secret.slice(0, 8)) || shown.includes(secret.slice(-8)));
  expect(leaked).toEqual([]);
});
