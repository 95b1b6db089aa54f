import { basename } from 'node:path/posix';
import type { Analysis } from '../../../diagnosis/analysis.js';
import { FirstfaultError } from '../../../model/errors.js';
import { plural } from '../../../model/format.js';
import type { Driver, Investigator, Request } from '../../platform.js';
import { filesOf } from '../../workflow/gather/read-runs.js';
import { asCall } from '../diagnosis/failure.js';
import { callOf } from '../records/recognise.js';
import { isUuid, UUID } from '../workflow.js';
import { cloudOf } from './cloud.js';
import { liveOrigin, type OpenWorkflow } from './origin.js';
import { identifyBucket, identifyServer } from './record.js';
import { investigateSaved } from './saved.js';
import type { WorkflowService } from './server.js';
import { Survey } from './survey.js';
import { parseTerraTarget } from './terra/target.js';

export const investigator: Investigator = {
  async investigate(request, driver) {
    const { targets, ids, files, folders } = request;
    if (ids.length > 0 || driver.context.options.cromwell !== undefined) return investigateWorkflow(targets, driver);
    if (folders.length === 0 && files.some(({ kind }) => kind === 'cromwell-metadata'))
      return investigateMetadata(request, driver);
    return (await import('./unrecorded.js')).investigateUnrecorded(request, driver);
  },
  async reconsider(host, files, driver) {
    const call = host.submission && callOf(host.submission);
    if (call) return asCall(host, call);
    const logs = filesOf(host.logs, [], driver.context);
    return (await import('./unrecorded.js')).investigateUnrecorded(
      { folders: [], files: [...logs, ...files.filter(({ kind }) => kind !== 'log')] },
      driver,
      host,
    );
  },
  openLog: async (name, context) =>
    name.startsWith('gs://') ? (await cloudOf(context)).storage.source(name) : undefined,
};

/** A Terra link, `terra:…`, a workflow id on a Cromwell server, or logs in Cloud Storage. */
async function investigateWorkflow(targets: readonly string[], driver: Driver): Promise<Analysis> {
  const { cromwell } = driver.context.options;
  if (cromwell === undefined && targets.every((target) => target.startsWith('gs://'))) {
    return investigateObjects([...new Set(targets)], driver);
  }
  if (targets.length > 1) {
    throw new FirstfaultError(
      'usage',
      'Give one submission or workflow at a time, with no other target; quote a link or name that has a space.',
    );
  }
  return cromwell === undefined
    ? investigateTerra(targets[0] ?? '', driver)
    : investigateServer(cromwell, targets[0], driver);
}

function investigateMetadata({ files, logs }: Request, driver: Driver): Promise<Analysis> {
  const all = files.filter((file) => file.kind === 'cromwell-metadata');
  // A task's own output may be metadata too.
  const outer = all.filter((file) => file.folder === undefined || !/^files\//.test(file.name));
  const others = files.filter((file) => file.kind !== 'cromwell-metadata' && !logs.includes(file));
  return investigateSaved(outer.length > 0 ? outer : all, others, driver, logs);
}

async function investigateTerra(target: string, driver: Driver): Promise<Analysis> {
  const { context } = driver;
  const named = parseTerraTarget(target);
  const { terra } = await cloudOf(context);
  context.identify('project', named.namespace);
  context.identify('workspace', named.workspace);
  context.identify('workspace', encodeURIComponent(named.workspace));
  context.progress({ message: 'Asking Terra' });
  const place = { ...named, submissionId: named.submissionId ?? (await terra.latestFailedSubmission(named)) };
  const open = (id: string) => openWorkflow(terra.workflowsOf(place), id, driver);
  const survey = new Survey(driver);
  const submission = await terra.submission(place);
  if (place.workflowId === undefined) return survey.ofSubmission({ submission, file: 'Terra', open });
  return survey.ofWorkflow(await open(place.workflowId), { submission, file: 'Terra' });
}

async function investigateServer(url: string, target: string | undefined, driver: Driver): Promise<Analysis> {
  const { context } = driver;
  const given = target?.trim() ?? UUID.exec(url)?.[0];
  if (given !== undefined && !isUuid(given)) {
    throw new FirstfaultError(
      'usage',
      `${given} is not a workflow id; give all 36 characters of it, or none for the latest failed workflow.`,
    );
  }
  const server = (await cloudOf(context)).cromwell(url);
  identifyServer(context, url);
  context.progress({ message: 'Asking Cromwell' });
  const id = given?.toLowerCase() ?? (await server.latestFailed());
  return new Survey(driver).ofWorkflow(await openWorkflow(server, id, driver));
}

async function openWorkflow(service: WorkflowService, id: string, { context }: Driver): Promise<OpenWorkflow> {
  const workflow = await service.metadata(id);
  return {
    workflow,
    file: 'metadata',
    origin: liveOrigin(context),
    subworkflow: (inner) => service.subworkflow(inner),
  };
}

async function investigateObjects(urls: readonly string[], driver: Driver): Promise<Analysis> {
  const { context } = driver;
  const { storage } = await cloudOf(context);
  for (const url of urls) identifyBucket(context, url);
  const sources = urls.map((url) => storage.source(url));
  if (urls.every((url) => /metadata[^/]*\.json(\.gz)?$/i.test(url))) return investigateSaved(sources, [], driver);
  const keepAs = (url: string): string => (urls.length === 1 ? basename(url) : url.slice('gs://'.length));
  const logs = await Promise.all(sources.map((source) => context.digest(source, { keepAs: keepAs(source.name) })));
  if (logs.every((log) => log.bytes === 0)) {
    throw new FirstfaultError(
      'no-evidence',
      `${urls[0]} is empty; give the workflow's link instead, so that the backend's logs are read too.`,
    );
  }
  const label = urls.length === 1 ? (urls[0] as string) : `The run (${plural(urls.length, 'log')})`;
  return driver.diagnose({ unit: { subject: { kind: 'log', label }, logs } });
}
