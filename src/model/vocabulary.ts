/** What kind of fault it was, each with the words that a headline uses for it. */
export const CATEGORY_LABELS = {
  'host-oom': 'out of host memory',
  'gpu-oom': 'out of GPU memory',
  'time-limit': 'time limit reached',
  'node-failure': 'node failure',
  preempted: 'preempted',
  cancelled: 'cancelled',
  killed: 'killed by a signal',
  environment: 'software environment',
  permission: 'permission denied',
  'missing-file': 'missing file',
  'disk-full': 'disk full',
  'resource-limit': 'resource limit',
  config: 'bad configuration',
  'input-data': 'bad input data',
  application: 'application error',
  'native-crash': 'native crash',
  numerical: 'numerical failure',
  'gpu-memory-access': 'invalid GPU memory access',
  'gpu-hardware': 'GPU hardware fault',
  communication: 'communication between ranks',
  hang: 'hang',
  compilation: 'compilation failed',
  'image-pull': 'container image not pulled',
  network: 'network error',
  'job-dependency': 'job dependency',
  unknown: 'cause unknown',
} as const;

export type Category = keyof typeof CATEGORY_LABELS;

export const CATEGORIES = Object.keys(CATEGORY_LABELS) as Category[];

/** The work's real fate, whatever the scheduler's state says. */
export type Outcome = 'failed' | 'succeeded' | 'hung' | 'pending' | 'running' | 'unknown';

export const isFailure = ({ outcome }: { outcome: Outcome }): boolean => outcome === 'failed' || outcome === 'hung';

/** `confirmed`: independent sources agree. `likely`: one direct, fatal record. `possible`: indirect. */
export type Confidence = 'confirmed' | 'likely' | 'possible';

/** The phase of a training run. */
export type Stage =
  | 'config-load'
  | 'data'
  | 'prefill'
  | 'decode'
  | 'reward'
  | 'scoring'
  | 'forward'
  | 'backward'
  | 'optimizer'
  | 'save'
  | 'teardown';

/** The layer in which a fix belongs. */
export type Layer =
  | 'user-code'
  | 'data'
  | 'config'
  | 'checkpoint'
  | 'inference-engine'
  | 'training-engine'
  | 'kernel'
  | 'compiler'
  | 'distributed-runtime'
  | 'platform'
  | 'hardware';

/** The infrastructure's doing, not the job's. */
export const TRANSIENT: readonly Category[] = ['preempted', 'node-failure'];

/** The labels of the facts that code looks for, as well as prints. */
export const FACT = { command: 'Command', log: 'Log', memory: 'Memory', time: 'Time', node: 'Node' } as const;

/** These end a run from outside, before its work is done. */
export const INTERRUPTIONS: readonly Category[] = ['time-limit', 'preempted', 'node-failure', 'cancelled'];

/** The status of a loop's item that did not fail. */
export const FINISHED_ITEM = 'finished';
