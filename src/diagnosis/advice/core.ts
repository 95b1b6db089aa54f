import { shellQuote } from '../../model/format.js';
import type { Report } from '../../model/report.js';

/** A core needs no rerun, so it comes before any step but a known fix. */
export function pointToCore(report: Report, core: string): void {
  const command = `firstfault ${shellQuote(core)}`;
  report.facts.unshift({ label: 'Core', value: `A core is here: run \`${command}\`.` });
  if (report.next?.kind === 'fix') return;
  const otherwise = report.next?.command ? ` If it does not, rerun with \`${report.next.command}\`.` : '';
  report.next = {
    kind: 'check',
    action: 'Read the core that was dumped as the job crashed. That takes gdb.',
    command,
    expect: `It names the function that crashed.${otherwise}`,
    cost: 'Seconds, and no rerun.',
  };
}
