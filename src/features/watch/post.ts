import { Context, openMachine, rulebookFor } from '../../gather/context.js';
import type { DiagnoseOptions } from '../../gather/options.js';
import { loadSite } from '../../gather/site.js';
import type { Machine } from '../../io/machine.js';
import { TIMES } from './times.js';
import type { Sight, Watcher } from './watcher.js';

/** The machine that is watched. A connection that is lost is made again. */
export class Post {
  private isLost = false;

  private constructor(
    private machine: Machine,
    private context: Context,
  ) {}

  static async open(options: DiagnoseOptions): Promise<Post> {
    const site = await loadSite(options.config);
    const machine = await openMachine(options);
    return new Post(machine, new Context(options, machine, site, rulebookFor(site)));
  }

  async look(watcher: Watcher, now: number): Promise<Sight> {
    const { options, site, rulebook } = this.context;
    if (this.isLost) {
      try {
        this.machine = await openMachine(options);
      } catch (error) {
        return { ...(await watcher.rideOut(error, this.context, now)), notBefore: now + TIMES.betweenQuestions };
      }
      this.context = new Context(options, this.machine, site, rulebook);
      this.isLost = false;
    }
    const sight = watcher.look(this.context, now);
    await sight.catch(() => {});
    // A diagnosis goes on past a file that cannot be read, so what it found as the connection broke is not believed.
    const loss = await this.machine.stat('/').then(
      () => undefined,
      () => this.close(),
    );
    options.signal?.throwIfAborted();
    this.isLost = loss !== undefined;
    return this.isLost ? watcher.rideOut(loss, this.context, now) : sight;
  }

  /** Resolves to the error that broke the connection, if one did. */
  close(): Promise<unknown> {
    return this.machine.close().catch((loss: unknown) => loss);
  }
}
