/** For each letter, those that commonly follow it in English and in code. */
const FOLLOWERS =
  'a:bcdgilmnprstuvy b:aeilou c:acehklortu d:adeiosu e:acdefglmnpqrstvwx f:aeilou g:ehinprs h:aeiot i:abcdefglmnoprstvz ' +
  'j:o k:eis l:adeilostuy m:abeimop n:acdefgikostuv o:abcdfgiklmnoprstuvw p:aeiloprstu q:u r:acdegikmnorstuy ' +
  's:acehikopstuy t:acehiorstuy u:bceilmnprst v:aei w:aehinor x:ipt y:s z:e';

const COMMON_PAIRS = new Set(
  FOLLOWERS.split(' ').flatMap((entry) => [...entry.slice(2)].map((follower) => entry.charAt(0) + follower)),
);

/** Roughly how a tokeniser splits text before it looks anything up. */
const PIECE =
  /( ?[A-Z]?[a-z]+)|( ?[A-Z]+(?![a-z]))|\d{1,3}|"?[:,]"|":[[{]?|\},\{"|\{"| {2,16}(?= )|([=*#.-])\3{3,7}| ?[!-/:-@[-`{-~]|([^\n -~])|./gsu;

/** Short texts are misjudged by more than long ones. */
const MARGIN = { share: 1.05, tokens: 8 };

/**
 * An estimate that errs high. Dividing the length by four will not do: ids, hashes and sequence data cost
 * three times that. A tokeniser's tables would be larger than the rest of the package. It stops counting,
 * and gives infinity, once it is past the `ceiling`.
 */
export function estimateTokens(text: string, ceiling = Number.POSITIVE_INFINITY): number {
  let tokens = 0;
  for (const [, word, capitals, , other] of text.matchAll(PIECE)) {
    if (tokens > ceiling) return Number.POSITIVE_INFINITY;
    if (word) tokens += wordCost(word.trimStart().toLowerCase());
    else if (capitals) tokens += 0.4 + 0.6 * capitals.trimStart().length;
    else tokens += other ? Buffer.byteLength(other) : 1;
  }
  return Math.ceil(tokens * MARGIN.share + MARGIN.tokens);
}

/** A familiar word is one token. Each odd pair of letters is a likely split, and a long run is no word at all. */
function wordCost(word: string): number {
  if (word.length > 14) return 0.65 * word.length;
  let cost = 1 + Math.max(0, word.length - 7) / 5;
  for (let end = 2; end <= word.length; end++) {
    if (!COMMON_PAIRS.has(word.slice(end - 2, end))) cost += 0.8;
  }
  return cost;
}
