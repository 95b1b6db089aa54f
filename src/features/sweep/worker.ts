// A thread of a sweep: it answers each batch of tasks with their rows.
import { on } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { withContext } from '../../gather/context.js';
import { setReadWatch } from '../../io/read-watch.js';
import { Examiner } from './examiner.js';

setReadWatch(workerData.readWatch);
const port = parentPort as MessagePort;

// A rejection is left unhandled, which the main thread gets as this worker's error.
void withContext({ config: workerData.config, offline: true }, async (context) => {
  const examiner = new Examiner(context);
  for await (const [tasks] of on(port, 'message')) port.postMessage(await examiner.examine(tasks));
});
