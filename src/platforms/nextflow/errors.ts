import path from 'node:path';
import type { Frame } from '../../model/event.js';
import { clip } from '../../model/format.js';
import type { Citation } from '../../model/report.js';
import { dedent, type ManagerError, type TaskFailure } from '../workflow/run.js';

/** The headings of a task's error report. What stands under each is indented. */
export const SECTION =
  /^(Caused by|Command (?:executed|exit status|output|error|log|wrapper)|Source block|When block|Work dir|Container)(?: \[.*\])?:$/;
/** Reasons that say only that the task ended badly, which leaves the cause to its output. */
const BARE_ENDING = /terminated with an error exit status|terminated for an unknown reason|^Failed to submit process/;
const EXIT_STATUS = /terminated with an error exit status \((\d+)\)/;
const CHECK_SCRIPT = /-- Check script '(?<file>[^']+)' at line: (?<line>\d+)/;
const SCRIPT_FRAME = /^\s*at \S+\((?<file>[^():]+\.nf|Script_\w+):(?<line>\d+)\)/;
const JAVA_FRAME = /^\s*at \S+\(|^\s*\.\.\. \d+ (?:more|common)/;
const COMPILED_FILE = /^- file : (\S.*)|config file: '([^']+)'/;
const COMPILER_MESSAGE =
  /^\s*(?:- cause: |\S*(?:Script\w+|_nf_\w+)\S*: \d+: )?(?<message>.*?) ?@ line (?<line>\d+), column/;
/** The message is on a later line. */
const EMPTY_HEADING = /^(?:@unknown|Operation aborted|\W*)$/;
/** The strict parser's, since 25.04. */
export const PARSER_MESSAGE = /^Error (?<file>\S+):(?<line>\d+):\d+: (?<message>.+)/;

/** Java's message may say little, as `Input length = 1` does, where its type or its stack shows what went on. */
const CRASHES: [line: RegExp, meaning: Partial<ManagerError>][] = [
  [
    /^java\.nio\.charset\.(?:MalformedInput|UnmappableCharacter)Exception/,
    {
      category: 'input-data',
      summary: 'A file that the workflow itself reads, as with splitCsv, is not text in the expected encoding.',
      remedy: {
        kind: 'fix',
        action: 'Save that table or list as plain UTF-8: `file` shows which is not. Then rerun with -resume.',
        expect: 'Nextflow reads it, and starts its tasks.',
      },
    },
  ],
  [
    /K8sDriverLauncher\.printK8sPodOutput/,
    {
      category: 'network',
      summary: 'The connection to the Kubernetes pod that runs the workflow broke.',
      remedy: {
        kind: 'check',
        action:
          'Find that pod with `kubectl get pods`, and give its `kubectl logs` to firstfault before you start another.',
        expect: 'It is running still, or its log shows how the workflow ended.',
      },
    },
  ],
];

/** `ALIGN (s1)` is the process ALIGN at work on s1. A task with no tag has its number there. */
export function splitName(name: string): Pick<TaskFailure, 'task' | 'sample'> {
  const [, task = name, tag] = /^(\S+) \((.*)\)$/.exec(name) ?? [];
  return { task, sample: tag === undefined || /^\d{1,6}$/.test(tag) ? undefined : tag };
}

/** `4f/a1b2c3`, as the console shows a work folder. */
export function hashOf(workFolder: string): string | undefined {
  return /([0-9a-f]{2}\/[0-9a-f]{6})[0-9a-f]*\/?$/.exec(workFolder)?.[1];
}

/** What Nextflow's reason for a task's failure adds to it. `message` is the first line's, without its prefixes. */
export function readReason(message: string, lines: Citation[]): Partial<TaskFailure> {
  const [citation] = lines;
  if (!citation) return {};
  if (!BARE_ENDING.test(message)) {
    const frame = frameIn(lines, CHECK_SCRIPT);
    const error: ManagerError = {
      lines,
      message: message.replace(/ -- Check script .*/, ''),
      category: frame ? 'config' : 'application',
      frame,
      lacksOutput: message.startsWith('Missing output file'),
    };
    return { error };
  }
  if (message.startsWith('Failed to submit')) return { notice: citation, isRefused: true, isLocal: false };
  const code = EXIT_STATUS.exec(message)?.[1];
  return { notice: citation, exit: code === undefined ? undefined : { code: Number(code), citation } };
}

/** The report under `Error executing process`. */
export function readTaskReport(body: readonly Citation[]): Partial<TaskFailure> {
  const sections = new Map<string, Citation[]>();
  let current: Citation[] = [];
  for (const line of body) {
    const heading = SECTION.exec(line.text)?.[1];
    if (heading) {
      current = [];
      sections.set(heading, current);
    } else if (line.text.startsWith(' ') && line.text !== '  (empty)') current.push(dedent(line, '  '));
    // Java's stack follows the reason, and repeats it.
    else if (line.text && current === sections.get('Caused by')) current = [];
  }
  const reason = (sections.get('Caused by') ?? []).filter(({ text }) => text.trim());
  const streams = ['error', 'log', 'wrapper', 'output'].map((name) => sections.get(`Command ${name}`) ?? []);
  return {
    ...readReason(reason[0]?.text ?? '', reason),
    quoted: streams.filter((lines) => lines.length > 0),
    isSilent: sections.has('Command output') && streams.every((lines) => lines.length === 0),
    script: sections.get('Command executed')?.map(({ text }) => text),
    workFolder: sections.get('Work dir')?.[0]?.text,
  };
}

/** An error outside any task. `scripts` gives the file behind each compiled script's name. */
export function readError(heading: string, all: Citation[], scripts: ReadonlyMap<string, string>): ManagerError {
  const lines = all.filter(({ text }) => /[a-z]/i.test(text) && !JAVA_FRAME.test(text));
  const compiled = readCompilerError(lines);
  if (compiled) return compiled;
  const thrown = frameIn(all, SCRIPT_FRAME);
  const script = thrown && (thrown.file.endsWith('.nf') ? thrown.file : scripts.get(thrown.file));
  const frame = frameIn(all, CHECK_SCRIPT) ?? (thrown && script ? { ...thrown, file: script } : undefined);
  const isCrash = !thrown && all.some(({ text }) => /^java\.\S+(?:Exception|Error)\b/.test(text));
  // Of a file that it cannot use, Java's message is the bare path, and the type says what is wrong.
  const ofFile = all.find(({ text }) => text.startsWith('java.nio.file.') && text.endsWith(`Exception: ${heading}`));
  if (ofFile) return { lines: [ofFile], message: ofFile.text, category: 'application', frame };
  const told = EMPTY_HEADING.test(heading) && lines.length > 1 ? lines.slice(1) : lines;
  const first =
    told.find(({ text }) => /[a-z]/.test(text) && !/^[\w.]+Exception: *$/.test(text)) ?? (all[0] as Citation);
  const message = (first === all[0] ? heading : first.text)
    .replace(/^(?:\w+\.)+\w+(?:Exception|Invocation): /, '')
    .trim();
  // A list of refused parameters, and a configuration's own error, stand under a general heading.
  const detail = told.find(({ text }) => /^\s*\* /.test(text)) ?? (COMPILED_FILE.test(heading) ? told[1] : undefined);
  return {
    lines: [...new Set([first, ...(detail ? [detail] : []), ...told.slice(told.indexOf(first))])],
    message,
    summary: detail && clip(`${message.replace(/(?:: '.*|[:!.])$/, '')}: ${detail.text.replace(/^[\s*]+/, '')}`, 240),
    category: isCrash ? 'application' : 'config',
    frame,
    ...CRASHES.find(([line]) => all.some(({ text }) => line.test(text)))?.[1],
  };
}

function readCompilerError(lines: Citation[]): ManagerError | undefined {
  for (const citation of lines) {
    const found = (PARSER_MESSAGE.exec(citation.text) ?? COMPILER_MESSAGE.exec(citation.text))?.groups;
    if (!found?.message) continue;
    const named = lines.map(({ text }) => COMPILED_FILE.exec(text)).find(Boolean);
    const file = found.file ?? named?.[1] ?? named?.[2];
    // Groovy gives up on a whole block, and points at its opening.
    const action = `Look for a missing or stray quote, comma or bracket inside the block that opens at line ${found.line}.`;
    const isOfBlock = found.message === "Unexpected input: '{'";
    return {
      lines: [...new Set([citation, ...lines.slice(0, 1)])],
      message: found.message,
      summary: clip(`Nextflow could not parse ${file ? path.basename(file) : 'the script'}: ${found.message}`, 160),
      remedy: isOfBlock ? { kind: 'fix', action, expect: 'Nextflow parses the file.' } : undefined,
      category: 'config',
      frame: file === undefined ? undefined : { file, line: Number(found.line), name: '' },
    };
  }
  return undefined;
}

function frameIn(lines: readonly Citation[], pattern: RegExp): Frame | undefined {
  const found = lines.map(({ text }) => pattern.exec(text)).find(Boolean)?.groups;
  return found?.file ? { file: found.file, line: Number(found.line), name: '' } : undefined;
}
