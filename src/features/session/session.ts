import { Context, openMachine, withContext } from '../../gather/context.js';
import type { DiagnoseOptions } from '../../gather/options.js';
import { readBytes } from '../../io/bytes.js';
import { HEAD_BYTES, kindOf } from '../../io/files/kinds.js';
import { describeUnreadable } from '../../io/files/problems.js';
import { confine } from '../../io/files/roots.js';
import { guardForServer } from '../../io/guarded-machine.js';
import { openText } from '../../io/text.js';
import { errorCode, FirstfaultError } from '../../model/errors.js';
import type { ByteSource } from '../../model/evidence.js';
import { PLATFORMS } from '../../platforms/registry.js';
import type { Redactor } from '../../privacy/redactor.js';
import { SecretMasker } from '../../privacy/secrets.js';
import { createRedactor } from '../diagnose/redaction.js';
import type { LineReading } from './masked-lines.js';

const MOST_REMEMBERED = 10_000;

export interface SessionOptions
  extends Pick<DiagnoseOptions, 'offline' | 'redact' | 'config' | 'ssh' | 'cluster' | 'billingProject'> {
  roots: readonly string[];
}

type Controls = Pick<DiagnoseOptions, 'signal' | 'onProgress'>;

export interface SessionCall extends Controls {
  session: Session;
}

/** Many calls from a caller who is trusted less than the user: fixed limits, and a memory of what was cited. */
export class Session {
  /** The latest last. A job's log may lie outside the roots, or have a name that is no path. */
  private readonly cited = new Map<string, ByteSource>();

  private constructor(
    readonly options: SessionOptions,
    private readonly redactor: Redactor,
  ) {}

  /** Checks the options. A cluster that is out of reach now may answer later, so it is not asked. */
  static open(options: SessionOptions): Promise<Session> {
    const { ssh, offline, roots } = options;
    return withContext(offline ? options : { ...options, ssh: undefined }, async ({ machine, rulebook, site }) => {
      for (const root of ssh === undefined ? roots : []) {
        const facts = await machine.stat(root).catch(() => undefined);
        if (facts?.type !== 'folder')
          throw new FirstfaultError('usage', `--root ${root} is not a folder; check the path.`);
      }
      return new Session(options, createRedactor({ rulebook, site, options }));
    });
  }

  /** A call's own options can add limits to the session's, and lift none. */
  run<Result>(
    { signal, onProgress }: Controls,
    own: DiagnoseOptions,
    work: (context: Context) => Promise<Result>,
  ): Promise<Result> {
    const { roots, ssh, config, offline, redact, cluster, billingProject } = this.options;
    const options: DiagnoseOptions = {
      ...own,
      ...{ roots, ssh, config, signal, onProgress },
      offline: offline || own.offline,
      redact: redact || own.redact,
      cluster: own.cluster ?? cluster,
      billingProject: own.billingProject ?? billingProject,
    };
    return withContext(options, async ({ machine, site, rulebook }) => {
      const guarded = guardForServer(machine, roots, () => openMachine({ ssh }));
      const context = new Context(options, guarded, site, rulebook);
      context.redactor = this.redactor;
      try {
        const result = await work(context);
        this.remember(context, result);
        return result;
      } finally {
        // An error's text needs the names too.
        if (options.redact) this.redactor.learn(context.identities);
        await guarded.close();
      }
    });
  }

  /** Reads a log that an earlier call cited, a file under the roots, or a `gs://` object. */
  async readLog<Result>(
    controls: Controls,
    name: string,
    read: (source: ByteSource, reading: LineReading) => Promise<Result>,
  ): Promise<Result> {
    const masker = new SecretMasker();
    const reading = { ...controls, redact: this.options.redact, scrub: (text: string) => this.scrub(text, masker) };
    const cited = this.cited.get(name) ?? this.cited.get(this.redactor.restore(name));
    try {
      if (cited) return await read(cited, reading);
      return await this.run(controls, {}, async (context) => read(await findLog(name, context), reading));
    } catch (error) {
      if (error instanceof FirstfaultError || controls.signal?.aborted) throw error;
      const absent = `${name} does not exist; give a path, or call diagnose first and give a file as it cites it.`;
      throw new FirstfaultError(
        'no-evidence',
        errorCode(error) === 'ENOENT' ? absent : describeUnreadable(name, error),
      );
    }
  }

  /** Masks a text's secrets, and redacts it if the session is. It keeps every line break. */
  scrub(text: string, masker = new SecretMasker()): string {
    const masked = masker.mask(text);
    return this.options.redact ? this.redactor.text(masked) : masked;
  }

  /** The caller of a redacted session knows a workspace or a file only by its placeholder. */
  restore(text: string): string {
    return this.options.redact ? this.redactor.restore(text) : text;
  }

  /** Every log, but of the other files that were read, such as a job's script, only those that the result quotes. */
  private remember({ artifacts, logSources, options }: Context, result: unknown): void {
    const quoted = new Set(filesCitedIn(result).map((file) => (options.redact ? this.redactor.restore(file) : file)));
    const records = artifacts.filter(({ binary, source }) => !binary && quoted.has(source.name));
    for (const [name, source] of [...records.map(({ source }) => [source.name, source] as const), ...logSources]) {
      this.cited.delete(name);
      this.cited.set(name, source);
    }
    for (const name of this.cited.keys()) {
      if (this.cited.size <= MOST_REMEMBERED) break;
      this.cited.delete(name);
    }
  }
}

function filesCitedIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  const isCitation = 'file' in value && 'line' in value && typeof value.file === 'string';
  return isCitation ? [value.file as string] : Object.values(value).flatMap(filesCitedIn);
}

async function findLog(name: string, context: Context): Promise<ByteSource> {
  const { machine, options } = context;
  const owner = await PLATFORMS.find((platform) => platform.claimsId?.(name, options))?.load();
  const remote = await owner?.openLog?.(name, context);
  if (remote) return remote;
  const real = await confine(machine, name, options.roots);
  const { type, size } = await machine.stat(real);
  if (type === 'folder')
    throw new FirstfaultError('usage', `${name} is a folder; give it to diagnose, or name a file in it.`);
  const source = { name, size, open: () => machine.open(real) };
  const kind = kindOf(await readBytes(await openText(source), HEAD_BYTES), name, false);
  if (kind !== 'binary' && kind !== 'core') return source;
  throw new FirstfaultError(
    'usage',
    `${name} is binary and has no lines; give a text log, or give a core to diagnose.`,
  );
}
