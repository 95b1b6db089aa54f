import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { createProgram } from '../../src/cli/program.js';
import { firstfault, scratchFolder } from '../support/cli.js';
import { connectInProcess } from './client.js';

const SKILLS = fs.readdirSync('skills');
const read = (skill) => fs.readFileSync(`skills/${skill}/SKILL.md`, 'utf8');
const codeSpans = (text) => [...text.replace(/```[^`]*```/g, '').matchAll(/`([^`]+)`/g)].map(([, span]) => span);

describe.each(SKILLS)('%s', (skill) => {
  const text = read(skill);

  test('is in the Agent Skills format, and short', () => {
    const { name, description } = parse(/^---\n(.*?)\n---\n/s.exec(text)[1]);
    expect(name).toBe(skill);
    expect(name).toMatch(/^[a-z\d]+(-[a-z\d]+)*$/);
    expect(description.length).toBeGreaterThan(50);
    expect(description.length).toBeLessThanOrEqual(1024);
    expect(text.split('\n').length).toBeLessThan(60);
  });

  test('names only tools that the server has', async () => {
    const { client } = await connectInProcess();
    const tools = (await client.listTools()).tools.map((tool) => tool.name);
    const named = codeSpans(text).filter((span) => /^[a-z]+(_[a-z]+)+$|^diagnose$/.test(span));
    expect(named).toContain('diagnose');
    expect(tools).toEqual(expect.arrayContaining(named));
  });

  test('names only commands that parse', async () => {
    const commands = codeSpans(text).filter((span) => span.startsWith('firstfault '));
    expect(commands.length).toBeGreaterThan(3);
    for (const command of commands) {
      const words = command
        .replace(/\bPID\b/, '1')
        .split(/\s+/)
        .slice(1);
      // Any other word would be taken for a file, and a missing command would pass.
      const expected = /^[a-z]+$/.test(words[0]) && words[0] !== 'evidence' ? words[0] : 'firstfault';
      expect(await commandReachedBy(words), command).toBe(expected);
    }
  });
});

async function commandReachedBy(words) {
  const program = createProgram();
  let reached = '';
  for (const command of [program, ...program.commands]) {
    command.action(() => {
      reached = command.name();
    });
  }
  await program.parseAsync(words, { from: 'user' });
  return reached;
}

describe('skills install', () => {
  test('copies them, by default where Claude Code looks', async () => {
    const cwd = scratchFolder();
    expect((await firstfault(['skills', 'install'], { cwd })).status).toBe(0);
    for (const skill of SKILLS) {
      expect(fs.readFileSync(path.join(cwd, '.claude/skills', skill, 'SKILL.md'), 'utf8')).toBe(read(skill));
    }
    const again = await firstfault(['skills', 'install'], { cwd });
    expect([again.status, again.stdout.match(/unchanged/g).length]).toEqual([0, SKILLS.length]);
  });

  test('never loses an edited skill', async () => {
    const file = `${SKILLS[0]}/SKILL.md`;
    const folder = scratchFolder({ [file]: 'mine' });
    const kept = await firstfault(['skills', 'install', '--dir', folder]);
    expect([kept.status, fs.readFileSync(path.join(folder, file), 'utf8')]).toEqual([2, 'mine']);
    expect(kept.stderr).toContain('--force');

    expect((await firstfault(['skills', 'install', '--dir', folder, '--force'])).status).toBe(0);
    expect(fs.readFileSync(path.join(folder, file), 'utf8')).toBe(read(SKILLS[0]));
    expect(fs.readFileSync(path.join(folder, `${file}.bak`), 'utf8')).toBe('mine');
  });

  test('says what to do when the folder cannot be made', async () => {
    const { status, stderr } = await firstfault(['skills', 'install', '--dir', `${scratchFolder({ a: '' })}/a`]);
    expect(status).toBe(2);
    expect(stderr).toMatch(/Cannot write .*--dir/);
  });
});
