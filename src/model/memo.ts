/** Longer texts are seldom printed twice, and would hold memory. */
const LONGEST_KEY = 400;
const MOST_KEYS = 500;

/** A pure function of a text that recalls its latest answers: logs say the same things over and over. */
export function memoised<Answer>(answerFor: (text: string) => Answer): (text: string) => Answer {
  let answers = new Map<string, Answer>();
  return (text) => {
    if (text.length > LONGEST_KEY) return answerFor(text);
    const known = answers.get(text);
    if (known !== undefined || answers.has(text)) return known as Answer;
    const answer = answerFor(text);
    if (answers.size === MOST_KEYS) answers = new Map();
    answers.set(copyOf(text), answer);
    return answer;
  };
}

/** A slice keeps the whole text that it was cut from alive, and a copy does not. */
export const copyOf = (text: string): string => ` ${text}`.slice(1);
