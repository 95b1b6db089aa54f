export {
  type Collection,
  type CollectOptions,
  collect,
  type Manifest,
  type SavedFile,
} from './features/collect/collect.js';
export { diagnose } from './features/diagnose/diagnose.js';
export { type ComparedRun, type Comparison, type DiffOptions, diff } from './features/diff/diff.js';
export * from './features/list/list.js';
export { explainRule, listRules, type RuleDescription } from './features/rules.js';
export * from './features/sweep/sweep.js';
export {
  type UntestedGroup,
  type Verification,
  type VerificationWarning,
  type VerifiedRun,
  type VerifyOptions,
  verify,
} from './features/verify/verify.js';
export { type WatchOptions, watch } from './features/watch/watch.js';
export type { DiagnoseOptions, Progress } from './gather/options.js';
export { FirstfaultError } from './model/errors.js';
export type * from './model/report.js';
export type { Category, Confidence, Layer, Outcome, Stage } from './model/vocabulary.js';
export type { WatchStatus } from './model/watch-status.js';
export { renderComparison } from './render/diff.js';
export { type Format, type RenderOptions, renderReport } from './render/formats.js';
export { type ListFormat, renderList } from './render/sweep/list.js';
