import type { Context } from '../../gather/context.js';
import type { Report } from '../../model/report.js';
import { maskSecrets } from '../../privacy/secrets.js';
import { allText } from '../../privacy/strings.js';

/** The one way out: adds excerpts or drops the details, masks secrets, and redacts if asked. */
export async function publish({ why, ...rest }: Report, context: Context, background?: unknown): Promise<Report> {
  const report = context.options.why && why ? { ...rest, why } : rest;
  const { details, ...brief } = report;
  // The records and the log's end may tell that a word in the report is a secret or a name, even when they are not shown.
  if (!context.options.details || !details)
    return sanitise(brief, context, background ? [details, background] : details);
  const excerpts = await (await import('./excerpts.js')).gatherExcerpts(report, context);
  return sanitise({ ...report, details: { ...details, excerpts } }, context, background);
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
