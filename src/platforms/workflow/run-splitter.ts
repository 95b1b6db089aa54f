import type { NumberedLine } from '../../model/event.js';
import type { RunReader, WorkflowRun } from './run.js';

/** A reader in two stages: lines are joined into messages, and each message goes to the run that is open. */
export abstract class RunSplitter<Open extends { finish(): WorkflowRun | undefined }> implements RunReader {
  protected abstract readonly messages: { read(line: NumberedLine): void; close(): void };
  protected current?: Open;
  private readonly runs: WorkflowRun[] = [];

  read(line: NumberedLine): void {
    this.messages.read(line);
  }

  finish(): WorkflowRun[] {
    this.messages.close();
    this.closeRun();
    return this.runs;
  }

  protected closeRun(): void {
    const run = this.current?.finish();
    if (run) this.runs.push(run);
    this.current = undefined;
  }
}
