import type { MissingEvidence } from './report.js';
import type { Category, Outcome } from './vocabulary.js';

export const EVIDENCE_FORMAT = 1;

/** An evidence folder's `manifest.json`. Later releases may add fields; a change that they cannot ignore raises the format. */
export interface Manifest {
  /** The format's version. It is the first key, by which the file is known. */
  firstfaultEvidence: typeof EVIDENCE_FORMAT;
  /** The release that wrote it. */
  firstfaultVersion: string;
  /** ISO 8601, in UTC. */
  collectedAt: string;
  targets: string[];
  /** Every command run and request made. */
  commands: string[];
  /** What the evidence showed when it was collected. A replay does not use it. */
  diagnosis: { subject: string; outcome: Outcome; category: Category | null; summary: string | null };
  /** Present for a training run. */
  provenance?: Provenance;
  missing: MissingEvidence[];
  /** Present when redacted: how many names of each kind were replaced. */
  redacted?: Record<string, number>;
  files: SavedFile[];
}

/** What it takes to repeat a run. Each is null where the evidence does not say. */
export interface Provenance {
  command: string | null;
  commit: string | null;
  /** The saved files that hold it, or the log that prints it. */
  configuration: string | null;
}

export interface SavedFile {
  /** Relative to the folder, with `/` between its parts. */
  path: string;
  /** A `log` is replayed as one whatever its name. A `binary` file is saved as it was, secrets and all. */
  role: 'log' | 'record' | 'binary';
  bytes: number;
}
