import type { LogDigest } from '../model/event.js';
import type { ByteReader } from '../model/evidence.js';
import type { Rulebook } from '../rules/rulebook.js';
import { DENSITIES, prefiltersOf, type Sampling } from './digest.js';
import { Digester } from './digester.js';
import { markForRollback } from './rollback.js';
import { Scan, type ScanOptions } from './scan/scan.js';

/** The digest of a log that is still being written. However its bytes arrive, each snapshot is what `digestLog` gives. */
export class GrowingDigest {
  private readonly digester: Digester;
  private scan?: Scan;
  private waiting: Buffer = Buffer.alloc(0);

  constructor(
    file: string,
    private readonly rulebook: Rulebook,
    private readonly sampling: Sampling = 'full',
  ) {
    this.digester = new Digester(file, rulebook);
  }

  /** Takes the log's next bytes, and gives the digest of all of it so far. */
  readOn(reader: ByteReader, options: ScanOptions = {}): Promise<LogDigest> {
    const { digester, rulebook, sampling } = this;
    return prefiltersOf(rulebook).lend(async (prefilter) => {
      this.scan ??= new Scan(prefilter, digester, DENSITIES[sampling]);
      const { scan } = this;
      scan.resume(prefilter, this.waiting);
      await scan.read(reader, options);
      this.waiting = scan.pause();
      // Finishing reads the whole tail and closes every record. Neither may count once the log has gone on.
      const rollBack = markForRollback(scan, [prefilter, rulebook]);
      const digest = structuredClone(digester.finish(scan.finish()));
      rollBack();
      return { ...digest, isSkimmed: sampling === 'skim' };
    });
  }
}
