import { readBytes } from '../../../io/bytes.js';
import type { Machine } from '../../../io/machine.js';
import { isDefined } from '../../../model/collections.js';
import { anyPlatforms } from '../../traits.js';
import { numberOf } from '../records/loose-data.js';

/** USER_HZ, which is 100 on every Linux that Node runs on. */
const TICKS_PER_SECOND = 100;
const MOST_BYTES = 1 << 20;
const LONGEST_COMMAND = 1000;
/** Set for each process by MPI or a scheduler. A child that it forks inherits them, whatever its own rank. */
const TASK_VARIABLES = ['OMPI_COMM_WORLD_RANK', 'PMIX_RANK', 'PMI_RANK', anyPlatforms('taskVariable')];

/** One process at one moment. */
export interface Stat {
  pid: number;
  parent: number;
  state: string;
  threads: number;
  cpuSeconds: number;
  /** Since the machine started. */
  startSeconds: number;
}

/** Linux's `/proc`. A file that is gone or closed to us reads as empty: processes end at any time. */
export class Proc {
  constructor(private readonly machine: Machine) {}

  /** A process and all below it, each after its parent. Empty when there is no such process. */
  async tree(root: number): Promise<Stat[]> {
    const entries = await this.machine.list('/proc').catch(() => []);
    const pids = entries.map(({ name }) => numberOf(name)).filter(isDefined);
    const all = (await Promise.all(pids.map((pid) => this.stat(pid)))).filter(isDefined);
    const tree = all.filter(({ pid }) => pid === root);
    for (const { pid } of tree) tree.push(...all.filter(({ parent }) => parent === pid));
    return tree;
  }

  private async stat(pid: number): Promise<Stat | undefined> {
    const stat = await this.read(`${pid}/stat`);
    // The name, in brackets, may itself hold spaces and brackets.
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (!state) return undefined;
    const field = (number: number): number => Number(fields[number - 4]);
    const cpuSeconds = (field(14) + field(15)) / TICKS_PER_SECOND;
    return { pid, parent: field(4), state, threads: field(20), cpuSeconds, startSeconds: field(22) / TICKS_PER_SECOND };
  }

  async command(pid: number): Promise<string> {
    const command = (await this.read(`${pid}/cmdline`)).replace(/[\0\s]+/g, ' ').trim();
    return command.slice(0, LONGEST_COMMAND) || (await this.read(`${pid}/comm`)).trim();
  }

  /** Only ranks are taken from the environment, which holds secrets too. */
  async ranks(pid: number): Promise<{ rank?: number; task?: number }> {
    const environment = `\0${await this.read(`${pid}/environ`)}`;
    const variable = (name: string): number | undefined =>
      numberOf(new RegExp(`\0${name}=([^\0]*)`).exec(environment)?.[1]);
    return { rank: variable('RANK'), task: TASK_VARIABLES.map(variable).find(isDefined) };
  }

  /** Also true of a program that embeds Python, or that has renamed itself, as Ray's workers do. */
  async runsPython(pid: number): Promise<boolean> {
    const program = (await this.link(pid, 'exe')) ?? (await this.command(pid)).split(' ', 1)[0];
    return /python[^/]*$/.test(program ?? '') || (await this.read(`${pid}/maps`)).includes('/libpython');
  }

  async residentBytes(pid: number): Promise<number> {
    return 1024 * Number(/^VmRSS:\s*(\d+)/m.exec(await this.read(`${pid}/status`))?.[1] ?? 0);
  }

  /** How often its main thread has gone to sleep. */
  async sleeps(pid: number): Promise<number> {
    return Number(/^voluntary_ctxt_switches:\s*(\d+)/m.exec(await this.read(`${pid}/status`))?.[1] ?? 0);
  }

  async ioBytes(pid: number): Promise<number> {
    const [, read = 0, written = 0] = /rchar: (\d+)\s+wchar: (\d+)/.exec(await this.read(`${pid}/io`)) ?? [];
    return Number(read) + Number(written);
  }

  async sleepsIn(pid: number): Promise<string | undefined> {
    return /^[a-z_]\w*/i.exec(await this.read(`${pid}/wchan`))?.[0];
  }

  /** Where `cwd`, `exe` or `fd/1` leads. */
  link(pid: number, name: string): Promise<string | undefined> {
    return this.machine.realPath(`/proc/${pid}/${name}`).catch(() => undefined);
  }

  async uptimeSeconds(): Promise<number> {
    return Number.parseFloat(await this.read('uptime'));
  }

  async hostName(): Promise<string> {
    return (await this.read('sys/kernel/hostname')).trim();
  }

  private async read(name: string): Promise<string> {
    try {
      return (await readBytes(await this.machine.open(`/proc/${name}`), MOST_BYTES)).toString();
    } catch {
      return '';
    }
  }
}
