import { analyse } from '../../../diagnosis/analyse.js';
import type { Analysis } from '../../../diagnosis/analysis.js';
import type { Context } from '../../../gather/context.js';
import { readLogs } from '../../../gather/read-logs.js';
import { FirstfaultError } from '../../../model/errors.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import type { Subject } from '../../../model/report.js';
import type { Unit, Verdict } from '../../../model/unit.js';
import type { Driver } from '../../platform.js';
import { combineFindings, outlived, sharpen } from '../diagnosis/conclude.js';
import { examineCrashes } from '../diagnosis/crash.js';
import { examineFlight } from '../diagnosis/flight.js';
import { examineStacks } from '../diagnosis/stacks.js';
import { processTable } from '../diagnosis/worker-facts.js';
import { type ProcessEvidence, readProcessFiles } from './evidence.js';

/** A live process, saved stacks, Flight Recorder dumps or a core, with any logs and Slurm records beside them. */
export async function investigateProcess(given: readonly EvidenceFile[], driver: Driver): Promise<Analysis> {
  const { context } = driver;
  const { evidence, files } = await gather(given, context);
  identify(evidence, context);
  const { dumps, snapshot, flights, crashes } = evidence;
  const heard = await hearLogs(files, evidence, driver);
  const findings = [
    ...(crashes.length > 0 ? [examineCrashes(crashes, heard.analysis.fault?.frames ?? [])] : []),
    ...(dumps.length > 0 || snapshot ? [examineStacks(evidence, heard.analysis.pace)] : []),
    ...(flights.length > 0 ? [examineFlight(flights)] : []),
  ];
  let { analysis } = heard;
  if (findings.length > 0) {
    const found = combineFindings(analysis.report.outcome === 'succeeded' ? findings.map(outlived) : findings);
    const events = found.fault ? [found.fault.event] : [];
    // A buffered log falls silent while the work goes on, so the silence counts only where the stacks stand still too.
    const verdict = { outcome: found.outcome, events, endTime: found.fault && snapshot?.time };
    analysis = sharpen(heard.unit ? reconsider(heard.unit, verdict, analysis, context) : analysis, found);
  } else if (heard.unit?.logs.length === 0) {
    throw new FirstfaultError('no-evidence', evidence.missing[0]?.what ?? 'No stacks, dumps or logs could be read.');
  }
  analysis.report.missing.push(...evidence.missing);
  if (snapshot) analysis.report.details.records.push({ name: '/proc', text: processTable(snapshot) });
  return analysis;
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

/** What the logs and the scheduler say by themselves. Slurm's analysis has a verdict of its own, so it has no unit. */
async function hearLogs(
  files: readonly EvidenceFile[],
  evidence: ProcessEvidence,
  driver: Driver,
): Promise<{ analysis: Analysis; unit?: Unit }> {
  const { context } = driver;
  if (files.some(({ kind }) => kind === 'slurm-record')) {
    const { investigate } = await import('../../slurm/gather/investigate.js');
    return { analysis: await investigate({ ids: [], files }, driver) };
  }
  const { snapshot } = evidence;
  const verdict: Verdict | undefined = snapshot && { outcome: 'running', events: [], endTime: snapshot.time };
  const unit = { subject: subjectOf(evidence, files), verdict, ...(await readLogs(files, context)) };
  return { analysis: analyse(unit, context.rulebook), unit };
}

/** Saved stacks show only a moment, so a log that went on to an ending knows better than stacks that show no fault. */
function reconsider(unit: Unit, verdict: Verdict, alone: Analysis, { rulebook }: Context): Analysis {
  const { outcome, cause } = alone.report;
  const hasEnded = outcome === 'succeeded' || (cause !== null && cause.confidence !== 'possible');
  const isOverruled = verdict.events.length === 0 && !unit.verdict && hasEnded;
  return isOverruled ? alone : analyse({ ...unit, verdict }, rulebook);
}

function subjectOf({ snapshot, crashes }: ProcessEvidence, files: readonly EvidenceFile[]): Subject {
  const root = snapshot?.processes[0];
  if (root) return { kind: 'process', label: `Process ${root.pid}`, elapsedSeconds: root.ageSeconds };
  const first = files.find(({ kind }) => kind === 'core' || kind === 'stack-dump' || kind === 'flight-recorder');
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
