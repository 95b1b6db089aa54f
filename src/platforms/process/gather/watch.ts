import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Context } from '../../../gather/context.js';
import { FirstfaultError } from '../../../model/errors.js';
import { MEBIBYTE } from '../../../model/format.js';
import type { GpuFacts, ProcessFacts, Snapshot } from '../process.js';
import { numberOf } from '../records/loose-data.js';
import { parsePySpy } from '../records/py-spy.js';
import { Proc, type Stat } from './proc.js';
import { GPU_QUERY, stackQuery } from './queries.js';

const DUMPS_AT_ONCE = 4;
/** Data loaders can fork hundreds of workers. Those nearest the root come first, and the ranks are among them. */
const MOST_DUMPED = 64;
const SETTLING_MS = 400;

interface TakenStack {
  pid: number;
  round: number;
  /** As py-spy printed it. */
  text: string;
}

interface Watched {
  facts: ProcessFacts;
  first: { cpuSeconds: number; ioBytes: number };
  /** Its number under MPI or srun, which is its rank unless some process has a rank of its own. */
  task?: number;
  wantsStacks: boolean;
  /** The environment has no `RANK`, so a variable in the stacks may know better. */
  seeksRank: boolean;
}

/** Repeated looks at a process and its workers. */
export class Watch {
  readonly stacks: TakenStack[] = [];
  private readonly proc: Proc;
  private readonly watched = new Map<number, Watched>();
  private rounds = 0;
  private firstUptime = 0;
  private lastUptime = 0;
  private gpus?: Promise<Pick<Snapshot, 'gpus' | 'gpuProblem'>>;
  private stackProblem?: string;

  constructor(
    private readonly pid: number,
    private readonly context: Context,
  ) {
    this.proc = new Proc(context.machine);
  }

  async look(afterSeconds: number): Promise<void> {
    await this.pause(afterSeconds);
    const tree = (await this.proc.tree(this.pid)).filter(({ pid }) => pid !== process.pid || pid === this.pid);
    this.lastUptime = await this.proc.uptimeSeconds();
    if (this.rounds++ === 0) this.firstUptime = this.lastUptime;
    if (this.watched.size === 0 && tree.length === 0) {
      throw new FirstfaultError(
        'no-evidence',
        `There is no process ${this.pid} in /proc; run this on the job's own Linux node, or give its log if it has ended.`,
      );
    }
    for (const stat of tree) await this.update(stat);
    const seen = tree.flatMap(({ pid }) => this.watched.get(pid) ?? []);
    const dumped = seen.filter(({ wantsStacks, facts }) => wantsStacks && !facts.states.endsWith('Z'));
    await pLimit(DUMPS_AT_ONCE).map(dumped.slice(0, MOST_DUMPED), (each) => this.takeStacks(each));
  }

  async snapshot(): Promise<Snapshot> {
    this.gpus ??= this.readGpus();
    const now = new Date();
    const all = [...this.watched.values()];
    const hasRanks = all.some(({ facts }) => facts.rank !== undefined);
    const processes = all.map(({ facts, task }) => (hasRanks ? facts : { ...facts, rank: task }));
    return {
      firstfaultProcesses: 1,
      host: await this.proc.hostName(),
      time: now.getTime() - now.getTimezoneOffset() * 60_000,
      watchedSeconds: round(this.lastUptime - this.firstUptime),
      processes: processes.map((facts) => ({ ...facts, transient: facts.states.length < this.rounds })),
      ...(await this.gpus),
      stackProblem: this.stackProblem,
    };
  }

  /** The files that the process's own output goes to, if any. */
  async outputFiles(): Promise<string[]> {
    const files = new Set<string>();
    for (const descriptor of ['fd/1', 'fd/2']) {
      const file = await this.proc.link(this.pid, descriptor);
      const facts = file === undefined ? undefined : await this.context.machine.stat(file).catch(() => undefined);
      if (file !== undefined && facts?.type === 'file' && facts.size > 0) files.add(file);
    }
    return [...files];
  }

  /** Wakeups are counted only here, once the processes have settled, because a dump wakes them too. */
  private async pause(seconds: number): Promise<void> {
    if (seconds === 0) return;
    const { signal } = this.context.options;
    const all = [...this.watched.values()].map(({ facts }) => facts);
    const countSleeps = (): Promise<number[]> => Promise.all(all.map(({ pid }) => this.proc.sleeps(pid)));
    await sleep(SETTLING_MS, undefined, { signal });
    const before = await countSleeps();
    await sleep(seconds * 1000 - SETTLING_MS, undefined, { signal });
    const after = await countSleeps();
    for (const [at, facts] of all.entries()) facts.wakeups += Math.max(0, (after[at] ?? 0) - (before[at] ?? 0));
  }

  private async update(stat: Stat): Promise<void> {
    const { pid } = stat;
    const ioBytes = await this.proc.ioBytes(pid);
    const watched = this.watched.get(pid) ?? (await this.meet(stat, ioBytes));
    this.watched.set(pid, watched);
    Object.assign(watched.facts, {
      states: watched.facts.states + stat.state,
      sleepsIn: await this.proc.sleepsIn(pid),
      threads: stat.threads,
      residentBytes: await this.proc.residentBytes(pid),
      ageSeconds: round(this.lastUptime - stat.startSeconds),
      cpuSeconds: round(stat.cpuSeconds - watched.first.cpuSeconds),
      ioBytes: Math.max(0, ioBytes - watched.first.ioBytes),
    });
  }

  private async meet({ pid, parent, cpuSeconds }: Stat, ioBytes: number): Promise<Watched> {
    const { rank, task } = await this.proc.ranks(pid);
    const [command, directory] = [await this.proc.command(pid), await this.proc.link(pid, 'cwd')];
    const measures = { states: '', threads: 0, residentBytes: 0, ageSeconds: 0, cpuSeconds: 0, ioBytes: 0 };
    return {
      facts: { pid, parent, rank, command, directory, ...measures, wakeups: 0, transient: false },
      first: { cpuSeconds, ioBytes },
      task,
      wantsStacks: await this.proc.runsPython(pid),
      seeksRank: rank === undefined && pid !== this.pid,
    };
  }

  private async takeStacks(watched: Watched): Promise<void> {
    const { pid, states } = watched.facts;
    const pause = /[RS]$/.test(states);
    const result = await this.context.run(stackQuery(pid, { pause }));
    if (!result.ok) {
      // A read can fail by chance while a process starts or ends. Anything else would fail again.
      const isLasting = result.why !== 'failed' || /permi/i.test(result.problem);
      watched.wantsStacks = !isLasting;
      if (isLasting || this.stacks.length === 0) this.stackProblem = result.problem;
      return;
    }
    this.stacks.push({ pid, round: this.rounds, text: result.stdout });
    if (!watched.seeksRank) return;
    watched.seeksRank = false;
    // Variables may hold secrets, so this dump is not kept.
    const { stdout } = await this.context.run(stackQuery(pid, { pause, locals: true }));
    watched.facts.rank = parsePySpy(stdout, '')[0]?.rank;
  }

  private async readGpus(): Promise<Pick<Snapshot, 'gpus' | 'gpuProblem'>> {
    const result = await this.context.run(GPU_QUERY);
    if (result.ok) return { gpus: result.stdout.split('\n').flatMap(parseGpu) };
    const isExpected = result.why === 'absent' || result.why === 'offline';
    // nvidia-smi prints its errors on stdout.
    const said = result.stdout.trim().split('\n', 1)[0];
    return { gpus: [], gpuProblem: isExpected ? undefined : said ? `nvidia-smi failed: ${said}` : result.problem };
  }
}

function parseGpu(row: string): GpuFacts[] {
  const [index, busyPercent = null, used = 0, total = 0] = row.split(',').map((cell) => numberOf(cell.trim()));
  return index === undefined ? [] : [{ index, busyPercent, usedBytes: used * MEBIBYTE, totalBytes: total * MEBIBYTE }];
}

function round(seconds: number): number {
  return Math.round(seconds * 100) / 100;
}
