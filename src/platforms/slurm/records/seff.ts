import type { Citation } from '../../../model/report.js';
import { type Row, rowOf } from './row.js';

const LINE =
  /^\s*(Job ID|Array Job ID|Cluster|User\/Group|State|Nodes|Cores(?: per node)?|CPU \w+|Job Wall-clock time|Memory \w+|WARNING): *(.*?)\s*$/;

export const opensSeffBlock = (line: string): boolean => /^\s*Job ID: *\d/.test(line);
export const continuesSeffBlock = (line: string): boolean => LINE.test(line);

export function readSeffBlock(lines: readonly string[], cite: (offset: number) => Citation): Row {
  const values = new Map(lines.map((line) => LINE.exec(line)).map((found) => [found?.[1], found?.[2]]));
  const code = /exit code (\d+)/.exec(values.get('State') ?? '')?.[1];
  const nodes = Number(values.get('Nodes') ?? 1);
  const cores = Number(values.get('Cores') ?? values.get('Cores per node'));
  const size = (text: string | undefined): string | undefined =>
    /([\d.]+) ([KMGT])B/
      .exec(text ?? '')
      ?.slice(1)
      .join('');
  const stateLine = lines.findIndex((line) => /^\s*State:/.test(line));
  const fields = {
    jobid: values.get('Array Job ID') ?? values.get('Job ID'),
    jobidraw: values.get('Job ID'),
    cluster: values.get('Cluster'),
    user: values.get('User/Group')?.split('/')[0],
    state: values.get('State'),
    exitcode: code && `${code}:0`,
    nnodes: String(nodes),
    alloccpus: String(nodes * cores),
    totalcpu: values.get('CPU Utilized'),
    elapsed: values.get('Job Wall-clock time'),
    maxrss: size(values.get('Memory Utilized')),
    reqmem: size(values.get('Memory Efficiency')),
  };
  return rowOf('seff', fields, cite(Math.max(0, stateLine)));
}
