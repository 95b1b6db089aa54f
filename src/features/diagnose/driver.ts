import { analyse } from '../../diagnosis/analyse.js';
import type { Analysis } from '../../diagnosis/analysis.js';
import type { Context } from '../../gather/context.js';
import { keepSiteSteps } from '../../gather/site.js';
import type { Unit } from '../../model/unit.js';
import type { Driver, Family, Lead, LogLead, Run, RunLead } from '../../platforms/platform.js';

/** The budget: how many leads one run may follow, and how many runs upstream of it are tried. */
const MOST_LEADS = 32;
const MOST_UPSTREAM = 64;
/** How many of a run's children are being read at once. */
const AT_ONCE = 32;

/** A run's evidence as it grows. */
interface Search {
  run: Run;
  unit: Unit;
  /** The same work as other platforms know it, outermost first. */
  nested: Run[];
  /** The names of the files that its leads led to. */
  followed: string[];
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

  async open(lead: RunLead): Promise<Run | undefined> {
    const investigator = await this.context.platforms.find(({ name }) => name === lead.platform)?.load();
    return investigator?.open?.(lead, this);
  }

  async diagnose(run: Run): Promise<Analysis> {
    const search: Search = { run, unit: run.unit, nested: [], followed: [] };
    let analysis = await this.decide(search);
    if (search.followed.length > 0)
      analysis.report.facts.push({ label: 'Followed', value: search.followed.join(', ') });
    for (const each of [run, ...search.nested].reverse()) {
      if (!each.advise) continue;
      const family = await this.familyOf(each, analysis);
      const reports = [analysis, ...family.children].flatMap((one) => one?.report ?? []);
      const restore = keepSiteSteps(reports, this.context.site);
      analysis = await each.advise(analysis, family);
      restore(analysis.report);
    }
    return analysis;
  }

  private async decide(search: Search): Promise<Analysis> {
    const { rulebook, options } = this.context;
    let analysis: Analysis | undefined;
    const latest = (): Analysis => (analysis ??= analyse(search.unit, rulebook));
    const isSure = search.run.isSure ?? isKnown;
    let left = MOST_LEADS;
    // The runs that join on the way are visited too.
    for (let at = 0, run: Run | undefined = search.run; run; run = search.nested[at++]) {
      for (const lead of typeof run.leads === 'function' ? run.leads(latest) : (run.leads ?? [])) {
        options.signal?.throwIfAborted();
        if (!lead.always && isSure(latest())) continue;
        if (left-- === 0) return latest();
        const more = await this.follow(lead, run, search);
        if (!more) continue;
        search.unit = joined(search.unit, more);
        analysis = undefined;
      }
    }
    return latest();
  }

  private async follow(lead: Lead, from: Run, search: Search): Promise<Partial<Unit> | undefined> {
    if ('read' in lead) return lead.read();
    if ('log' in lead) return this.followLog(lead, from, search);
    const inner = await this.open(lead);
    if (!inner) return undefined;
    search.nested.push(inner);
    const { logs, missing, verdict } = inner.unit;
    const own = search.unit.verdict;
    const events = [...(own?.events ?? []), ...(verdict?.events ?? [])];
    // The outer platform knows best whether the work failed: a job may end well and leave no output.
    return { logs, missing, verdict: verdict && { ...verdict, events, outcome: own?.outcome ?? verdict.outcome } };
  }

  private async followLog(lead: LogLead, { bounds }: Run, search: Search): Promise<Partial<Unit> | undefined> {
    if (!bounds) return undefined;
    const { followPath } = await import('../../gather/follow.js');
    const found = await followPath(lead.log, bounds, this.context);
    if (!found.file) return found.isAbsent && lead.isGuess ? undefined : { missing: [{ what: found.refusal }] };
    const { file } = found;
    if (file.kind === 'empty' || search.unit.logs.some((log) => log.file === file.name)) return undefined;
    search.followed.push(file.name);
    return { logs: [await this.context.digest(file)] };
  }

  private async familyOf(run: Run, analysis: Analysis): Promise<Family> {
    const [children, earlierAttempts] = await Promise.all([
      this.diagnoseAll(run.children ?? []),
      this.diagnoseAll(run.earlierAttempts ?? []),
    ]);
    let left = MOST_UPSTREAM;
    for (const each of run.upstream?.(analysis) ?? []) {
      const upstream = await this.diagnoseRelative(each);
      if (upstream?.report.cause) return { children, earlierAttempts, upstream };
      if (--left === 0) break;
    }
    return { children, earlierAttempts };
  }

  private async diagnoseAll(runs: readonly (Run | RunLead)[]): Promise<(Analysis | undefined)[]> {
    if (runs.length === 0) return [];
    const { default: pLimit } = await import('p-limit');
    return pLimit(AT_ONCE).map(runs, (run) => this.diagnoseRelative(run));
  }

  private async diagnoseRelative(relative: Run | RunLead): Promise<Analysis | undefined> {
    const run = 'unit' in relative ? relative : await this.open(relative);
    return run && this.diagnose(run);
  }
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
