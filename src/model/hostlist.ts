const MOST_HOSTS = 1 << 16;
const ITEM = /(?:[^,[\s]|\[[^\]]*\])+/g;

/** The hosts of a scheduler's host list, in order: `cn[01-02,7],gpu1` gives cn01, cn02, cn7 and gpu1. */
export function expandHostlist(list: string): string[] {
  const hosts: string[] = [];
  for (const [item] of list.matchAll(ITEM)) expandInto(hosts, item);
  return hosts;
}

function expandInto(hosts: string[], item: string): void {
  const [, before, ranges = '', after] = /^([^[]*)\[([\d,-]+)\](.*)$/.exec(item) ?? [];
  if (before === undefined) hosts.push(item);
  for (const [, from = '', to = from] of ranges.matchAll(/(\d{1,9})(?:-(\d{1,9}))?/g)) {
    for (let number = Number(from); number <= Number(to) && hosts.length < MOST_HOSTS; number++) {
      expandInto(hosts, `${before}${String(number).padStart(from.length, '0')}${after}`);
    }
  }
}
