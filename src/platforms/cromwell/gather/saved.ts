import path from 'node:path';
import type { Analysis } from '../../../diagnosis/analysis.js';
import type { Context } from '../../../gather/context.js';
import { readLogs } from '../../../gather/read-logs.js';
import { confine } from '../../../io/files/roots.js';
import { uniqueBy } from '../../../model/collections.js';
import { FirstfaultError } from '../../../model/errors.js';
import type { ByteSource, EvidenceFile } from '../../../model/evidence.js';
import type { Driver } from '../../platform.js';
import { isFailed, lastAttempt, shardsOf } from '../diagnosis/calls.js';
import type { Submission } from '../workflow.js';
import { runsLoggedAmong } from './choose-run.js';
import { folderOrigin, isAbsent, liveOrigin, movedOrigin, type OpenWorkflow, type Origin } from './origin.js';
import { readRecords, type SavedRecord } from './read-records.js';
import { Survey } from './survey.js';

/** More logs than this beside the metadata are the whole run's, not the failed task's. */
const MOST_GIVEN_LOGS = 4;

type SavedFile = ByteSource & Partial<EvidenceFile>;

interface Saved {
  record: SavedRecord;
  file: SavedFile;
}

/** Diagnoses saved metadata: one workflow, a submission with its workflows, or several workflows as one set. */
export async function investigateSaved(
  metadata: readonly SavedFile[],
  others: readonly EvidenceFile[],
  driver: Driver,
  cromwellLogs: readonly EvidenceFile[] = [],
): Promise<Analysis> {
  const { context } = driver;
  const { saved, problems } = await readAll(metadata);
  const terra = saved.find(({ record }) => record.workflows);
  const workflows = uniqueBy(
    saved.filter(({ record }) => isWorkflow(record)),
    ({ record }) => record.id ?? record,
  );
  if (!terra && workflows.length === 0) {
    throw (
      problems[0] ??
      new FirstfaultError(
        'no-evidence',
        `${metadata[0]?.name} holds no workflow's calls or status; save the workflow's whole metadata.`,
      )
    );
  }
  const byId = new Map(workflows.map((each, index) => [each.record.id ?? `workflow ${index + 1}`, each]));
  const find = (id: string): Saved => {
    const found = byId.get(id);
    if (found) return found;
    throw new FirstfaultError(
      'no-evidence',
      `The metadata of ${id} was not saved; save it too, or ask Cromwell with expandSubWorkflows=true.`,
    );
  };
  const open = async (id: string): Promise<OpenWorkflow> => {
    const { record, file } = find(id);
    const runs = record.isFromLog ? await runsLoggedAmong(cromwellLogs, context) : [];
    const told = runs.find(({ run }) => run.id === record.id);
    return {
      workflow: record,
      file: told?.log.name ?? file.name,
      said: told?.run.failures.flat(),
      ending: told?.run.ending,
      origin: orAmong(others, await originOf(file, others, context), context),
      given: others,
      subworkflow: async (inner) => find(inner).record,
    };
  };
  const roots = rootsOf(byId);
  const only = terra ? terra.record.onlyWorkflow : roots.length === 1 ? roots[0] : undefined;
  const listing = terra && { submission: terra.record, file: terra.file.name };
  const survey = new Survey(driver);
  const analysis = await (only === undefined
    ? survey.ofSubmission({ submission: listOf(roots, find), file: metadata[0]?.name ?? '', ...listing, open })
    : survey.ofWorkflow({ ...(await open(only)), givenLogs: await givenLogs(others, context) }, listing));
  analysis.report.missing.push(...problems.map(({ message }) => ({ what: message })));
  return analysis;
}

async function readAll(files: readonly SavedFile[]): Promise<{ saved: Saved[]; problems: FirstfaultError[] }> {
  const saved: Saved[] = [];
  const problems: FirstfaultError[] = [];
  for (const file of files) {
    try {
      for (const record of await readRecords(file)) saved.push({ record, file });
    } catch (error) {
      if (!(error instanceof FirstfaultError)) throw error;
      problems.push(error);
    }
  }
  return { saved, problems };
}

function isWorkflow({ workflows, submissionId, calls, failures, status, metadataArchiveStatus }: SavedRecord): boolean {
  return !workflows && !submissionId && Boolean(calls ?? failures ?? status ?? metadataArchiveStatus);
}

/** The ids of the workflows that are no other's subworkflow. */
function rootsOf(byId: ReadonlyMap<string, Saved>): string[] {
  if (byId.size < 2) return [...byId.keys()];
  const inner = [...byId.values()].flatMap(({ record }) =>
    shardsOf(record).map((shard) => lastAttempt(shard).subWorkflowId),
  );
  const nested = new Set(inner);
  const roots = [...byId.keys()].filter((id) => !nested.has(id));
  return roots.length > 0 ? roots : [...byId.keys()].slice(0, 1);
}

function listOf(ids: readonly string[], find: (id: string) => Saved): Submission {
  const statusOf = ({ record }: Saved): string | undefined =>
    shardsOf(record).some(isFailed) ? 'Failed' : record.status;
  return { workflows: ids.map((workflowId) => ({ workflowId, status: statusOf(find(workflowId)) })) };
}

/** Metadata in an evidence folder is read with that folder alone. Any other names evidence that is still in its place. */
async function originOf(file: SavedFile, others: readonly EvidenceFile[], context: Context): Promise<Origin> {
  if (file.path === undefined || file.path === '-') return liveOrigin(context);
  const folder = path.dirname(file.path);
  const holds = (name: string): Promise<boolean> =>
    confine(context.machine, path.join(folder, name), context.options.roots)
      .then((real) => context.machine.stat(real))
      .then(
        ({ type }) => type === 'folder',
        () => false,
      );
  const isEvidence = others.some(({ kind }) => kind === 'manifest') || (await holds('files')) || (await holds('batch'));
  return isEvidence ? folderOrigin(context, folder, path.dirname(file.name)) : liveOrigin(context);
}

/** A file that is not where the metadata says may be among those given, in a copy of the run's folder. */
function orAmong(others: readonly EvidenceFile[], origin: Origin, context: Context): Origin {
  const file: Origin['file'] = (location, workflow) =>
    origin.file(location, workflow).catch((error) => {
      const id = `${workflow.id}/call-`;
      const copy = isAbsent(error) ? others.find((each) => each.name.includes(id)) : undefined;
      if (!copy) throw error;
      const rootOf = (text: string): string => text.slice(0, text.indexOf(id) + id.indexOf('/'));
      const root = rootOf(copy.path);
      const nameOf = (moved: string): string => path.join(rootOf(copy.name), path.relative(root, moved));
      return movedOrigin(context, root, nameOf).file(location, workflow);
    });
  return { ...origin, file };
}

async function givenLogs(others: readonly EvidenceFile[], context: Context): Promise<OpenWorkflow['givenLogs']> {
  const loose = others.filter(
    (file) => file.kind === 'log' && (file.folder === undefined || !/(^|\/)(files|batch|call-\w+)\//.test(file.name)),
  );
  return loose.length > MOST_GIVEN_LOGS ? [] : (await readLogs(loose, context)).logs;
}
