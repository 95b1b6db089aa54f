import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadSite } from '../../src/gather/site.js';
import { diagnose, renderReport } from '../../src/index.js';
import { cuesOf } from '../../src/rules/site/pattern.js';
import { firstfault, scratchFolder } from '../support/cli.js';
import { diagnoseSaved, factOf } from './support.js';

const configFile = (text) => `${scratchFolder({ 'site.yaml': text })}/site.yaml`;
const EXAMPLE = /```yaml\n([^`]*)```/.exec(fs.readFileSync('docs/configuration.md', 'utf8'))[1];
const rule = (fields) => `rules:\n  - id: a\n    category: config\n    summary: Bad.\n    ${fields}\n`;

describe('the site file', { timeout: 60_000 }, () => {
  test("adds the manual's rule, advice and contact to a report", async () => {
    const log = 'starting\nscratchd: purged /scratch/a b/in.h5 after 30 days\n';
    const report = await diagnoseSaved({ 'run.log': log }, { config: configFile(EXAMPLE) });
    expect(report.cause).toMatchObject({ rule: 'site/purged', category: 'missing-file' });
    expect(report.next.command).toBe("restore-scratch '/scratch/a b/in.h5'");
    expect(factOf(report, 'Site advice')).toContain('/project');
    expect(factOf(report, 'Support')).toContain('example.org');
  });

  test("reads the site's, the user's and the named file, in that order", async () => {
    const home = scratchFolder({
      'firstfault/config.yaml': 'support: mine\nadvice: {environment: B}\n',
      'run.log': 'sh: 1: bwa: not found\n',
    });
    const env = { FIRSTFAULT_CONFIG: configFile('support: theirs\nadvice: {environment: A}\n'), XDG_CONFIG_HOME: home };
    const { stdout } = await firstfault(
      [`${home}/run.log`, '--json', '--config', configFile('advice: {environment: C}\n')],
      { env },
    );
    expect(['Support', 'Site advice'].map((label) => factOf(JSON.parse(stdout), label))).toEqual(['mine', 'C']);
  });

  test('takes an empty file, a lone value for a list, and names as they were typed', async () => {
    expect((await loadSite(configFile('# nothing yet\n'))).rules).toEqual([]);
    expect(await loadSite(configFile('\ufefflogs: /l/%j.out\r\nredact: [no, 0123]\r\n'))).toMatchObject({
      logs: ['/l/%j.out'],
      redact: ['no', '0123'],
    });
  });

  test.each([
    ['suport: x\n', ':1: suport is not a setting'],
    ['- a\n', ':1: the file must be a set of'],
    ['support: a\nsupport: b\n', ':2: this is not valid YAML'],
    ['logs:\n  - /logs/latest.out\n', ":2: logs[0] must hold the job's id"],
    ['advice:\n  oom: x\n', ':2: advice.oom is neither'],
    [rule('action: x'), ':2: rules[0].pattern is required'],
    [rule("pattern: 'disk(?=full)'"), ':5: rules[0].pattern is not an RE2 pattern'],
    [rule('pattern: "disk \\d"'), 'Put a pattern in single quotes'],
    [rule("pattern: '\\d+'"), ':5: rules[0].pattern has no fixed words'],
    [rule('pattern: disk full\n    matches: [disk empty]'), ':6: rules[0].matches[0] does not match'],
    [rule('pattern: disk full\n    action: Free {path}'), ':6: rules[0].action uses {path}'],
    [rule("pattern: disk (?<path>.+)\n    command: du '{path}'"), ':6: rules[0].command has a {group} inside quotes'],
  ])('names the file and the key for %j', async (text, message) => {
    const file = configFile(text);
    const error = await loadSite(file).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'usage', message: expect.stringContaining(message) });
    expect(error.message).toContain(file);
  });

  test('refuses a named file that is not there', async () => {
    await expect(loadSite('/no/such.yaml')).rejects.toThrow('/no/such.yaml cannot be read: it does not exist');
  });

  test('finishes on a pattern that would backtrack for ever', async () => {
    const { rules } = await loadSite(configFile(rule("pattern: 'quota (a+)+$'")));
    expect(rules[0].pattern.exec(`quota ${'a'.repeat(4000)}!`)).toBeNull();
  });

  test.each([
    ['(?i)Licence server (\\S+) is down', ['licence server ']],
    ['quota hit|\\d+ inodes?', ['quota hit', 'inode']],
    ['\\w+error: lost mount', ['lost mount']],
    ['(disk|inode) full|\\d+', undefined],
  ])('finds the cues of %s', (pattern, cues) => {
    expect(cuesOf(pattern)).toEqual(cues);
  });
});

describe("a site's own words", () => {
  const FOLDER = 'test/fixtures/site-rule-action';
  const options = { offline: true, config: `${FOLDER}/site.yaml` };

  test("a rule's action is the next step of a job, and of an array's group", async () => {
    expect((await diagnose(`${FOLDER}/evidence`, options)).next.action).toBe('Use /work instead.');
    const config = configFile(rule("pattern: 'No such file or directory: .data/S\\d+.csv.'\n    action: Stage it in."));
    const { next, groups } = await diagnose(`${FOLDER}/array/evidence`, { offline: true, config });
    expect([next.action, groups[0].next.action]).toEqual(['Stage it in.', 'Stage it in.']);
  });

  test('advice is shown for a later group too', async () => {
    expect(await renderReport(await diagnose(`${FOLDER}/array/evidence`, options))).toContain('Partition bigmem');
  });
});
