import path from 'node:path';
import type { Analysis } from '../../diagnosis/analysis.js';
import type { Context } from '../../gather/context.js';
import { joined } from '../../gather/runs/bundles.js';
import { type FoundRun, SAME_HOUR, SAME_MOMENT } from '../../gather/runs/split.js';
import { sum } from '../../model/collections.js';
import type { GoodRun } from '../../model/comparison.js';
import { tolerated } from '../../model/errors.js';
import type { EvidenceFile } from '../../model/evidence.js';
import { plural, shellQuote } from '../../model/format.js';
import type { OtherRun } from '../../model/report.js';

/** How many of the other runs are read in order to list them, and how many bytes of theirs. */
const LISTED = { runs: 20, bytes: 256 << 20 };
/** So few runs that ended together may be the sides of one, whatever their names. */
const FEW_SIDES = 4;

type Diagnose = (files: readonly EvidenceFile[], context: Context) => Promise<Analysis>;

/** Reports the newest of a folder's runs, and lists the others. */
export class ManyRuns {
  private readonly glances = new Map<FoundRun, Analysis | undefined>();

  constructor(
    private runs: readonly FoundRun[],
    private readonly context: Context,
    private readonly diagnose: Diagnose,
  ) {}

  /** `beside` is what any of the runs may need, such as scripts. Undefined if it is one run after all. */
  async report(beside: readonly EvidenceFile[]): Promise<Analysis | undefined> {
    const { run, isNewest } = (await this.choose()) ?? {};
    if (!run || this.runs.filter((each) => each === run || !each.isDoubtful).length < 2) return undefined;
    const analysis = await this.diagnose([...run.files, ...beside], this.context);
    const { report } = analysis;
    const others = this.runs.filter((each) => each !== run && (!each.isDoubtful || this.isWork(each)));
    const listed = this.context.isBrief ? [] : await this.list(others);
    const label = report.subject.kind === 'log' ? run.label : report.subject.label;
    const which = isNewest ? 'the newest' : 'one';
    report.subject = { ...report.subject, label: `${label}, ${which} of ${plural(others.length + 1, 'run')},` };
    report.otherRuns = [...(report.otherRuns ?? []), ...listed];
    if (listed.length < others.length) {
      const folder = run.files[0]?.folder;
      const command = folder === undefined ? undefined : `firstfault list ${shellQuote(folder)}`;
      report.missing.push({ what: `Not read: ${plural(others.length - listed.length, 'other run')}.`, command });
    }
    return { ...analysis, goodRuns: analysis.goodRuns ?? (async () => this.goodRunsBefore(run, analysis)) };
  }

  /** Of those that were listed. */
  private goodRunsBefore(run: FoundRun, { submission }: Analysis): GoodRun[] {
    const targetsOf = ({ files }: FoundRun): string[] => {
      const manifest = files.find(({ kind }) => kind === 'manifest');
      return manifest ? [path.dirname(manifest.path)] : files.map((file) => file.path);
    };
    const own = targetsOf(run);
    return this.runs.slice(this.runs.indexOf(run) + 1).flatMap((other): GoodRun | [] => {
      const glance = this.glances.get(other);
      const name = glance?.submission?.name;
      const isAlike = name && submission?.name ? name === submission.name : other.shape === run.shape;
      if (!isAlike || !glance || glance.report.cause) return [];
      const targets = targetsOf(other);
      // The command takes one target for each run, and finds this one again in the folder.
      const both = own.length + targets.length === 2 ? [...targets, ...own] : run.files[0]?.folder;
      const toCompare = glance.report.outcome === 'succeeded' && both ? [both].flat() : undefined;
      return { label: other.label, targets, toCompare };
    });
  }

  /** Without job ids, none of the runs that ended together is the newest, so one that failed is what the user is after. */
  private async choose(): Promise<{ run: FoundRun; isNewest: boolean } | undefined> {
    let newest: FoundRun | undefined;
    for (const run of this.runs) {
      if (run.isDoubtful) await this.glance(run);
      if (run.isDoubtful ? this.isWork(run) : run.files.some(({ kind }) => kind !== 'empty')) newest = run;
      if (newest) break;
    }
    if (!newest) return undefined;
    const isNewest = this.runs.find((run) => run === newest || !run.isDoubtful) === newest;
    if (newest.isJob) return { run: newest, isNewest };
    const whole = await this.withPeers(newest);
    if (whole) return { run: whole, isNewest };
    const together = this.around(newest, SAME_MOMENT).filter(({ stamp }) => stamp === newest.stamp);
    for (const run of together.length > 1 ? together : []) {
      if ((await this.glance(run))?.report.cause) return { run, isNewest: false };
    }
    return { run: newest, isNewest: isNewest && together.length <= 1 };
  }

  /** Each node's log of one job may look like a run. Their ranks, or one's waiting for another, show that they are not. */
  private async withPeers(run: FoundRun): Promise<FoundRun | undefined> {
    const near = this.around(run, SAME_HOUR);
    const peers = near.length <= FEW_SIDES ? near : near.filter(({ shape }) => shape === run.shape);
    if (peers.length < 2) return undefined;
    const ranks: number[] = [];
    let isWaiting = false;
    for (const peer of peers.slice(0, LISTED.runs)) {
      const { logs = [], report } = (await this.glance(peer)) ?? {};
      ranks.push(...new Set(logs.flatMap((log) => log.ranks)));
      const category = report?.cause?.category;
      isWaiting ||=
        category === 'communication' || category === 'hang' || (category === 'unknown' && peers.length <= LISTED.runs);
    }
    const distinct = new Set(ranks).size;
    if (distinct < ranks.length || !(isWaiting || distinct > 0)) return undefined;
    const whole = { ...joined(peers), label: run.label };
    this.runs = [whole, ...this.runs.filter((each) => !peers.includes(each))];
    return whole;
  }

  private around({ ended }: FoundRun, span: number): FoundRun[] {
    return this.runs.filter((run) => !run.isJob && !run.isDoubtful && Math.abs(run.ended - ended) <= span);
  }

  private async list(runs: readonly FoundRun[]): Promise<OtherRun[]> {
    const listed: OtherRun[] = [];
    let bytes = 0;
    for (const run of runs.slice(0, LISTED.runs)) {
      if (!this.glances.has(run)) bytes += sum(run.files.map(({ size = 0 }) => size));
      if (bytes > LISTED.bytes) break;
      const { outcome = 'unknown', cause } = (await this.glance(run))?.report ?? {};
      listed.push({ label: run.label, outcome, category: cause?.category ?? null });
    }
    return listed;
  }

  /** A file that is not named like a log is one only if it shows work going on, or how that ended. */
  private isWork(run: FoundRun): boolean {
    const { report, logs = [], fault } = this.glances.get(run) ?? {};
    if (logs.some(({ progress, firstTime }) => progress.length > 0 || firstTime !== undefined)) return true;
    if (!report || report.outcome === 'unknown') return false;
    return report.subject.kind !== 'log' || report.cause?.confidence !== 'possible' || Boolean(fault?.frames.length);
  }

  /** A brief diagnosis that asks nobody, and leaves no record among the evidence. */
  private async glance(run: FoundRun): Promise<Analysis | undefined> {
    if (this.glances.has(run)) return this.glances.get(run);
    const context = this.context.fork({ ...this.context.options, offline: true });
    context.isBrief = true;
    context.walls = this.context.walls;
    const analysis = await this.diagnose(run.files, context).catch(tolerated);
    this.glances.set(run, analysis);
    return analysis;
  }
}
