import type { Context } from '../../gather/context.js';
import { chunksOf } from '../../io/bytes.js';
import { textBlocks } from '../../io/line-blocks.js';
import { PACKED_SUFFIX } from '../../io/text.js';
import { uniqueBy } from '../../model/collections.js';
import { errorMessage, FirstfaultError } from '../../model/errors.js';
import type { Artifact } from '../../model/evidence.js';
import { EVIDENCE_FORMAT, type Manifest, type Provenance, type SavedFile } from '../../model/manifest.js';
import type { MissingEvidence, Report } from '../../model/report.js';
import { VERSION } from '../../model/version.js';
import { BlockMasker } from '../../privacy/block-masker.js';
import type { Redactor } from '../../privacy/redactor.js';
import { renderJson } from '../../render/printable.js';
import { publish, sanitise } from '../diagnose/publish.js';
import type { Collection } from './collect.js';
import { type FolderWriter, writeFolder } from './evidence-folder.js';

/** Saves a diagnosis's artifacts and their manifest. */
export async function saveEvidence(
  folder: string,
  targets: string[],
  found: Report,
  context: Context,
  provenance?: Provenance,
): Promise<Collection> {
  const redactor = context.options.redact ? (await import('../diagnose/redaction.js')).redactorOf(context) : undefined;
  const saver = new ArtifactSaver(context, redactor);
  const artifacts = uniqueBy(context.artifacts, ({ path, source }) => `${path}\n${source.name}`);
  // A secret or a name may stand bare in one file, and be known for what it is only from a later one.
  for (const artifact of artifacts) await saver.study(artifact);
  const report = await publish(found, context);
  return writeFolder(folder, context.options.signal, async (writer) => {
    for (const artifact of artifacts) await saver.save(artifact, writer);
    const { files, missing } = saver;
    if (files.length === 0) {
      throw new FirstfaultError(
        'no-evidence',
        `Nothing could be saved. ${missing[0]?.what ?? 'The diagnosis read no file or record.'}`,
      );
    }
    const { subject, outcome, cause } = found;
    const diagnosis = {
      subject: subject.label,
      outcome,
      category: cause?.category ?? null,
      summary: cause?.summary ?? null,
    };
    const story = {
      targets,
      commands: context.commands,
      diagnosis,
      provenance,
      missing: [...found.missing, ...missing],
    };
    const manifest: Manifest = {
      firstfaultEvidence: EVIDENCE_FORMAT,
      firstfaultVersion: VERSION,
      collectedAt: (context.collectedAt ?? new Date()).toISOString(),
      ...(await sanitise(story, context)),
      files,
    };
    writer.saveManifest(renderJson(manifest));
    return { manifest, report };
  });
}

class ArtifactSaver {
  readonly files: SavedFile[] = [];
  readonly missing: MissingEvidence[] = [];
  private readonly unreadable = new Set<Artifact>();
  private readonly masker: BlockMasker;

  constructor(
    private readonly context: Context,
    private readonly redactor: Redactor | undefined,
  ) {
    this.masker = new BlockMasker(context.masker);
  }

  async study(artifact: Artifact): Promise<void> {
    const { path, source, binary } = artifact;
    this.redactor?.study(`${path}\n${source.name}`);
    if (binary) return;
    let hasText = false;
    try {
      for await (const block of this.masked(artifact, 'Checking')) {
        hasText = true;
        this.redactor?.study(block);
      }
    } catch (error) {
      this.context.options.signal?.throwIfAborted();
      if (hasText) return;
      this.unreadable.add(artifact);
      this.missing.push({ what: `${source.name} was not saved: ${errorMessage(error)}.` });
    }
  }

  async save(artifact: Artifact, writer: FolderWriter): Promise<void> {
    const { source, binary } = artifact;
    if (this.unreadable.has(artifact)) return;
    if (binary && this.redactor) {
      this.missing.push({ what: `${source.name} was not saved: it is binary, so it cannot be redacted.` });
      return;
    }
    // Text is saved unpacked.
    const wanted = this.context.masker.mask(binary ? artifact.path : artifact.path.replace(PACKED_SUFFIX, ''));
    const { path, bytes, damage } = await writer.save(this.redactor?.replace(wanted) ?? wanted, this.content(artifact));
    if (damage) this.missing.push({ what: `${source.name} was saved only in part: ${errorMessage(damage)}.` });
    this.files.push({
      path,
      role: binary ? 'binary' : this.context.logSources.has(source.name) ? 'log' : 'record',
      bytes,
    });
  }

  private async *content(artifact: Artifact): AsyncGenerator<string | Uint8Array> {
    if (artifact.binary) yield* chunksOf(await artifact.source.open());
    else for await (const block of this.masked(artifact, 'Saving')) yield this.redactor?.replace(block) ?? block;
  }

  private async *masked({ source }: Artifact, activity: string): AsyncGenerator<string> {
    let done = 0;
    for await (const block of textBlocks(source, this.context.options.signal)) {
      done += block.length;
      this.context.progress({ message: `${activity} ${source.name}`, done, total: source.size });
      yield this.masker.mask(block);
    }
  }
}
