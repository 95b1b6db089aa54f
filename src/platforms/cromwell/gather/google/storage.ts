import { chunkReader } from '../../../../io/bytes.js';
import { FirstfaultError } from '../../../../model/errors.js';
import type { ByteSource } from '../../../../model/evidence.js';
import { SIGN_IN } from './credentials.js';
import { type Reply, type Service, ServiceError } from './service.js';

/** Small logs are read again for excerpts and for `collect`, so they are held rather than fetched twice. */
const HELD = { objectBytes: 256 << 10, totalBytes: 32 << 20 };

function parseGsUrl(url: string): { bucket: string; object: string } | undefined {
  const [, bucket, object] = /^gs:\/\/([a-z\d][\w.-]*)\/(.*[^/])$/.exec(url) ?? [];
  return bucket && object && !/^\.\.?$/.test(object) ? { bucket, object } : undefined;
}

export class Storage {
  private readonly billedBuckets = new Set<string>();
  private heldBytes = 0;

  constructor(
    private readonly service: Service,
    private readonly billingProject?: string,
  ) {}

  /** A streamed object. `open` rejects with a `ServiceError`, whose status is 404 if it was never written. */
  source(url: string): ByteSource {
    let held: Uint8Array | undefined;
    return {
      name: url,
      open: async () => {
        if (held) return chunkReader([held]);
        const { headers, body } = await this.download(url);
        const size = Number(headers['content-length']);
        if (!(size <= HELD.objectBytes && this.heldBytes + size <= HELD.totalBytes)) return chunkReader(body);
        this.heldBytes += size;
        held = await body.bytes();
        return chunkReader([held]);
      },
    };
  }

  private async download(url: string): Promise<Reply> {
    const place = parseGsUrl(url);
    if (!place) throw new FirstfaultError('usage', `${url} names no object; give one log, as gs://BUCKET/PATH/stderr.`);
    const { bucket, object } = place;
    const userProject = this.billedBuckets.has(bucket) ? this.billingProject : undefined;
    try {
      const path = `/storage/v1/b/${bucket}/o/${encodeURIComponent(object)}`;
      return await this.service.open(path, { query: { alt: 'media', userProject } });
    } catch (error) {
      if (!(error instanceof ServiceError)) throw error;
      // The project is named only to a bucket that demands it, since naming it bills it.
      if (!isRequesterPays(error) || userProject || !this.billingProject)
        throw explain(error, url, bucket, userProject);
      this.billedBuckets.add(bucket);
      return this.download(url);
    }
  }
}

function isRequesterPays({ status, detail }: ServiceError): boolean {
  return status === 400 && /requester pays/i.test(detail);
}

function explain(error: ServiceError, url: string, bucket: string, userProject: string | undefined): ServiceError {
  if (isRequesterPays(error)) {
    return error.reworded(`gs://${bucket} is a requester-pays bucket; name a project to bill with --billing-project.`);
  }
  if (error.status === 401) return error.reworded(`Cloud Storage did not accept your sign-in; ${SIGN_IN}.`);
  if (error.status === 404) return error.reworded(`${url} does not exist; check the path.`);
  if (userProject && /serviceusage/.test(error.detail)) {
    return error.reworded(
      `You may not bill ${userProject} for gs://${bucket}; ask for its Service Usage Consumer role, or name another project.`,
    );
  }
  if (!error.isLackOfAccess) return error;
  return error.reworded(`You may not read the logs in gs://${bucket} (403); ask its owner for read access.`);
}
