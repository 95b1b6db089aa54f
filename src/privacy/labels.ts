import { matchAt } from '../secrets/span.js';
import type { NameKind } from './names.js';

/** The last word of a label, before any `name`, `id` or `list`, says what its value is: `SLURM_JOB_USER`, `execHost`. */
const LABEL_WORDS: Partial<Record<NameKind, string>> = {
  user: 'user logname login submitter entity owner author creator operator requestor requester maintainer contact committer investigator pi euser egroup principal netid whoami created_by createdby submitted_by submittedby started_by run_by',
  host: 'host hostname node nodelist master_addr machine server instance_name allocnode:sid rdzv_endpoint rdzv-endpoint master-addr computer exclude',
  account: 'account wckey allocation',
  partition: 'partition queue qos reservation',
  job: 'job_name jobname run_name runname experiment exp_name expname default_env',
  bucket: 'bucket',
  project: 'project namespace organization organisation team tenant subscription lab',
  workspace: 'workspace workspace_namespace',
  sample: 'sample patient subject participant donor cohort entityname specimen individual mrn',
  data: 'dataset repo_id',
  name: 'cluster',
};

const KINDS = new Map(
  Object.entries(LABEL_WORDS).flatMap(([kind, words]) => words.split(' ').map((word) => [word, kind as NameKind])),
);
const LABEL = [...KINDS.keys()]
  .sort((a, b) => b.length - a.length)
  .join('|')
  .replaceAll('_', '[_ -]');

/** Its groups are the label's word, its ending, what ties the value to it, and the value. */
export const LABELLED = new RegExp(
  String.raw`(${LABEL})((?:[ _.-]?(?:name|id|list))?(?:s|\(s\))?)(\\?["']?[ \t]{0,24}[=:][ \t]{0,24}\[?\\?["'<]?| \.{3,80} |["'], ["']| {2,40}| [<"']?)(?:\d{1,4}\*)?(?=([\w\u00c0-\u1fff\u3040-\ud7ff][\w\u00c0-\u1fff\u3040-\ud7ff.+@/,[\]-]{0,4096}))`,
  'gi',
);

/** A list in Slurm's form, in PBS's (`a/0*8+b/0*8`), or of numbered hosts with spaces between. */
const HOSTS = /(?:[a-z](?:[\w.-]|\[[\d,-]+\]){0,256}(?:\/[\d*-]+)?(?:[,+]|(?<=\d) (?=[a-z][\w-]*\d(?: |$)))?){1,512}/iy;

/** The kind of a `LABELLED` match and its values. None, if the words are only prose. */
export function readLabelled({
  0: all,
  1: word = '',
  2: ending = '',
  3: tie = '',
  4: rest = '',
  index,
  input,
}: RegExpExecArray): [NameKind, string[]] | undefined {
  const kind = KINDS.get(word.toLowerCase().replace(/[ -]/g, '_'));
  const before = input.slice(Math.max(0, index - 32), index);
  const startsWord = /^[A-Z][a-z]/.test(word) || !/[a-z]$/i.test(before) || /(?:\bPG|wandb)$/i.test(before);
  const isFlag = /(?:^|[\s"'])-[\w.-]*$/.test(before);
  if (!kind || !startsWord || (/^ $|,/.test(tie) && !isFlag)) return undefined;
  // Two columns, as `qacct` and `qstat -j` print them.
  if (/^ {2,}$/.test(tie) && (index > 0 || /\s/.test(input.slice(all.length).trim()))) return undefined;
  // A plural counts things, and a traceback's source line assigns code.
  const isCode = tie === ' = ' && /^[a-z_]+[.([]/.test(input.slice(index + all.length, index + all.length + 40));
  if (isCode || (ending === 's' && kind !== 'host') || (word === 'exclude' && !isFlag)) return undefined;
  if (/^subject$/i.test(word) && tie === ': ' && !/\d/.test(rest)) return undefined;
  if (kind !== 'host') return [kind, rest.replace(/[,[\]].*/, '').split('/', kind === 'data' ? 2 : 1)];
  const hosts = matchAt(HOSTS, input, index + all.length)?.[0].replace(/\/[\d*-]+/g, '') ?? '';
  const isWholeLine = /^[A-Z]/.test(word) && index === 0 && input.trimEnd().length === all.length + hosts.length;
  // These words also label other things, so their value must look like a host.
  const isVague =
    /^(?:node|machine|server|computer)$/i.test(word) && ending === '' && !tie.includes('<') && !isWholeLine;
  return isVague && !/^[a-z][a-z_-]*[\d[]/.test(hosts) ? undefined : [kind, hosts.split(/[+ ]/)];
}
