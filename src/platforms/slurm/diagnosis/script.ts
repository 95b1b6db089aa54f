import path from 'node:path';
import { clip, plural } from '../../../model/format.js';
import type { Fact } from '../../../model/report.js';
import type { Category } from '../../../model/vocabulary.js';
import { earlyReader, lostBackslash, stopsAtErrors, unsetIn } from '../../../shell/mistakes.js';
import { fitsPath, outputsOf } from '../../../shell/outputs.js';
import type { ShellCommand, ShellScript } from '../../../shell/script.js';
import { commandsOf, shellOf } from '../records/commands.js';
import { scriptPathOf } from '../records/script.js';
import { type Case, type Findings, fact } from './findings.js';
import { rerun } from './rerun.js';

/** Slurm runs a copy of the script under this name. */
const SHELL_NOTICE = /slurm_script: line (\d+):/;
/** The options whose loss brings each cause about. */
const OPTIONS_BEHIND: Partial<Record<Category, RegExp>> = {
  'host-oom': /\s--mem/,
  'time-limit': /\s(?:--time[= ]|-t)/,
  environment: /\s(?:--gres|--gpus|-G)/,
};
const LONGEST_QUOTE = 160;

interface ScriptCase extends Case {
  name: string;
  shell: ShellScript;
  commands: ShellCommand[];
}

/** What the script itself shows of the fault, the most telling first. One that was edited since shows nothing. */
export function scriptFindings(found: Case): Findings[] {
  const { job, script } = found;
  if (!script || script.isEdited) return [];
  const reading = {
    ...found,
    name: path.basename(scriptPathOf(job) ?? script.name),
    shell: shellOf(script),
    commands: commandsOf(job, script),
  };
  if (!found.analysis.report.cause) return [lateDirectives(reading)];
  return [brokenLine(reading), unsetVariable(reading), lateDirectives(reading), { facts: [failedLine(reading)] }];
}

const quote = ({ lines }: ShellScript, line: number): string => clip(lines[line - 1]?.trim() ?? '', LONGEST_QUOTE);

/** By the shell's own notice, or by the command that wrote the file in which the fault lies. */
function failedLine(reading: ScriptCase): Fact | undefined {
  const { job, shell, commands, analysis } = reading;
  const { fault, report } = analysis;
  const quoted = [...(report.cause?.evidence ?? []), ...report.fallout.flatMap(({ evidence }) => evidence ?? [])];
  const noticed = quoted.map(({ text }) => Number(SHELL_NOTICE.exec(text)?.[1])).find(Boolean);
  const file = fault?.citation.line ? path.posix.resolve(job.workDir ?? '/', fault.citation.file) : '';
  const writers = commands.filter((command) =>
    outputsOf([command]).some((output) => fitsPath(file, path.posix.resolve(job.workDir ?? '/', output.path))),
  );
  const lines = new Set(writers.map((command) => (command.words[0] === 'exec' ? 0 : command.line)));
  const reader = fault?.rule === 'exit/pipe-closed' ? earlyReader(commands) : undefined;
  const line = noticed ?? reader?.line ?? (lines.size === 1 ? [...lines][0] : undefined);
  return fact('Script', !!line && quote(shell, line) && `Line ${line}: ${quote(shell, line)}`);
}

function lateDirectives(reading: ScriptCase): Findings {
  const { shell, name, analysis } = reading;
  const late = shell.lateComments().filter((line) => /^#SBATCH\s+-/.test(shell.lines[line - 1] ?? ''));
  const options = OPTIONS_BEHIND[analysis.report.cause?.category ?? 'unknown'];
  const isAboutGpus =
    /gpu|cuda/i.test(analysis.fault?.message ?? '') || analysis.report.cause?.category !== 'environment';
  const culprit = isAboutGpus ? late.find((line) => options?.test(quote(shell, line))) : undefined;
  const line = culprit ?? late[0];
  if (line === undefined) return {};
  const more = late.length > 1 && `So were ${plural(late.length - 1, 'other #SBATCH line')}.`;
  const facts = [fact('Ignored', `Line ${line} (${quote(shell, line)}) follows a command, so Slurm ignored it.`, more)];
  const action = `Move ${late.length > 1 ? 'every #SBATCH line' : `line ${line}`} of ${name} above the first command, and submit it again.`;
  const expect = '`scontrol show job` shows what that line asks for.';
  return {
    facts,
    next: culprit
      ? {
          kind: 'fix',
          action,
          expect,
          command: rerun(reading).command,
          cost: 'One run, with the resources that the script asks for.',
        }
      : undefined,
  };
}

function unsetVariable(reading: ScriptCase): Findings {
  const { analysis, commands, name } = reading;
  const file = analysis.fault?.captures.path;
  const unset = file === undefined ? undefined : unsetIn(file, commands);
  if (!unset) return {};
  const names = unset.names.map((each) => `$${each}`).join(' and ');
  const action = `Set ${names} in ${name} above line ${unset.line}, or correct its spelling, and submit it again.`;
  return {
    facts: [fact('Unset', `The script does not set ${names}. With that empty, line ${unset.line} gives ${file}.`)],
    next: {
      kind: 'fix',
      action,
      expect: 'The path is whole. `set -u` stops a script at any variable that is unset.',
      ...rerun(reading),
    },
  };
}

/** Only where the log shows that the shell took the rest for a command. */
function brokenLine(reading: ScriptCase): Findings {
  const { shell, commands, logs, name } = reading;
  const lost = lostBackslash(shell, commands);
  const isSeen =
    lost && logs.some(({ events }) => events.some(({ citation }) => citation.text.includes(`: ${lost.stray}: `)));
  if (!lost || !isSeen) return {};
  const { line, stray, hasSpace } = lost;
  const flaw = hasSpace ? 'has text or a space after its backslash' : 'is not joined to the next by a backslash';
  const action = `End line ${line} of ${name} with a backslash, with nothing after it and no blank line or comment below it, and submit it again.`;
  return {
    facts: [
      fact(
        'Backslash',
        `Line ${line} ${flaw}, so its command ran without the rest, and the shell took ${stray} for another.`,
      ),
    ],
    next: { kind: 'fix', action, expect: 'The command gets all its arguments.', ...rerun(reading) },
  };
}

export function ranOn({ job, script, logs, analysis: { fault } }: Case): Fact | undefined {
  if (!script || script.isEdited || !fault || !/^#!.*sh\b/.test(script.text)) return undefined;
  const commands = commandsOf(job, script);
  if (stopsAtErrors(shellOf(script), commands)) return undefined;
  const lines = logs.find(({ file }) => file === fault.citation.file)?.lines ?? 0;
  const isFromScript = fault.fromCommand && fault.witness !== 'scheduler' && !fault.citation.text.includes('srun: ');
  const wentOn =
    job.state === 'COMPLETED' || (isFromScript && lines > (fault.lastLine ?? fault.citation.line ?? lines) + 2);
  const waitsForAll = commands.some(({ words }) => words.join() === 'wait');
  return fact(
    'Ran on',
    wentOn &&
      (waitsForAll
        ? 'A bare `wait` succeeds whatever became of the background commands. Wait for each by its pid, under `set -e`.'
        : 'The script has no `set -e`, so it ran on after the fault. Add `set -eo pipefail` below the #SBATCH lines.'),
  );
}
