import fs from 'node:fs';
import path from 'node:path';
import { Watcher } from '../../src/features/watch/watcher.js';
import { withContext } from '../../src/gather/context.js';
import { scratchFolder } from '../support/cli.js';

/** A watch on a clock that the test moves. By default it is of `run.log` in a new folder. */
export class Rehearsal {
  folder = scratchFolder();
  log = path.join(this.folder, 'run.log');
  seconds = 0;
  status;
  report;
  #start = Date.now();

  constructor(targetsIn = (folder) => [`${folder}/run.log`], options = { offline: true }) {
    this.watcher = new Watcher(targetsIn(this.folder));
    this.options = options;
  }

  write(text, name = 'run.log') {
    fs.appendFileSync(path.join(this.folder, name), text);
  }

  /** Looks once, after some seconds. Resolves to the report, if the watch has ended. */
  async look(after = 2) {
    if (this.report) return this.report;
    this.seconds += after;
    const now = this.#start + 1000 * this.seconds;
    const sight = await withContext(this.options, (context) => this.watcher.look(context, now));
    Object.assign(this, { status: sight.status, report: sight.report });
    return this.report;
  }

  async wait(seconds, every = 2) {
    for (const until = this.seconds + seconds; this.seconds < until && !this.report; ) await this.look(every);
    return this.report;
  }

  /** Prints a line for each step, and looks after each. */
  async work(from, to, { every = 2, line = (step) => `step ${step}/1000 loss=0.5\n`, name } = {}) {
    for (let step = from; step <= to; step++) {
      this.write(line(step), name);
      await this.wait(every, Math.min(every, 10));
    }
    return this.report;
  }
}

export const traceback = (tag = '') =>
  ['Traceback (most recent call last):', '  File "train.py", line 9, in <module>', '    main()', "KeyError: 'label'"]
    .map((line) => `${tag}${line}\n`)
    .join('');
