import { diagnose } from '../../src/features/diagnose/diagnose.js';
import { scratchFolder } from '../support/cli.js';

export const FIXTURES = 'test/fixtures/process';

export function diagnoseFiles(files) {
  return diagnose(scratchFolder(files), { offline: true });
}
