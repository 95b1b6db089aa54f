import path from 'node:path';
import type { Context } from '../../gather/context.js';
import { readText } from '../../io/text.js';
import { errorMessage, FirstfaultError } from '../../model/errors.js';
import type { EvidenceFile } from '../../model/evidence.js';
import { EVIDENCE_FORMAT, type Manifest } from '../../model/manifest.js';
import type { MissingEvidence } from '../../model/report.js';

/**
 * Prepares the files of evidence folders for a replay. Resolves to what was missing when they were collected,
 * and what has gone from them since.
 */
export async function checkManifest(files: readonly EvidenceFile[], context: Context): Promise<MissingEvidence[]> {
  const byPath = new Map(files.map((file) => [path.normalize(file.path), file]));
  const missing: MissingEvidence[] = [];
  for (const file of files.filter(({ kind }) => kind === 'manifest')) {
    const manifest = await readManifest(file);
    if (typeof manifest === 'string') {
      missing.push({ what: `${file.name} is damaged (${manifest}), so what the collection lacked is not known.` });
      continue;
    }
    context.collectedAt ??= new Date(manifest.collectedAt);
    context.walls = [...(context.walls ?? []), path.dirname(file.path)];
    missing.push(
      ...manifest.missing.map(({ what, command, unread }) => ({ what, command, unread: unread === true || undefined })),
    );
    for (const { path: saved, role } of manifest.files) {
      const found = byPath.get(path.join(path.dirname(file.path), saved));
      if (!found && file.folder !== undefined)
        missing.push({ what: `${saved} was collected, but is no longer in the folder.`, unread: true });
      // A log that was named on the command line may have any name or first line.
      if (role === 'log' && (found?.kind === 'data' || found?.kind === 'script')) found.kind = 'log';
    }
  }
  return missing;
}

/** Resolves to the manifest, or to what is wrong with it. */
async function readManifest(file: EvidenceFile): Promise<Manifest | string> {
  const text = await readText(file);
  const format = Number(/"firstfaultEvidence"\s*:\s*(\d+)/.exec(text)?.[1]);
  if (format > EVIDENCE_FORMAT) {
    throw new FirstfaultError(
      'no-evidence',
      `${file.path} is in evidence format ${format}, and this firstfault reads up to format ${EVIDENCE_FORMAT}; upgrade firstfault.`,
    );
  }
  try {
    const manifest = JSON.parse(text) as Manifest;
    return isWellFormed(manifest) ? manifest : 'a field is missing or has the wrong type';
  } catch (error) {
    return errorMessage(error);
  }
}

function isWellFormed({ collectedAt, missing, files }: Manifest): boolean {
  return (
    !Number.isNaN(Date.parse(collectedAt)) &&
    Array.isArray(missing) &&
    missing.every((each) => typeof each?.what === 'string' && typeof (each.command ?? '') === 'string') &&
    Array.isArray(files) &&
    files.every((each) => typeof each?.path === 'string')
  );
}
