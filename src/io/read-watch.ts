import type { Stats } from 'node:fs';

/** The file that the command is about to replace, and whether any of its threads has read it, by whatever path. */
export interface ReadWatch {
  dev: number;
  ino: number;
  /** One cell of shared memory. */
  reads: Int32Array;
}

let current: ReadWatch | undefined;

export const readWatch = (): ReadWatch | undefined => current;

export function setReadWatch(watch: ReadWatch | undefined): void {
  current = watch;
}

export function isSameFile(one: Pick<Stats, 'dev' | 'ino'>, other: Pick<Stats, 'dev' | 'ino'> | undefined): boolean {
  return one.dev === other?.dev && one.ino === other.ino;
}

/** Whatever opens a local file to read it says so here. */
export function noteRead(file: Stats): void {
  if (current && isSameFile(file, current)) Atomics.store(current.reads, 0, 1);
}
