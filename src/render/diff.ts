import type { Comparison } from '../model/comparison.js';
import { plural } from '../model/format.js';
import { changeLines } from './changes.js';
import { describeRedaction, describeRun } from './phrases.js';
import { renderJson } from './printable.js';
import { joinBlocks, Layout, type TextStyle } from './text/layout.js';
import { SEE_VERBOSE } from './text/sheet.js';

const LONGEST_TEXT = 200;
const MOST_SHOWN = 10;

interface ComparisonStyle extends TextStyle {
  format?: 'text' | 'json';
  /** For text: every change, uncut. */
  verbose?: boolean;
  /** For text: how many changes to show. */
  most?: number;
}

export function renderComparison(
  comparison: Comparison,
  { format = 'text', verbose, most = MOST_SHOWN, ...style }: ComparisonStyle = {},
): string {
  if (format === 'json') return renderJson(comparison);
  const { good, bad, chosen = '', changes, missing, redacted } = comparison;
  const layout = new Layout(style, verbose ? undefined : LONGEST_TEXT);
  // Where the logs part is shown however much else has changed.
  const parting = changes.find(({ kind }) => kind === 'parting');
  const shown = changes.filter((change, at) => verbose || at < most || change === parting);
  const left = changes.length - shown.length;
  const count = changes.length === 0 ? 'No change found' : plural(changes.length, 'change');
  return joinBlocks([
    layout.headline(`${count} between the good run and the bad one`, 'yellow'),
    [
      ...layout.row('Good', describeRun(good)),
      ...layout.row('', chosen, 'dim'),
      ...layout.row('Bad', describeRun(bad)),
    ],
    changeLines(shown, layout),
    [
      ...layout.row(
        'Missing',
        missing.map(({ what }) => what),
      ),
      ...layout.row('Not shown', left > 0 ? `${plural(left, 'lesser change')} ${SEE_VERBOSE}` : '', 'dim'),
      ...layout.row('Redacted', describeRedaction(redacted), 'dim'),
    ],
  ]);
}
