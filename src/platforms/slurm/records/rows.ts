import { errorMessage, FirstfaultError } from '../../../model/errors.js';
import type { Citation } from '../../../model/report.js';
import { isHeaderlessRow, isTableHeader, plainText } from './recognise.js';
import type { ParsedRows, Row } from './row.js';
import { readSacctJson } from './sacct-json.js';
import { continuesScontrolBlock, opensScontrolBlock, readScontrolBlock } from './scontrol.js';
import { continuesSeffBlock, opensSeffBlock, readSeffBlock } from './seff.js';
import { Table } from './table.js';

const BLOCKS = [
  { opens: opensScontrolBlock, continues: continuesScontrolBlock, read: readScontrolBlock },
  { opens: opensSeffBlock, continues: continuesSeffBlock, read: readSeffBlock },
];

/** The records in one command's output, or in a paste of several. */
export function readRows(text: string, file: string): ParsedRows {
  if (/^\s*\{/.test(text)) return { rows: readSacctJson(parseJson(text, file), file), strayLines: 0 };
  const lines = plainText(text).split(text.includes('\n') ? /\r*\n/ : '\r');
  const cite = (at: number): Citation => ({ file, line: at + 1, text: lines[at]?.trim() ?? '' });
  const rows: Row[] = [];
  let strayLines = 0;
  let table: Table | undefined;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const block = BLOCKS.find(({ opens }) => opens(line));
    if (block) {
      const start = at;
      while (block.continues(lines[at + 1] ?? '') && !block.opens(lines[at + 1] ?? '')) at++;
      rows.push(block.read(lines.slice(start, at + 1), (offset) => cite(start + offset)));
    } else if (!/^\d/.test(line) && isTableHeader(line)) {
      table = Table.fromHeader(line);
    } else if (!table?.takeRuler(line) && /\w/.test(line)) {
      if (!table && isHeaderlessRow(line)) table = Table.fromFirstRow(line);
      const isBroken = table?.isBrokenAcross(line, lines[at + 1] ?? '');
      const row = table?.read(isBroken ? `${line} ${lines[at + 1]}` : line, cite(at));
      if (row) rows.push(row);
      else if (!table?.endsInCommand) strayLines++;
      if (isBroken) at++;
    }
  }
  return { rows, strayLines };
}

function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const problem = `${file} is not whole JSON (${errorMessage(cause)}); save the output of \`sacct --json\` again.`;
    throw new FirstfaultError('no-evidence', problem, { cause });
  }
}
