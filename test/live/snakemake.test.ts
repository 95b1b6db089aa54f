import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { diagnose } from '../../src/index.js';
import { scratchFolder } from '../support/cli.js';
import { startSlurmLab } from './support/slurm-lab.js';

const lab = startSlurmLab();

const FAULTY = `
rule all:
    input: expand("out/{s}.{kind}", s=["a", "b", "c"], kind=["logged", "bare", "python", "unwritten"])
rule logged:
    output: "out/{s}.logged"
    log: "logs/{s}.log"
    shell: "echo 'No space left on device' > /dev/null; (test {wildcards.s} = a || no-such-aligner) 2> {log}; touch {output}"
rule bare:
    output: "out/{s}.bare"
    shell: "cat data/{wildcards.s}.txt > {output}"
rule python:
    output: "out/{s}.python"
    run:
        {"a": 1, "b": 2}[wildcards.s]
        open(output[0], "w").close()
rule unwritten:
    output: "out/{s}.unwritten"
    shell: "test {wildcards.s} = b || touch {output}"
`;

function snakemake(folder, ...args) {
  const output = fs.openSync(path.join(folder, 'run.out'), 'w');
  const { error } = spawnSync('snakemake', ['--cores', '1', ...args], {
    cwd: folder,
    stdio: ['ignore', output, output],
  });
  fs.closeSync(output);
  if (error) throw error;
  return diagnose([folder], { offline: true });
}

describe("Debian's Snakemake, alone", { timeout: 120_000 }, () => {
  test('each failed rule is a group, with its own cause and its wildcards', async () => {
    const folder = scratchFolder({ Snakefile: FAULTY });
    const { groups, subject } = await snakemake(folder, '--keep-going', '--printshellcmds', '--latency-wait', '0');
    const found = groups.map(({ task, category, members }) => [
      task,
      category,
      members.map(({ sample }) => sample).sort(),
    ]);
    expect(found.sort()).toEqual([
      ['bare', 'missing-file', ['s=a', 's=b', 's=c']],
      ['logged', 'environment', ['s=b', 's=c']],
      ['python', 'config', ['s=c']],
      ['unwritten', 'missing-file', ['s=b']],
    ]);
    expect(subject.members.byStatus).toEqual({ done: 5, failed: 7, 'not started': 1 });
  });

  test('a slip in the Snakefile, then a missing input, then a finished run', async () => {
    const rule = (input) => `rule copy:\n    input: ${input}\n    output: "b.txt"\n    shell: "cp {input} {output}"\n`;
    const folder = scratchFolder({ Snakefile: rule('SOURCE') });
    const slip = await snakemake(folder);
    expect([slip.cause.category, slip.cause.owner.frame]).toEqual(['config', `${folder}/Snakefile:2`]);
    fs.writeFileSync(path.join(folder, 'Snakefile'), rule('"a.txt"'));
    expect((await snakemake(folder)).cause.summary).toContain('Rule copy needs a.txt');
    fs.writeFileSync(path.join(folder, 'a.txt'), '');
    expect(await snakemake(folder)).toMatchObject({ outcome: 'succeeded', cause: null });
  });
});

describe.skipIf(!lab)("Debian's Snakemake, submitting to Slurm", { timeout: 300_000 }, () => {
  test("a child that runs out of memory gets its rule's memory raised, whichever way it is reached", async () => {
    const Snakefile = `rule big:\n    output: "big.txt"\n    resources: mem_mb=250\n    shell: "head -c 600M /dev/zero | tail -n 1 > /dev/null; touch {output}"\n`;
    const submit = 'sbatch --parsable --mem={resources.mem_mb} -o logs/{rule}-%j.out';
    const { id, folder } = await lab.runJob(`snakemake --jobs 1 --cluster '${submit}'`, {
      args: ['--mem=400M'],
      files: { Snakefile, 'logs/.keep': '' },
    });
    const [, child] = /big-(\d+)/.exec(fs.readdirSync(path.join(folder, 'logs')).join());
    await lab.waitFor(child);
    const reports = {};
    for (const args of [[id], [folder], [child]]) {
      const report = JSON.parse((await lab.firstfault([...args, '--json'])).stdout);
      expect(report.cause.category, args[0]).toBe('host-oom');
      expect(report.next.action).toContain('`mem_mb` from 250 to 500 under `resources:` in rule big');
      expect(report.next.command).toBeUndefined();
      expect(
        report.facts.concat(report.groups[0]?.facts ?? []).find(({ label }) => label === 'Memory').value,
      ).toContain('250M');
      reports[args[0]] = report;
    }
    expect(reports[id].cause.unit).toBe(`rule big, batch job ${child}`);
    expect(reports[child].facts[0].value).toBe('Snakemake ran rule big in this job.');

    await lab.firstfault(['collect', id, '-o', `${folder}/evidence`]);
    const saved = JSON.parse((await lab.firstfault([`${folder}/evidence`, '--offline', '--json'])).stdout);
    expect([saved.subject.label, saved.cause.summary, saved.next]).toEqual([
      reports[id].subject.label,
      reports[id].cause.summary,
      reports[id].next,
    ]);
  });
});
