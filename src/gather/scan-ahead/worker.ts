// Maps the cues of many small logs, ahead of the thread that reads them.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { localMachine } from '../../io/local-machine.js';
import { type CueMap, mapCues } from '../../logs/scan/cue-map.js';
import { Prefilter } from '../../logs/scan/prefilter.js';

export interface Work {
  cues: string[];
  paths: string[];
}

export type Batch = [path: string, map: CueMap][];

const BATCH_FILES = 32;

async function work({ cues, paths }: Work, port: MessagePort): Promise<void> {
  const prefilter = new Prefilter(() => cues);
  const machine = localMachine();
  const batch: Batch = [];
  for (const path of paths) {
    const map = await machine
      .open(path, { isRegular: true })
      .then((reader) => mapCues(reader, prefilter))
      // The other thread meets the same trouble, and reports it.
      .catch(() => undefined);
    if (map && batch.push([path, map]) === BATCH_FILES) port.postMessage(batch.splice(0));
  }
  port.postMessage(batch);
}

void work(workerData, parentPort as MessagePort);
