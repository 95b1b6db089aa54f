import { FirstfaultError } from '../../model/errors.js';
import { clip, plural } from '../../model/format.js';
import type { Report } from '../../model/report.js';
import { isUuid } from './workflow.js';

/** Terra allows no other names, and a spreadsheet reads none of these as a formula or a break. */
const ROW_NAME = /^\w[\w.-]*$/;

/** A group's samples as a Terra set-membership TSV. Groups count from 1. */
export function renderSampleSet({ groups, subject }: Report, number: number): string {
  const group = groups[number - 1];
  if (!group) {
    const remedy = groups.length > 0 ? `give --samples a number from 1 to ${groups.length}` : 'drop --samples';
    throw new FirstfaultError('usage', `The report has ${plural(groups.length, 'group')} of failures; ${remedy}.`);
  }
  const samples = [...new Set(group.members.flatMap((member) => member.sample ?? []))];
  if (samples.length === 0) {
    throw new FirstfaultError('usage', `The records name no sample in group ${number}; --json lists its members.`);
  }
  const table = group.members.find((member) => member.sampleType)?.sampleType ?? 'sample';
  const odd = [table, ...samples].find((name) => !ROW_NAME.test(name));
  if (odd !== undefined) {
    const name = JSON.stringify(clip(odd, 60));
    throw new FirstfaultError('usage', `${name} cannot be a name in a Terra table; --json lists the group's members.`);
  }
  const run = isUuid(subject.id ?? '') && subject.id?.slice(0, 8);
  const set = ['rerun', run, number, group.category].filter(Boolean).join('_');
  return [`membership:${table}_set_id\t${table}\n`, ...samples.map((sample) => `${set}\t${sample}\n`)].join('');
}
