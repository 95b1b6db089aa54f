import { pointToCore } from '../../diagnosis/advice/core.js';
import type { Analysis } from '../../diagnosis/analysis.js';
import { type LogLead, leadsIn } from '../../diagnosis/pointers.js';
import type { Context } from '../../gather/context.js';
import { keepSiteSteps } from '../../gather/site.js';
import { Trail } from '../../gather/trail.js';
import { clip } from '../../model/format.js';
import type { Unit } from '../../model/unit.js';
import type { Driver, Family, JobLead, Lead, Run } from '../../platforms/platform.js';
import { PLATFORMS } from '../../platforms/registry.js';

/** The budget: how many leads one run may follow, and how many runs upstream of it are tried. */
const MOST_LEADS = 32;
const MOST_UPSTREAM = 64;
/** How many of a run's children are being read at once. */
const AT_ONCE = 32;

/** A run's evidence as it grows. */
interface Search {
  run: Run;
  unit: Unit;
  trail?: Trail;
}

/** The one loop that every platform's runs go through. */
export class LeadDriver implements Driver {
  constructor(
    readonly context: Context,
    readonly passOn: Driver['passOn'],
  ) {}

  fork(): Driver {
    return new LeadDriver(this.context.fork(), this.passOn);
  }

  async openJob(job: JobLead): Promise<Run | undefined> {
    const scheduler = await PLATFORMS.find(({ loadAccounting }) => loadAccounting)?.load();
    return scheduler?.openJob?.(job, this);
  }

  async diagnose(run: Run): Promise<Analysis> {
    const search: Search = {
      run,
      unit: { baseline: this.context.baseline, ...run.unit },
      trail: run.bounds && new Trail(run.bounds, this.context),
    };
    let analysis = await this.withBaseline(search, await this.decide(search));
    await tellOfTrail(search, analysis);
    if (run.advise) {
      const family = await this.familyOf(run, analysis);
      const reports = [analysis, ...family.children].map(({ report }) => report);
      const restore = keepSiteSteps(reports, this.context.site);
      analysis = await run.advise(analysis, family);
      restore(analysis.report);
    }
    return { setup: run.setup, goodRuns: run.goodRuns, ...analysis };
  }

  private async decide(search: Search): Promise<Analysis> {
    const { rulebook, options } = this.context;
    let analysis: Analysis | undefined;
    const latest = (): Analysis => (analysis ??= this.context.analyse(search.unit));
    const isSure = search.run.isSure ?? isKnown;
    let left = MOST_LEADS;
    for (const lead of leadsOf(search, latest, () => leadsIn(latest(), isSure(latest()), rulebook))) {
      options.signal?.throwIfAborted();
      if (!lead.always && isSure(latest())) continue;
      if (left-- === 0) break;
      const more = await ('read' in lead
        ? lead.read()
        : search.trail?.follow(lead, search.unit, latest().report.outcome === 'failed'));
      if (!more) continue;
      search.unit = joined(search.unit, more);
      analysis = undefined;
    }
    return latest();
  }

  private async withBaseline({ run, unit }: Search, analysis: Analysis): Promise<Analysis> {
    const isWanted = !unit.baseline?.length && analysis.report.outcome === 'failed' && !isKnown(analysis);
    const baseline = isWanted && unit.logs.some(({ lines }) => lines > 0) ? await run.baseline?.() : undefined;
    return baseline ? this.context.analyse({ ...unit, baseline }) : analysis;
  }

  private async familyOf(run: Run, analysis: Analysis): Promise<Family> {
    const [children, earlierAttempts] = await Promise.all([
      this.diagnoseAll(run.children ?? []),
      this.diagnoseAll(run.earlierAttempts ?? []),
    ]);
    let left = MOST_UPSTREAM;
    for (const each of run.upstream?.(analysis) ?? []) {
      const upstream = await this.diagnose(each);
      if (upstream.report.cause) return { children, earlierAttempts, upstream };
      if (--left === 0) break;
    }
    return { children, earlierAttempts };
  }

  private async diagnoseAll(runs: readonly Run[]): Promise<Analysis[]> {
    if (runs.length === 0) return [];
    const { default: pLimit } = await import('p-limit');
    return pLimit(AT_ONCE).map(runs, (run) => this.diagnose(run));
  }
}

/** The platform's own leads, and then what the logs themselves point at. */
function* leadsOf(search: Search, latest: () => Analysis, pointers: () => LogLead[]): Generator<Lead> {
  const { run, trail } = search;
  yield* typeof run.leads === 'function' ? run.leads(latest) : (run.leads ?? []);
  while (trail) {
    const { logs } = search.unit;
    for (const lead of pointers()) {
      if (trail.isNew(lead)) yield { ...lead, always: true };
      if (search.unit.logs.length > logs.length) break;
    }
    if (search.unit.logs.length === logs.length) return;
  }
}

async function tellOfTrail({ trail, unit }: Search, { report }: Analysis): Promise<void> {
  if (trail?.followed.length) report.facts.unshift({ label: 'Followed', value: clip(trail.followed.join(', '), 300) });
  const core = report.cause?.category === 'native-crash' ? await trail?.core(unit) : undefined;
  if (core) pointToCore(report, core);
}

function isKnown({ report: { cause } }: Analysis): boolean {
  return cause !== null && cause.category !== 'unknown' && cause.confidence !== 'possible';
}

function joined(unit: Unit, { subject, verdict, logs = [], missing = [] }: Partial<Unit>): Unit {
  return {
    ...unit,
    subject: subject ?? unit.subject,
    verdict: verdict ?? unit.verdict,
    logs: [...unit.logs, ...logs.filter(({ file }) => !unit.logs.some((known) => known.file === file))],
    missing: [...(unit.missing ?? []), ...missing],
  };
}
