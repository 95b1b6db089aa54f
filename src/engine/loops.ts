// Finds a script's loop over samples, by the heading that it prints for each.
import { groupBy, maxBy, uniqueBy } from '../model/collections.js';
import type { Heading, LogDigest, Observation, Remark } from '../model/event.js';
import { isDeath, isFault, isKnown } from './sighting.js';
import { sliceOf } from './slices.js';
import { between, lineIn, logEnd, startOf } from './work.js';

export interface Item {
  name: string;
  heading: Heading;
  /** Its own lines, from its heading to the next. */
  log: LogDigest;
}

const FEWEST_ITEMS = 3;
/** A word that may name an item. */
const NAME = /[\d/_]|\w\.\w/;
/** These count or measure the steps of one piece of work, or the tries at it. */
const NOT_AN_ITEM =
  /\b(?:step|stage|phase|part|epoch|iter(?:ation)?|batch|attempt|try|retry|rank|worker|process|thread|job|pid|on|current (?:lr|loss|best|time))\b\W*$/i;
const LOOP_VERB = /^\W*(?:processing|working on|sample|subject|case|\w+ (?:sample|subject|file|dataset|case))\W*$/i;
const WAITS = /^\W*(?:waiting|retrying|trying|polling|sleeping|checking|saving|writing|loading|using)\b/i;
const CLOCK = /\d\d:\d\d|\d{4}-\d\d-\d\d/;

/** The heading with its item's name left out, and that name. */
function parse({ text }: Remark): { template: string; name: string } | undefined {
  const words = text
    .replace(/^(\w+)=/, '$1= ')
    .replace(/^\[\d+\/\d+\]/, 'Processing')
    .split(/\s+/);
  const found = words.findIndex((word) => NAME.test(word) && /[A-Za-z\d]/.test(word) && !CLOCK.test(word));
  const at = found >= 0 ? found : words.findLastIndex((word) => /\w/.test(word));
  const lead = words.slice(0, at).join(' ');
  if (at < 1 || NOT_AN_ITEM.test(lead) || WAITS.test(lead) || (found < 0 && !LOOP_VERB.test(lead) && /\w/.test(lead)))
    return undefined;
  // A counter such as `[3/8]` may come before the name.
  const named = /^\W*\d+\/\d+\W*$/.test(words[at] as string) && words.slice(at + 1).find((word) => NAME.test(word));
  const name = lead.endsWith('=') && /\w/.test(lead) ? text : undefined;
  return { template: lead, name: name ?? (named || (words[at] as string)).replace(/^[^\w/.]+|\W+$/g, '') };
}

/** It ends the item that it is in, though the script goes on. */
export function endsItem(event: Observation): boolean {
  return (
    isFault(event) &&
    event.force !== 'verdict' &&
    (isDeath(event) || event.fromCommand === true || (isKnown(event) && event.frames.length === 0))
  );
}

const loops = new WeakMap<LogDigest, Item[] | undefined>();

/** The items of a loop that went on after one of them died. Of an item that was tried again, the last try counts. */
export function loopIn(log: LogDigest): Item[] | undefined {
  if (!loops.has(log)) loops.set(log, log.headings.length < 2 ? undefined : findLoop(log));
  return loops.get(log);
}

function findLoop(log: LogDigest): Item[] | undefined {
  const deaths = log.events.filter(endsItem).map((event) => lineIn(log, event));
  if (deaths.length === 0) return undefined;
  const headings = log.headings.flatMap((heading) => {
    const parsed = parse(heading);
    return parsed ? [{ ...parsed, heading, line: lineIn(log, heading) }] : [];
  });
  const families = [...groupBy(headings, ({ template }) => template).values()].filter((family) => {
    const names = new Set(family.map(({ name }) => name));
    const goesOn = family.some(({ line, name }, index) => {
      const next = family[index + 1];
      return next && next.name !== name && deaths.some((death) => death > line && death < next.line);
    });
    // A run that was started again begins with its first item, where a loop takes the next.
    const isInOrder = uniqueBy(family, ({ name }) => name).length * 2 > family.length;
    // Of a large log's headings, only those near an error may have been seen.
    return names.size >= (family[0]?.heading.isOneOfAll ? FEWEST_ITEMS : 2) && isInOrder && goesOn;
  });
  // The outermost loop's heading comes first.
  const family = maxBy(families, ([first]) => -(first?.line ?? 0));
  const items = family?.map(({ name, heading }, index): Item => {
    const next = family[index + 1]?.heading;
    return { name, heading, log: sliceOf(log, startOf(log, heading), next ? startOf(log, next) : logEnd(log)) };
  });
  return items && uniqueBy(items.reverse(), ({ name }) => name).reverse();
}

/** Whether the heading after a line names the same item as the one before it. */
export function isTriedAgain(log: LogDigest, line: number): boolean {
  const [before, after] = [between(log, log.headings, -1, line).at(-1), between(log, log.headings, line).at(0)];
  return before !== undefined && before.text === after?.text && LOOP_VERB.test(parse(before)?.template ?? '');
}
