import type { Context } from '../../gather/context.js';
import { readText } from '../../io/text.js';
import type { Report } from '../../model/report.js';
import { maskSecrets } from '../../privacy/secrets.js';
import { allText } from '../../privacy/strings.js';

const MOST_OPENINGS = 2;
const OPENING_BYTES = 32 << 10;

/** The one way out: adds excerpts or drops the details, masks secrets, and redacts if asked. */
export async function publish({ why, ...rest }: Report, context: Context, background?: unknown): Promise<Report> {
  const report = context.options.why && why ? { ...rest, why } : rest;
  const { details, ...brief } = report;
  // The records and the log's two ends may tell that a word in the report is a secret or a name, though they are not shown.
  const unshown = [background, await openingsOf(report, context)];
  if (!context.options.details || !details) return sanitise(brief, context, [details, unshown]);
  const excerpts = await (await import('./excerpts.js')).gatherExcerpts(report, context);
  return sanitise({ ...report, details: { ...details, excerpts } }, context, unshown);
}

/** Where a script prints its environment. An object in a bucket would cost another request, so only files are read. */
function openingsOf({ cause, lastWords = [] }: Report, { logSources }: Context): Promise<string[]> {
  const cited = [...(cause?.evidence ?? []), ...lastWords].map(({ file }) => file);
  const files = [...new Set([...cited, ...logSources.keys()])]
    .flatMap((name) => logSources.get(name) ?? [])
    .filter((source) => 'kind' in source || source.modified !== undefined);
  return Promise.all(files.slice(0, MOST_OPENINGS).map((file) => readText(file, OPENING_BYTES).catch(() => '')));
}

/** Masks the secrets in any result, and redacts it if asked. Names and secrets are also learnt from `background`. */
export async function sanitise<Value extends object>(
  value: Value,
  context: Context,
  background?: unknown,
): Promise<Value & Pick<Report, 'redacted'>> {
  const { masker } = context;
  const studied = background ? masker.mask(allText(background)) : '';
  const masked = maskSecrets(value, masker);
  if (!context.options.redact) return masked;
  const redactor = (await import('./redaction.js')).redactorOf(context);
  redactor.study(studied);
  return { ...redactor.data(masked), redacted: redactor.counts() };
}
