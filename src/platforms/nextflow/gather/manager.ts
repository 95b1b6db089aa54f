import type { LazyManager } from '../../workflow/manager.js';
import { NextflowReader } from '../reader.js';
import { WRAPPER, words } from '../words.js';
import { failureIn, findLogs } from './work-folder.js';

const OWN_LOG = /^\.nextflow\.log(?:\.(\d+))?$/;

export const manager: LazyManager = {
  name: 'Nextflow',
  nouns: { task: 'task', definition: 'process' },
  ownFolder: '.nextflow.log',
  consoleTellsMore: false,
  wrapper: WRAPPER,
  reader: () => new NextflowReader(),
  async ownLogs(root, { machine }) {
    const age = (name: string): number => Number(OWN_LOG.exec(name)?.[1] ?? 0);
    const names = (await machine.list(root)).map(({ name }) => name);
    return names.filter((name) => OWN_LOG.test(name)).sort((a, b) => age(a) - age(b));
  },
  findLogs,
  failureIn,
  words,
};
