import type { MetricsFile } from '../../model/curve.js';
import { CurveBook, type CurveRecorder } from '../curves.js';

/** What has been read of one metrics file. */
export class Recording {
  private readonly book = new CurveBook();
  private readonly rank: number | undefined;
  private from = Number.POSITIVE_INFINITY;
  private to = Number.NEGATIVE_INFINITY;

  constructor(readonly file: string) {
    const rank = /rank[-_]?(\d+)/i.exec(file)?.[1];
    this.rank = rank === undefined ? undefined : Number(rank);
  }

  recorderOf(name: string, counter = 'step', rank = this.rank): CurveRecorder | null {
    return this.book.recorderOf(this.file, name, counter, rank);
  }

  noteTime(time: number): void {
    if (time < this.from) this.from = time;
    if (time > this.to) this.to = time;
  }

  finish(): MetricsFile {
    const { file, from, to } = this;
    return { file, curves: this.book.finish(), span: from <= to ? { from, to } : undefined };
  }
}
