import type { Analysis } from '../../../diagnosis/analysis.js';
import type { Context } from '../../../gather/context.js';
import { readLogs } from '../../../gather/read-logs.js';
import { FirstfaultError } from '../../../model/errors.js';
import { type EvidenceFile, type FileKind, isRecord } from '../../../model/evidence.js';
import type { Subject } from '../../../model/report.js';
import type { Verdict } from '../../../model/unit.js';
import type { Driver, Request, Run } from '../../platform.js';
import { combineReadings, outlived, sharpen } from '../diagnosis/conclude.js';
import { examineCrashes } from '../diagnosis/crash.js';
import { examineFlight } from '../diagnosis/flight.js';
import type { Reading } from '../diagnosis/reading.js';
import { examineStacks } from '../diagnosis/stacks.js';
import { processTable } from '../diagnosis/worker-facts.js';
import { type ProcessEvidence, readProcessFiles } from './evidence.js';

const PROCESS_KINDS: readonly FileKind[] = ['core', 'stack-dump', 'flight-recorder'];

/** A live process, saved stacks, Flight Recorder dumps or a core, with any logs and scheduler's records beside them. */
export async function investigateProcess({ files: given }: Request, driver: Driver): Promise<Analysis> {
  const { context } = driver;
  const { evidence, files } = await gather(given, context);
  identify(evidence, context);
  const { snapshot } = evidence;
  const others = files.filter(({ kind }) => !PROCESS_KINDS.includes(kind));
  const analysis = others.some(({ kind }) => isRecord(kind))
    ? laidOver(await driver.passOn(others), evidence)
    : await driver.diagnose(await runOf(evidence, files, context));
  analysis.report.missing.push(...evidence.missing);
  if (snapshot) analysis.report.details.records.push({ name: '/proc', text: processTable(snapshot) });
  return analysis;
}

/** The logs are heard first, since their pace and their fault's frames say how to read the stacks. */
async function runOf(evidence: ProcessEvidence, files: readonly EvidenceFile[], context: Context): Promise<Run> {
  const { snapshot, dumps, flights, crashes } = evidence;
  const verdict: Verdict | undefined = snapshot && { outcome: 'running', events: [], endTime: snapshot.time };
  const unit = { subject: subjectOf(evidence, files), verdict, ...(await readLogs(files, context)) };
  if (!snapshot && [dumps, flights, crashes, unit.logs].every(({ length }) => length === 0))
    throw new FirstfaultError('no-evidence', evidence.missing[0]?.what ?? 'No stacks, dumps or logs could be read.');
  let found: Reading | undefined;
  return {
    unit,
    *leads(latest) {
      found = examine(evidence, latest());
      // Saved stacks show only a moment, so a log that went on to an ending knows better than stacks that show no fault.
      if (!found || (!found.fault && !snapshot && hasEnded(latest()))) return;
      const { outcome, fault } = found;
      // A buffered log falls silent while the work goes on, so the silence counts only where the stacks stand still too.
      const seen = { outcome, events: fault ? [fault.event] : [], endTime: fault && snapshot?.time };
      yield { always: true, read: async () => ({ verdict: seen }) };
    },
    advise: (analysis) => (found ? sharpen(analysis, found) : analysis),
  };
}

/** A scheduler's diagnosis has a verdict of its own. */
function laidOver(analysis: Analysis, evidence: ProcessEvidence): Analysis {
  const found = examine(evidence, analysis);
  return found ? sharpen(analysis, found) : analysis;
}

function examine(evidence: ProcessEvidence, { fault, pace, report }: Analysis): Reading | undefined {
  const { dumps, snapshot, flights, crashes } = evidence;
  const readings = [
    ...(crashes.length > 0 ? [examineCrashes(crashes, fault?.frames ?? [])] : []),
    ...(dumps.length > 0 || snapshot ? [examineStacks(evidence, pace)] : []),
    ...(flights.length > 0 ? [examineFlight(flights)] : []),
  ];
  if (readings.length === 0) return undefined;
  return combineReadings(report.outcome === 'succeeded' ? readings.map(outlived) : readings);
}

function hasEnded({ report: { outcome, cause } }: Analysis): boolean {
  return outcome === 'succeeded' || (cause !== null && cause.confidence !== 'possible');
}

async function gather(
  files: readonly EvidenceFile[],
  context: Context,
): Promise<{ evidence: ProcessEvidence; files: readonly EvidenceFile[] }> {
  const { pid } = context.options;
  const saved = await readProcessFiles(files, context);
  if (pid === undefined) return { evidence: saved, files };
  const { dumps, snapshot, outputs } = await (await import('./live.js')).watchProcess(pid, context);
  const hasLog = files.some(({ kind }) => kind === 'log');
  return { evidence: { ...saved, dumps, snapshot }, files: hasLog ? files : [...files, ...outputs] };
}

function subjectOf({ snapshot, crashes }: ProcessEvidence, files: readonly EvidenceFile[]): Subject {
  const root = snapshot?.processes[0];
  if (root) return { kind: 'process', label: `Process ${root.pid}`, elapsedSeconds: root.ageSeconds };
  const first = files.find(({ kind }) => PROCESS_KINDS.includes(kind));
  if (crashes.length > 0) return { kind: 'core', label: `The process in ${first?.folder ?? first?.name}` };
  return { kind: 'process', label: first?.folder === undefined ? 'The run' : `The run in ${first.folder}` };
}

function identify({ dumps, snapshot }: ProcessEvidence, context: Context): void {
  for (const host of new Set([snapshot?.host, ...dumps.map((dump) => dump.host)])) {
    if (!host?.includes(' ')) context.identify('host', host);
  }
  for (const directory of new Set(snapshot?.processes.map((each) => each.directory))) {
    if (directory !== '/') context.identify('path', directory);
  }
}
