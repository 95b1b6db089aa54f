import { sum } from '../../model/collections.js';
import { capitalise, formatBytes, plural, shellQuote } from '../../model/format.js';
import type { Manifest } from '../../model/manifest.js';
import type { Report } from '../../model/report.js';
import { describeRedaction, headline } from '../phrases.js';
import { joinBlocks, Layout, type TextStyle } from './layout.js';

const MOST_LISTED = 6;
const LONGEST_TEXT = 400;

/** What `collect` saved, what it could not, and how to read the folder again. */
export function renderCollection(
  folder: string,
  { files, missing, provenance, redacted }: Manifest,
  report: Report,
  style: TextStyle,
): string {
  const layout = new Layout(style, LONGEST_TEXT);
  const size = formatBytes(sum(files.map(({ bytes }) => bytes)));
  const binary = files.filter(({ role }) => role === 'binary').map(({ path }) => path);
  const privacy = describeRedaction(redacted) || 'Users, hosts and paths remain; --redact replaces them.';
  return joinBlocks([
    layout.headline(`Saved ${plural(files.length, 'file')} (${size}) in ${folder}`, 'green'),
    [
      ...layout.row('Diagnosis', headline(report)),
      ...layout.row('Files', firstFew(files.map(({ path }) => path))),
      ...Object.entries(provenance ?? {}).flatMap(([name, value]) =>
        layout.row(capitalise(name), value ?? 'not found in the evidence: note it yourself'),
      ),
      ...layout.row('Missing', firstFew(missing.map(({ what }) => what))),
      ...layout.row('Privacy', `Secrets are masked. ${privacy}`),
      ...layout.row(
        'Not masked',
        binary.length > 0 ? `Binary files are saved as they were: ${binary.join(', ')}` : '',
        'yellow',
      ),
      ...layout.row('Replay', 'On any machine:'),
      ...layout.command(`firstfault ${shellQuote(folder.replace(/^-/, './-'))} --offline`),
    ],
  ]);
}

function firstFew(items: readonly string[]): readonly string[] {
  if (items.length <= MOST_LISTED) return items;
  return [...items.slice(0, MOST_LISTED - 1), `and ${items.length - MOST_LISTED + 1} more, which manifest.json lists`];
}
