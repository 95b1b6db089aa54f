import { createHash } from 'node:crypto';

/** Nextflow's own messages, around tasks that are made up. The benchmark uses them too. */
export const WORK = '/scratch/lab/proj/work';

export function folderOf(name) {
  const hash = createHash('md5').update(name).digest('hex');
  return `${hash.slice(0, 2)}/${hash.slice(2)}`;
}

const tagOf = (name) => `[${folderOf(name).slice(0, 9)}]`;
const entry = (level, logger, message) =>
  `Mar-04 10:15:02.117 [Task monitor] ${level} nextflow.${logger} - ${message}\n`;
const exited = (name, code) => `Process \`${name}\` terminated with an error exit status (${code})`;

export const opening = (run = 'calm_lichen', command = 'run main.nf') =>
  entry('DEBUG', 'cli.Launcher', `$> nextflow ${command}`) +
  entry('DEBUG', 'cli.CmdRun', 'N E X T F L O W  ~  version 24.10.4') +
  entry('DEBUG', 'Session', `Run name: ${run}`) +
  entry('DEBUG', 'Session', `Work-dir: ${WORK} [nfs]`);

export const banner = (run = 'calm_lichen') =>
  `N E X T F L O W  ~  version 24.10.4\nLaunching \`main.nf\` [${run}] DSL2 - revision: ea1947b4bd\n`;

export const submitted = (name) => `${tagOf(name)} Submitted process > ${name}\n`;

export function ran(name, code = 0, jobId = undefined) {
  const handler = `${jobId ? `jobId: ${jobId}; ` : ''}id: 1; name: ${name}; status: COMPLETED; exit: ${code}; error: -; workDir: ${WORK}/${folderOf(name)}`;
  return (
    entry('INFO ', 'Session', submitted(name).trimEnd()) +
    entry('DEBUG', 'processor.TaskPollingMonitor', `Task completed > TaskHandler[${handler}]`)
  );
}

export const noted = (name, code, fate) =>
  entry('INFO ', 'processor.TaskProcessor', `${tagOf(name)} NOTE: ${exited(name, code)} -- ${fate}`);

/** The report of a failed task, as the console has it. */
export function taskReport(
  name,
  { code = 1, reason = exited(name, code), script = 'align reads.fq', stderr = [] } = {},
) {
  const sections = {
    'Caused by': [reason],
    'Command executed': script.split('\n'),
    'Command exit status': [code],
    'Command output': ['(empty)'],
    'Command error': stderr,
    'Work dir': [`${WORK}/${folderOf(name)}`],
  };
  const text = Object.entries(sections)
    .filter(([, lines]) => lines.length > 0)
    .map(([heading, lines]) => `\n${heading}:\n${lines.map((line) => `  ${line}\n`).join('')}`);
  return `ERROR ~ Error executing process > '${name}'\n${text.join('')}`;
}

export const logged = (report) => entry('ERROR', 'processor.TaskProcessor', report.replace('ERROR ~ ', ''));
export const launcher = (level, message) => entry(level, 'cli.Launcher', message);
export const aborted = (cause) => entry('DEBUG', 'Session', `Session aborted -- Cause: ${cause}`);
export const GOODBYE = entry('DEBUG', 'script.ScriptRunner', '> Execution complete -- Goodbye');
