import type { Rule } from './rule.js';

/** What a site's configuration file adds. */
export interface SiteConfig {
  /** Where else a job's logs may lie, as Slurm filename patterns. */
  logs: string[];
  /** Whom to ask, and how. */
  support?: string;
  /** The site's own advice, by category or rule id. */
  advice: Record<string, string>;
  rules: Rule[];
  /** Names that `--redact` replaces. */
  redact: string[];
}

/** The label of the fact that holds a site's advice. */
export const SITE_ADVICE = 'Site advice';
