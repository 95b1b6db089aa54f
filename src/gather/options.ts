export interface Progress {
  /** What is being read or asked: `Reading run.log`. */
  message: string;
  /** Bytes, jobs or workflows so far, and in all where that is known. */
  done?: number;
  total?: number;
}

export interface DiagnoseOptions {
  /** Aborting rejects the call and ends every program that it started. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Run no command and open no connection. */
  offline?: boolean;
  /** Fill `report.details`. */
  details?: boolean;
  /** Fill `report.why`. */
  why?: boolean;
  /** A run of the same work that went well, as any target. It is evidence, and fills `report.changes`. */
  baseline?: string | readonly string[];
  /** Replace users, hosts, paths and other names. Secrets are always masked. */
  redact?: boolean;
  /** A site configuration file, read after the system's and the user's. */
  config?: string;
  /** Read files only under these folders, or where Slurm or the workflow names them as the job's logs. */
  roots?: readonly string[];
  /** Read files and query Slurm on this host, through the user's own `ssh`. */
  ssh?: string;
  /** The Slurm cluster, as for `sacct -M`. */
  cluster?: string;
  /** A running process to inspect, with its workers. */
  pid?: number;
  /** The program that wrote a core. */
  executable?: string;
  /** A Cromwell server's URL. The target is then a workflow id. */
  cromwell?: string;
  /** The Google project that pays for reading requester-pays buckets. */
  billingProject?: string;
  /** The most failed workflows or shards whose logs are read. */
  maxFailures?: number;
}

/** The flags with which another command finds the same runs. */
export function flagsToReach({ ssh, cluster, cromwell }: DiagnoseOptions): string[] {
  return Object.entries({ ssh, cluster, cromwell }).flatMap(([name, value]) => (value ? [`--${name}`, value] : []));
}
