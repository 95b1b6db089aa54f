import path from 'node:path';
import { isNamedLikeLog } from '../../io/files/log-names.js';
import { groupBy } from '../../model/collections.js';
import type { EvidenceFile, FileKind } from '../../model/evidence.js';
import { mayBeMetrics } from '../read-logs.js';
import { type LogName, readLogName } from './names.js';

/** Files that their names alone show to be of one run. */
export interface Bundle extends Omit<LogName, 'stream' | 'isDefault'> {
  files: EvidenceFile[];
  /** When the last of them was written. */
  ended: number;
  /** Its stem without the numbers: equal for the runs of one script. */
  shape: string;
  /** It has both streams, as a job's own output does. */
  isPair: boolean;
  /** A job's id or its records shows it to be a run by itself. */
  isJob: boolean;
  /** It is the whole of its `home`. */
  isFolder?: boolean;
  /** Nothing in its names says that it is a log. */
  isDoubtful: boolean;
}

interface Named extends LogName {
  file: EvidenceFile;
}

/** A job's id has this many digits, unless the name is a scheduler's own or it has both streams. */
const ID_DIGITS = 5;
/** The digits of a stamp that two runs are unlikely to share. */
const TO_THE_SECOND = 14;

/** One bundle for each evidence folder, each job id, each starting time, and each stem that is left. */
export function bundlesOf(files: readonly EvidenceFile[], logs: readonly EvidenceFile[]): Bundle[] {
  const collected = jobFolders(files);
  const folderOf = ({ name }: EvidenceFile): string | undefined =>
    collected.size === 0 ? undefined : foldersAbove(name).find((folder) => collected.has(folder));
  const evidence = [...groupBy(collected.size > 0 ? files : [], folderOf)].flatMap(([folder, own]) =>
    folder === undefined
      ? []
      : { ...bundle(own.map(named)), home: folder, id: undefined, isJob: true, isFolder: true, isDoubtful: false },
  );
  const rest = logs.filter((file) => folderOf(file) === undefined).map(named);
  const stems = [
    ...groupBy(rest, ({ home, stem, stamp = '', id }) =>
      stamp.length >= TO_THE_SECOND && !id ? stamp : `${home}\0${stem}`,
    ).values(),
  ].map(bundle);
  const ids = jobIdsAmong(stems, rest);
  const byId = groupBy(stems, ({ id }) => (id !== undefined && ids.has(id) ? id : undefined));
  const jobs = [...byId].flatMap(([id, own]) => (id === undefined ? own : { ...joined(own), isJob: true }));
  return [...evidence, ...jobs];
}

/** Evidence folders and, where there are several, the folders with a scheduler's record in them. */
function jobFolders(files: readonly EvidenceFile[]): Set<string> {
  const foldersOf = (test: (kind: FileKind) => boolean): Set<string> =>
    new Set(
      files.filter(({ kind, folder }) => folder !== undefined && test(kind)).map(({ name }) => path.dirname(name)),
    );
  const recorded = foldersOf((kind) => kind.endsWith('-record'));
  const several = recorded.size > 1 && !recorded.has('.') ? recorded : [];
  return new Set([...foldersOf((kind) => kind === 'manifest'), ...several]);
}

/** Outermost first. */
function foldersAbove(name: string): string[] {
  const folder = path.dirname(name);
  return folder === name ? [] : [...foldersAbove(folder), folder];
}

export function joined(bundles: readonly Bundle[]): Bundle {
  return {
    ...(bundles[0] as Bundle),
    files: bundles.flatMap(({ files }) => files),
    ended: bundles.reduce((last, { ended }) => Math.max(last, ended), 0),
    isDoubtful: bundles.every(({ isDoubtful }) => isDoubtful),
  };
}

function named(file: EvidenceFile): Named {
  return { ...readLogName(file.name), file };
}

function bundle(members: readonly Named[]): Bundle {
  const { home, stem, id, stamp } = members[0] as Named;
  const isPair = ['out', 'err'].every((wanted) => members.some(({ stream }) => stream === wanted));
  return {
    ...{ home, stem, id, stamp },
    files: members.map(({ file }) => file),
    ended: members.reduce((last, { file }) => Math.max(last, file.modified ?? 0), 0),
    shape: `${home}/${stem}`.replace(/\d+/g, '0'),
    isPart: members.some(({ isPart }) => isPart),
    isPair,
    isJob: false,
    isDoubtful:
      !isPair &&
      !members.some(({ file, isDefault }) => isDefault || (isNamedLikeLog(file.name) && !mayBeMetrics(file))),
  };
}

/** A number is a job's id in a scheduler's own name, in a pair of streams, or in a series of `.out` files. Elsewhere it may be a pid. */
function jobIdsAmong(stems: readonly Bundle[], logs: readonly Named[]): Set<string | undefined> {
  const sure = logs.filter(({ isDefault }) => isDefault).map(({ id }) => id);
  const lengths = new Set(sure.map((id) => id?.length));
  const numbered = stems.filter(({ id, isPart }) => id && !isPart && (lengths.size === 0 || lengths.has(id.length)));
  const outputs = numbered.filter(
    ({ id = '', files }) =>
      id.length >= ID_DIGITS && files.some(({ name }) => /\.(?:out|err)$|\b(?:out|err)\.\d+$/.test(name)),
  );
  const series = [...groupBy(outputs, ({ stem }) => stem.replace(/\d+/g, '0')).values()]
    .filter(({ length }) => length > 1)
    .flat();
  return new Set([...sure, ...[...numbered.filter(({ isPair }) => isPair), ...series].map(({ id }) => id)]);
}
