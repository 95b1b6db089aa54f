import { formatBytes, formatDuration, plural } from '../../model/format.js';
import type { Details, MemoryUse } from '../../model/report.js';
import { type Content, html } from './markup.js';
import { bar, section } from './page.js';

const NEARLY_FULL = 0.9;
const MOST_RANKS = 8;

export function memoryBars(memory: readonly MemoryUse[]): Content {
  const rows = memory.map(({ label, peakBytes, limitBytes }) => {
    const share = peakBytes / limitBytes;
    const amount = `${formatBytes(peakBytes)} of ${formatBytes(limitBytes)}`;
    return html`<dt>${label}</dt><dd class="${share >= NEARLY_FULL && 'bad'}">${bar(share, amount)}</dd>
      <dd>${amount} (${Math.round(100 * share)}%)</dd>`;
  });
  return (
    rows.length > 0 &&
    html`<dl class="meters">${rows}</dl><p class="note">Use is sampled, so the true peak may be higher.</p>`
  );
}

/** The straggler, which comes first, beside the slowest of its peers. */
export function lagBars({ lag }: Details): Content {
  const [slowest] = lag?.ranks ?? [];
  if (!lag || !slowest) return null;
  const rows = lag.ranks.slice(0, MOST_RANKS).map(({ rank, seconds }) => {
    const time = formatDuration(seconds);
    return html`<dt>Rank ${rank}</dt><dd class="${rank === slowest.rank && 'bad'}">${bar(seconds / slowest.seconds, time)}</dd><dd>${time}</dd>`;
  });
  const rest = lag.ranks.length - rows.length;
  const note = rest > 0 && html`<p class="note">And ${plural(rest, 'other rank')}, no slower than these.</p>`;
  return section(
    `Time ${lag.stage ? `in ${lag.stage}` : 'per step'}, by rank`,
    html`<dl class="meters">${rows}</dl>${note}`,
  );
}
