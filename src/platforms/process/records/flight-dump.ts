import { memorySource, readBytes } from '../../../io/bytes.js';
import { openText } from '../../../io/text.js';
import type { Frame } from '../../../model/event.js';
import type { ByteReader, ByteSource } from '../../../model/evidence.js';
import { formatBytes } from '../../../model/format.js';
import type { FlightDump, Operation, ProcessGroup } from '../flight.js';
import { rankOfFlightDump } from './file-names.js';
import { fieldsOf, listOf, numberOf, textOf } from './loose-data.js';
import { checkShape, unpickle } from './pickle.js';

const MOST_BYTES = 128 << 20;
const PICKLE = 0x80;
/** Finished operations kept for each group: enough to see where the ranks parted, yet small for thousands of ranks. */
const FINISHED_KEPT = 32;
const FINISHED_WITH_FRAMES = 2;
/** Sends and receives to different peers finish out of order, but not by this many. */
const MOST_OVERTAKEN = 16;

type Fields = Record<string, unknown>;

/** Reads a pickle or JSON dump. It rejects with the reason when the file is not one. */
export async function readFlightDump(source: ByteSource, file: string): Promise<FlightDump> {
  const dump = await readData(source);
  if (dump.entries === undefined && dump.pg_status === undefined) throw new Error('it has no entries');
  const rank = rankOfFlightDump(file);
  if (rank === undefined) throw new Error("its name does not end in its rank's number");
  const entries = listOf(dump.entries).map(fieldsOf);
  const groups = readGroups(dump, entries);
  return { file: source.name, rank, groups, operations: readOperations(entries, groups) };
}

/** The same dump as JSON, which can be masked, as a pickle cannot. */
export function asJson(source: ByteSource): ByteSource {
  const toText = (_key: string, value: unknown): unknown => (typeof value === 'bigint' ? String(value) : value);
  const open = async (): Promise<ByteReader> => {
    const { version = '', pg_config, pg_status, entries } = await readData(source);
    return memorySource(source.name, JSON.stringify({ version, pg_config, pg_status, entries }, toText, 1)).open();
  };
  return { name: source.name, open };
}

async function readData(source: ByteSource): Promise<Fields> {
  const bytes = await readBytes(await openText(source), MOST_BYTES + 1);
  if (bytes.length > MOST_BYTES) throw new Error(`it is larger than ${formatBytes(MOST_BYTES)}`);
  if (bytes[0] === PICKLE) return fieldsOf(unpickle(bytes));
  const data: unknown = JSON.parse(bytes.toString());
  checkShape(data);
  return fieldsOf(data);
}

function groupNameOf(entry: Fields): string {
  return textOf(listOf(entry.process_group)[0]) || textOf(entry.process_group) || String(numberOf(entry.pg_id) ?? 0);
}

function readGroups(dump: Fields, entries: readonly Fields[]): Map<string, ProcessGroup> {
  const configs = fieldsOf(dump.pg_config);
  const statuses = fieldsOf(dump.pg_status);
  const ids = idsByCreationOrder(Object.keys(configs), Object.keys(statuses));
  const descriptions = new Map<string, string | undefined>();
  for (const entry of entries) {
    ids.set(groupNameOf(entry), String(numberOf(entry.pg_id)));
    descriptions.set(groupNameOf(entry), textOf(listOf(entry.process_group)[1]));
  }
  const names = new Set([...Object.keys(configs).filter(Boolean), ...ids.keys()]);
  return new Map(
    [...names].map((name) => {
      // Gloo files the members of its latest group under an empty name, so they are certain only when it has one group.
      const config = fieldsOf(configs[name] ?? (names.size === 1 ? configs[''] : undefined));
      const status = fieldsOf(statuses[ids.get(name) ?? '']);
      const group = {
        description: textOf(config.desc) || descriptions.get(name),
        members: readMembers(config.ranks),
        lastEnqueued: numberOf(status.last_enqueued_collective),
        lastCompleted: numberOf(status.last_completed_collective),
      };
      return [name, group];
    }),
  );
}

/** Statuses are filed by an id of the rank's own. Where no entry ties an id to a name, both count up as groups are made. */
function idsByCreationOrder(names: readonly string[], ids: readonly string[]): Map<string, string | undefined> {
  const isNumbered = names.length === ids.length && names.every((name) => /^\d+$/.test(name));
  // Keys that are whole numbers come out of an object in rising order.
  return new Map(isNumbered ? names.map((name, index) => [name, ids[index]]) : []);
}

function readMembers(ranks: unknown): string | undefined {
  const members = textOf(ranks) ?? listOf(ranks).map(numberOf).join();
  return /\d/.test(members) ? members : undefined;
}

/** Walks back from the newest, because a later entry can show that an earlier one has finished. */
function readOperations(entries: readonly Fields[], groups: ReadonlyMap<string, ProcessGroup>): Operation[] {
  const operations: Operation[] = [];
  const finishedCounts = new Map<string, number>();
  const finishedBatches = new Set<string>();
  for (const entry of entries.toReversed()) {
    const group = groupNameOf(entry);
    const name = textOf(entry.profiling_name) ?? 'collective';
    const isPointToPoint = entry.is_p2p === true || /:(?:send|recv)/.test(name);
    const seq = numberOf(isPointToPoint ? entry.p2p_seq_id : entry.collective_seq_id) ?? numberOf(entry.seq_id) ?? 0;
    // The parts of a coalesced batch share its number, and only its closing entry is ever updated.
    const batch = `${group} ${numberOf(entry.collective_seq_id)} ${numberOf(entry.p2p_seq_id) ?? seq}`;
    const isLongPast = (groups.get(group)?.lastCompleted ?? 0) - seq > MOST_OVERTAKEN;
    const finished = hasFinished(entry, name) || finishedBatches.has(batch) || (isPointToPoint && isLongPast);
    if (finished && name.endsWith('coalesced')) finishedBatches.add(batch);
    const age = finished ? (finishedCounts.get(group) ?? 0) + 1 : 0;
    if (finished) finishedCounts.set(group, age);
    if (age > FINISHED_KEPT) continue;
    const frames = age > FINISHED_WITH_FRAMES ? [] : framesOf(entry);
    operations.push({ group, seq, name, isPointToPoint, finished, inputs: inputsOf(entry), frames });
  }
  return operations.reverse();
}

/** Gloo never moves `state` on. NCCL does, and also retires an operation that timed out. */
function hasFinished({ state, retired }: Fields, name: string): boolean {
  return state === 'completed' || (retired === true && name.startsWith('gloo'));
}

function inputsOf(entry: Fields): string {
  const sizes = listOf(entry.input_sizes).map((size) => `[${listOf(size).map(numberOf).join(',')}]`);
  return [...sizes, ...new Set(listOf(entry.input_dtypes).map(textOf))].join(' ');
}

function framesOf(entry: Fields): Frame[] {
  return listOf(entry.frames)
    .map(fieldsOf)
    .map(({ filename, line, name }) => ({
      file: textOf(filename) ?? '',
      line: numberOf(line) ?? null,
      name: textOf(name) ?? '',
    }))
    .reverse();
}
