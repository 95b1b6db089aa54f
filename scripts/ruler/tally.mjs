import { causeMistakesIn, mistakesIn } from './labels.mjs';

/** Each case with its report and its mistakes. A case that gives no report is wrong. */
export async function judge(cases, diagnose) {
  const results = [];
  for (const each of cases) {
    const { folder, expected } = each;
    const report = await diagnose(folder, { offline: true }).catch(({ message }) => ({ groups: [], message }));
    const mistakes = report.message ? [report.message] : mistakesIn(report, expected, folder);
    results.push({
      ...each,
      report,
      mistakes,
      isRight: !report.message && causeMistakesIn(report, expected, folder).length === 0,
    });
  }
  return results;
}

export function summarise(results) {
  const share = (among, holds) => `${results.filter(among).filter(holds).length} of ${results.filter(among).length}`;
  const isRight = (result) => result.isRight;
  const said = (level) => (result) => result.report.cause?.confidence === level;
  const was = (outcome) => (result) => result.expected.outcome === outcome;
  const isCalledSucceeded = ({ report }) => report.outcome === 'succeeded';
  return {
    'cause right': share(Boolean, isRight),
    'confidently wrong': results.filter((each) => !each.isRight && (said('likely')(each) || said('confirmed')(each)))
      .length,
    'failed, but called succeeded': results.filter(was('failed')).filter(isCalledSucceeded).length,
    'successes seen': share(was('succeeded'), isCalledSucceeded),
    ...Object.fromEntries(
      ['confirmed', 'likely', 'possible'].map((level) => [`${level} is right`, share(said(level), isRight)]),
    ),
  };
}
