import path from 'node:path';
import type { Context } from '../../../gather/context.js';
import { isInside } from '../../../io/files/roots.js';
import { readText } from '../../../io/text.js';
import { groupBy } from '../../../model/collections.js';
import { lastAttempt, logPlaces, type Shard, shardPath, shardsOf } from '../diagnosis/calls.js';
import { Layout } from '../records/layout.js';
import { commandIn, imageIn, inputFolderOf, ownWord } from '../records/script.js';
import type { Call } from '../workflow.js';
import { fileWithin } from './files.js';

const DEEPEST = 64;
const SCRIPT_BYTES = 256 << 10;
const MOST_DESCRIBED = 1000;
/** How many shards must have written a file for its absence to be telling, and the most that are looked at. */
const WITNESSES = { least: 2, most: 5 };
const NOT_OUTPUT = /^(?:attempt-|tmp\.|rc|std(?:err|out)|script|docker_)/;
const CALL_FOLDER = /^(?:call|shard|attempt)-/;
const OWN_FOLDER = /^(?:execution|inputs|cacheCopy|tmp\..*)$/;

/** One run's folder in `cromwell-executions`. Only `rc` is opened for a call that passed. */
export class RunFolder {
  readonly layout: Layout;
  private byHash: Map<string, Call> | undefined;

  /** `root` is a real path. */
  constructor(
    private readonly context: Context,
    private readonly root: string,
  ) {
    this.layout = new Layout(path.basename(root), path.basename(path.dirname(root)), root);
  }

  /** Finds the attempts in a part of it. Links to folders are not followed. */
  async scan(folder: string, depth = 0): Promise<void> {
    this.context.options.signal?.throwIfAborted();
    const entries = await this.context.machine.list(folder).catch(() => []);
    const named = (type: string): string[] => entries.filter((entry) => entry.type === type).map(({ name }) => name);
    const [folders, files] = [named('folder'), named('file')];
    // A copy from a bucket has the command's files in the attempt's own folder.
    const isFlat = files.some((name) => /^(?:rc|stderr|script)$|\.log$/.test(name)) && !folders.includes('execution');
    const hasRun = isFlat || folders.length === 0 || folders.some((name) => OWN_FOLDER.test(name));
    const call = hasRun && CALL_FOLDER.test(path.basename(folder)) ? this.layout.attemptAt(folder) : undefined;
    if (call) {
      const log = files.find(
        (name) => name.endsWith('.log') && folder.includes(`/call-${name.replace(/(?:-\d+)?\.log$/, '')}`),
      );
      if (isFlat) Object.assign(call, { stderr: `${folder}/stderr`, backendLogs: log && { log: `${folder}/${log}` } });
      const rc = folders.includes('cacheCopy') ? '0' : (await this.text(`${workOf(call)}/rc`)).trim();
      if (/^-?\d+$/.test(rc)) call.returnCode = Number(rc);
    }
    // An attempt's other folders may hold anything, even another run.
    const inner = folders.filter((name) => !call || name.startsWith('attempt-')).sort(byNumber);
    for (const name of depth < DEEPEST ? inner : []) await this.scan(path.join(folder, name), depth + 1);
  }

  /** Adds what metadata would say of the shards that did not pass: their commands, images and inputs. */
  async describe(): Promise<void> {
    const shards = shardsOf(this.layout.workflow).filter((shard) => lastAttempt(shard).callRoot);
    const tasks = groupBy(shards, ({ task }) => task);
    for (const shard of shards.filter(({ status }) => status !== 'Done').slice(0, MOST_DESCRIBED)) {
      const call = lastAttempt(shard);
      const other = tasks.get(shard.task)?.find((each) => each !== shard);
      const [command, theirs] = [await this.commandOf(call), other && (await this.commandOf(lastAttempt(other)))];
      const submit = await this.text(`${workOf(call)}/script.submit`);
      const docker = imageIn(submit);
      if (docker) call.runtimeAttributes = { docker };
      const sample = command && theirs ? ownWord(command, theirs) : undefined;
      call.inputs = { sample: sample && sampleIn(sample), files: await this.producedInputs(call, submit, shards) };
    }
  }

  /** Cromwell fails a command that exits 0 without an output, and leaves no mark of it but a gap in the later calls. */
  async findMissingOutputs(): Promise<void> {
    const tasks = [...groupBy(shardsOf(this.layout.workflow), ({ task }) => task).values()];
    const indexes = new Map(tasks.flat().map((shard) => [shard, shardPath(shard).join('.')]));
    const indexOf = (shard: Shard): string | undefined => indexes.get(shard);
    const reached = tasks.map((shards) => new Set(shards.map(indexOf)));
    for (const shards of tasks) {
      const done = shards.filter(({ status }) => status === 'Done');
      for (const later of reached) {
        const wentOn = done.filter((shard) => later.has(indexOf(shard)));
        if (wentOn.length < WITNESSES.least || wentOn.length === done.length) continue;
        const [first = [], ...rest] = await Promise.all(
          wentOn.slice(0, WITNESSES.most).map((each) => this.outputsOf(each)),
        );
        const usual = first.filter((name) => !NOT_OUTPUT.test(name) && rest.every((names) => names.includes(name)));
        for (const shard of done.filter((each) => !later.has(indexOf(each))).slice(0, MOST_DESCRIBED)) {
          const own = await this.outputsOf(shard);
          const lacks = usual.find((name) => !own.includes(name));
          if (lacks && own.length > 0) Object.assign(lastAttempt(shard), { lacks, executionStatus: 'Failed' });
        }
      }
    }
  }

  private async outputsOf(shard: Shard): Promise<string[]> {
    return this.namesIn(workOf(lastAttempt(shard)));
  }

  private async commandOf(call: Call): Promise<string | undefined> {
    call.commandLine ??= commandIn(await this.text(`${workOf(call)}/script`));
    return call.commandLine;
  }

  /** The inputs that other calls wrote. The hashes are of the paths that the run had, which its scripts give. */
  private async producedInputs({ callRoot }: Call, submit: string, shards: readonly Shard[]): Promise<string[]> {
    const id = path.basename(this.root);
    const was = submit
      .split(/[\s'"=:]/)
      .find((word) => word.includes(`/${id}/call-`))
      ?.split(`/${id}/`)[0];
    const files: string[] = [];
    for (const hash of was ? await this.namesIn(`${callRoot}/inputs`) : []) {
      this.byHash ??= new Map(
        shards
          .map(lastAttempt)
          .map((call) => [inputFolderOf(`${was}/${id}${call.callRoot?.slice(this.root.length)}/execution`), call]),
      );
      const producer = this.byHash.get(hash);
      if (!producer) continue;
      await this.commandOf(producer);
      for (const name of await this.namesIn(`${callRoot}/inputs/${hash}`)) files.push(`${workOf(producer)}/${name}`);
    }
    return files;
  }

  private async namesIn(folder: string): Promise<string[]> {
    const { machine } = this.context;
    const real = await machine.realPath(folder).catch(() => undefined);
    const entries = real && isInside(this.root, real) ? await machine.list(real).catch(() => []) : [];
    return entries.map(({ name }) => name).sort();
  }

  /** Empty, if it cannot be read. */
  private text(file: string): Promise<string> {
    return fileWithin(this.context.machine, this.root, file, file)
      .then((source) => readText(source, SCRIPT_BYTES))
      .catch(() => '');
  }
}

function workOf(call: Call): string {
  return path.dirname(logPlaces(call).stderr ?? '');
}

function sampleIn(word: string): string | undefined {
  return word.includes('/') ? path.basename(word).replace(/\..*/, '') : word;
}

function byNumber(a: string, b: string): number {
  return a.length - b.length || (a < b ? -1 : 1);
}
