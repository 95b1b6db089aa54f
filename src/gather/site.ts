import { readConfigFiles } from '../io/site/files.js';
import type { Citation, Fact, NextStep, Report } from '../model/report.js';
import { kindOfRuling } from '../model/rule.js';
import { SITE_ADVICE, type SiteConfig } from '../model/site.js';
import type { Category } from '../model/vocabulary.js';

/** The causes that a user can seldom mend alone. */
const FOR_SUPPORT: readonly Category[] = ['node-failure', 'gpu-hardware', 'communication', 'killed', 'unknown'];

/** The system's file, the user's, then `file`. */
export async function loadSite(file: string | undefined): Promise<SiteConfig> {
  let site: SiteConfig = { logs: [], advice: {}, rules: [], redact: [] };
  for (const config of readConfigFiles(file)) {
    site = await (await import('../rules/site/config.js')).withConfigFile(site, config);
  }
  return site;
}

/** Adds the site's advice and support contact. */
export function withSiteAdvice(report: Report, { advice, support }: SiteConfig): Report {
  const { cause } = report;
  if (!cause) return report;
  const adviceOn = (...keys: (string | null)[]): Fact[] => {
    const value = keys.map((key) => advice[key ?? ''] ?? advice[kindOfRuling(key ?? '')]).find(Boolean);
    return value ? [{ label: SITE_ADVICE, value }] : [];
  };
  const groups = report.groups.map((group) => ({
    ...group,
    facts: [...adviceOn(group.rule ?? null, group.category), ...group.facts],
  }));
  const facts = [...(groups.length > 0 ? [] : adviceOn(cause.rule, cause.category)), ...report.facts];
  // A short report drops its last facts first.
  if (support)
    facts.splice(FOR_SUPPORT.includes(cause.category) ? 0 : facts.length, 0, { label: 'Support', value: support });
  return { ...report, groups, facts };
}

/**
 * A site's rule knows its own remedy better than a platform does. Call this on the reports before a platform advises,
 * and the result on the advised one.
 */
export function keepSiteSteps(reports: readonly Report[], { rules }: SiteConfig): (advised: Report) => void {
  const placeOf = ([first]: readonly Citation[]): string => `${first?.file}:${first?.line}`;
  const steps = new Map<string, NextStep>();
  for (const { cause, next } of reports) {
    const rule = rules.find(({ id }) => id === cause?.rule);
    if (cause && next && rule?.role === 'start' && rule.advice.kind === 'fix') steps.set(placeOf(cause.evidence), next);
  }
  return (advised) => {
    advised.next = steps.get(placeOf(advised.cause?.evidence ?? [])) ?? advised.next;
    for (const group of advised.groups) group.next = steps.get(placeOf(group.evidence)) ?? group.next;
  };
}
