import { textBlocks } from '../../io/line-blocks.js';
import { readText } from '../../io/text.js';
import { FirstfaultError } from '../../model/errors.js';
import type { ByteSource } from '../../model/evidence.js';
import type { SweepPage, SweepPlan } from '../../model/sweep.js';
import { VERSION } from '../../model/version.js';

// A plan is JSON Lines: a heading, pages of tasks, and a last line that shows that nothing was cut off.
const HEADING = '{"firstfaultPlan":';
const LONGEST_HEADING = 1 << 16;
const LAST_LINE = '"end"';
const TASKS_PER_LINE = 2000;

export async function* planLines({ source, scope, archive, pages }: SweepPlan): AsyncGenerator<string> {
  yield `${JSON.stringify({ firstfaultPlan: VERSION, source, scope, archive })}\n`;
  for await (const { tasks, share } of pages) {
    for (let at = 0; at < tasks.length; at += TASKS_PER_LINE) {
      yield `${JSON.stringify({ share, tasks: tasks.slice(at, at + TASKS_PER_LINE) })}\n`;
    }
  }
  yield `${LAST_LINE}\n`;
}

export async function readPlan(file: ByteSource): Promise<SweepPlan> {
  const [heading = ''] = (await readText(file, LONGEST_HEADING)).split('\n');
  if (!heading.startsWith(HEADING)) {
    const remedy = `sweep its folder, or run \`firstfault\` without \`sweep\` for one job`;
    throw new FirstfaultError(
      'usage',
      `${file.name} is not a folder, an archive or a plan from --save-plan; ${remedy}.`,
    );
  }
  const { firstfaultPlan, source, scope, archive } = parse<{ firstfaultPlan: string } & SweepPlan>(heading, file);
  if (firstfaultPlan !== VERSION) throw unusable(file, `is from firstfault ${firstfaultPlan}, and this is ${VERSION}`);
  return { source, scope, archive, pages: pagesIn(file) };
}

async function* pagesIn(file: ByteSource): AsyncGenerator<SweepPage> {
  for await (const line of linesOf(file)) {
    if (line.trim() === LAST_LINE) return;
    if (line.startsWith(HEADING)) continue;
    const page = parse<SweepPage | null>(line, file);
    if (!Array.isArray(page?.tasks)) throw unusable(file, 'is damaged');
    yield page;
  }
  throw unusable(file, 'is cut short');
}

async function* linesOf(file: ByteSource): AsyncGenerator<string> {
  let rest = '';
  for await (const block of textBlocks(file)) {
    const lines = (rest + block).split('\n');
    rest = lines.pop() as string;
    yield* lines;
  }
  if (rest !== '') yield rest;
}

function parse<Value>(line: string, file: ByteSource): Value {
  try {
    return JSON.parse(line);
  } catch {
    throw unusable(file, 'is damaged or cut short');
  }
}

function unusable({ name }: ByteSource, problem: string): Error {
  return new FirstfaultError('no-evidence', `The plan ${name} ${problem}; make it again with --save-plan.`);
}
