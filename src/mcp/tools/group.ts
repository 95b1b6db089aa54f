import { FirstfaultError } from '../../model/errors.js';
import { formatCount, plural } from '../../model/format.js';
import type { Group, Report } from '../../model/report.js';
import { budgetFor, fit, type Reply } from '../budget.js';
import { prune } from '../prune.js';
import { LARGEST_STEP, limitsAt } from '../sizes.js';
import { cutField, NOTICE, type ToolCall } from '../tool.js';

interface GroupPage {
  /** From 1. */
  group: number;
  offset: number;
  maxTokens: number;
}

/** One group of a report, with as many of its members as fit. */
export async function groupReply(report: Report, page: GroupPage, call: ToolCall): Promise<Reply> {
  const { offset, maxTokens } = page;
  const group = report.groups[page.group - 1];
  if (!group) {
    const remedy = report.groups.length > 0 ? `give 1 to ${report.groups.length}` : 'leave group out';
    throw new FirstfaultError('usage', `This diagnosis has ${plural(report.groups.length, 'group')}; ${remedy}.`);
  }
  const members = group.members.slice(offset);
  const whole = budgetFor({ data: { ...alone(report, { ...group, members }), notice: NOTICE } });
  // The smallest sizes shorten the group's texts. Each size after them adds a member.
  return fit(maxTokens, LARGEST_STEP + members.length, (size) => {
    const shown = members.slice(0, Math.max(1, size - LARGEST_STEP));
    const { value, lost } = prune({ ...group, members: [] }, limitsAt(size));
    const left = members.length - shown.length;
    const cuts = cutField(
      lost && call.again(lost, { max_tokens: whole }),
      left > 0 && call.again(`${formatCount(left)} more members`, { offset: offset + shown.length }),
    );
    return { data: { notice: NOTICE, ...alone(report, { ...value, members: shown }), ...cuts } };
  });
}

/** The report's clues belong to its largest group, so they would mislead beside another. */
function alone(report: Report, group: Group) {
  const { schemaVersion, subject, outcome } = report;
  return { schemaVersion, subject, outcome, groups: [group] };
}
