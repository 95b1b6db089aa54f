// AssemblyScript: the kernel that src/logs/scan/prefilter.ts runs. A function may read 128 bytes past its range.
export { ENTRIES, ENTRY_BYTES, findCue, indexCues } from './cues';
export { countNewlines, findBreak, findStart, shapeOf } from './segments';
