import type { NameKind } from './names.js';

const VALUE = String.raw`([\p{L}\d][\p{L}\w.+-]{0,127})`;
const HOST = String.raw`([a-z][\w.-]{0,127}(?:\[[\d,-]{1,4096}\])?(?:,[a-z][\w.-]{0,127}(?:\[[\d,-]{1,4096}\])?){0,512})`;
/** A host where nothing but its place says that it is one, so it must look like one. */
const NUMBERED_HOST = String.raw`([a-z][a-z_-]{0,40}\d[\w.-]{0,100})`;
const IS = String.raw`\\?["']?[ \t]{0,12}[=:] ?\\?["']?`;

function labelled(labels: string, value = VALUE): RegExp {
  return new RegExp(`(?<![a-z])(?:${labels})${IS}${value}`, 'giu');
}

function flagged(flags: string, value = VALUE): RegExp {
  return new RegExp(`--(?:${flags})[ =]["']?${value}`, 'giu');
}

function directive(letters: string): RegExp {
  return new RegExp(
    String.raw`(?:#SBATCH|#PBS|#BSUB|\b(?:sbatch|srun|salloc)\b[^\n]{0,200}?) -[${letters}] ?["']?${VALUE}`,
    'gu',
  );
}

const pattern = (source: string): RegExp => new RegExp(source, 'gimu');

/** Text that says what kind of name follows. Every group of a match is a name. */
export const NAME_PATTERNS: readonly (readonly [NameKind, RegExp])[] = [
  ['email', /@(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}\b(?<=([\w.+-]{1,64}@[\w.-]+))/gi],
  ['user', labelled('user(?:_?name|_?id)?|logname|submitter|entity')],
  ['user', new RegExp(`GroupId=${VALUE}`, 'gu')],
  ['user', flagged('user(?:name)?|uid')],
  ['user', pattern(`/(?:home|users)\\d{0,2}/(?:\\d{1,6}/|[a-z]/)?(?!conda/)${VALUE}`)],
  [
    'user',
    pattern(
      `User/Group: ${VALUE}/${VALUE}|://${VALUE}(?::[^\\s@]{0,64})?@|logged in as:? ${VALUE}|(?:for|as) user ["']?${VALUE}`,
    ),
  ],
  ['user', pattern(`@(?<=([a-z][\\w.+-]{0,64})@)(?=(?!sha\\d)[a-z][a-z-]{0,40}\\d[\\w-]{0,64}[\\s:\\]])`)],
  [
    'host',
    labelled(
      '(?:batch|local |master_|exec_)?host(?:_?name)?|node_?(?:name|list)|master_addr|allocnode:sid|instance_?name',
      HOST,
    ),
  ],
  ['host', flagged('nodelist|exclude|hosts?|master[_-]addr|rdzv[_-]endpoint', HOST)],
  [
    'host',
    pattern(
      `(?:slurmstepd-|/spool/(?:slurmd/)?(?=[\\w-]{1,64}/job\\d)|(?<![a-z])(?:node|host|server)s?"?[:=]? ["'(]?|(?:JOB|STEP) [\\d._+a-z]{1,32} ON |RUNNING AT |running on |[a-z\\d]@(?!sha\\d|[\\w-]{1,64}\\.iam\\.))${NUMBERED_HOST}`,
    ),
  ],
  [
    'host',
    pattern(`srun: error: ${HOST}: task| NCCL (?<=([a-z][\\w.-]{0,100}):\\d{1,8}:\\d{1,8} \\[\\d{1,3}\\] NCCL )`),
  ],
  [
    'host',
    pattern(
      `\\[${NUMBERED_HOST}:\\d{2,8} {0,4}[\\]:]|^${NUMBERED_HOST}: (?:\\[rank|Traceback|\\[\\d{4}-)|node '${NUMBERED_HOST}_\\d+_\\d+'`,
    ),
  ],
  [
    'host',
    pattern(
      String.raw`(?:https?|tcp|ssh|s?ftp|grpc|redis|postgres(?:ql)?|mysql|mongodb|ray|spark|hdfs)://(?:[^\s/@]{1,256}@)?([a-z][\w.-]{0,252})`,
    ),
  ],
  [
    'host',
    /(?<![\w.-])(?!(?:org|com|java|edu|self)\.)((?:[a-z\d-]{1,63}\.){1,8}(?:edu|gov|internal|lan|corp|(?:ac|edu|gov)\.[a-z]{2})|(?:[a-z\d-]{1,63}\.){2,8}(?:com|org|de|ch|fr|uk|ca|nl|se|fi|es|eu|jp|cn|au)|[a-z-]{1,40}\d[a-z\d-]{0,40}\.(?:[a-z\d-]{1,63}\.){0,6}(?:net|io|local|localdomain|cluster))(?![\w(-]|\.\w)/g,
  ],
  [
    'address',
    /(?<![\w.]|[a-z]-(?=\d\.)|==|version:? )((?!127\.|0\.)(?:[1-9]\d{1,2}|(?<=(?:\/\/|@|ip=|[[<]))\d)(?:\.\d{1,3}){3})(?!\.?\d)/gi,
  ],
  [
    'address',
    /(?<![\w:])((?:[\da-f]{1,4}:){7}[\da-f]{1,4}|[23f][\da-f]{3}(?::[\da-f]{1,4}){0,5}::(?:[\da-f]{1,4}:){0,5}[\da-f]{1,4}|(?:[\da-f]{2}:){5}[\da-f]{2})(?![\w:])/gi,
  ],
  ['account', labelled('account|wckey')],
  ['account', flagged('account')],
  ['account', directive('AP')],
  ['partition', labelled('partition|queue|qos|reservation')],
  ['partition', flagged('partition|qos|reservation')],
  ['partition', directive('pq')],
  ['job', labelled('(?:job|run|experiment|exp)[_ ]?name')],
  ['job', flagged('(?:job|run|experiment|exp)[_-]name')],
  ['job', directive('JN')],
  [
    'bucket',
    pattern(
      `(?<![a-z])(?:gs|s3a?|az|oss)://${VALUE}|storage\\.googleapis\\.com/(?:(?:download/)?storage/v1/b/)?${VALUE}`,
    ),
  ],
  ['bucket', labelled('bucket(?:_?name)?')],
  ['project', labelled('(?:google_?|billing_?|user|wandb_)?project(?:_?id|_?name)?')],
  ['project', flagged('(?:billing-|wandb[_-])?project(?:[_-]name)?')],
  [
    'project',
    pattern(
      `(?<![\\w/])projects/${VALUE}/|(?:gcr\\.io|pkg\\.dev)/(?!google|broad-)${VALUE}/|@${VALUE}\\.iam\\.gserviceaccount`,
    ),
  ],
  ['workspace', labelled('workspace(?:[_-]?(?:id|name|namespace))?')],
  ['workspace', pattern(`[#/]workspaces/${VALUE}/${VALUE}|wandb\\.ai/${VALUE}/${VALUE}/runs`)],
  ['sample', labelled('(?:sample|patient|subject|participant|donor|cohort)(?:[_-]?(?:id|name))?|entityName')],
  ['sample', flagged('(?:sample|patient|subject|participant|donor|cohort)(?:[_-](?:id|name))?')],
  [
    'sample',
    new RegExp(
      String.raw`(?:\bSM:|\\tSM:|\bRGSM=)${VALUE}|\b(?:[Ss]ample|[Pp]atient|[Cc]ohort) ["']?([A-Za-z][A-Za-z_-]{0,40}\d[\w-]{0,64})`,
      'gu',
    ),
  ],
  ['data', labelled('dataset(?:_?name)?', `${VALUE}(?:/${VALUE})?`)],
  ['data', flagged('dataset(?:[_-]name)?', `${VALUE}(?:/${VALUE})?`)],
  ['data', pattern(`huggingface\\.co/(?:api/)?datasets/${VALUE}(?:/${VALUE})?`)],
  ['name', labelled('cluster(?:_?name)?')],
];

/** Sites that logs link to for help or downloads. They say nothing of the job's owner. */
export const PUBLIC_HOST =
  /(?:^|\.)(?:github(?:usercontent)?\.(?:com|io)|gitlab\.com|pytorch\.org|python\.org|pypi\.org|readthedocs\.(?:io|org)|nvidia\.com|amd\.com|intel\.com|huggingface\.co|hf\.co|google(?:apis)?\.com|gcr\.io|pkg\.dev|docker\.(?:io|com)|quay\.io|ghcr\.io|nvcr\.io|wandb\.ai|ray\.io|vllm\.ai|deepspeed\.ai|schedmd\.com|open-mpi\.org|gromacs\.org|lammps\.org|openfoam\.(?:org|com)|nextflow\.io|broadinstitute\.org|terra\.bio|firecloud\.org|apache\.org|anaconda\.(?:org|com)|r-project\.org|gnu\.org|numpy\.org|tensorflow\.org|stackoverflow\.com)$/;

/** A web address: its host, and its path. */
export const WEB_ADDRESS =
  /\bhttps?:\/\/(?:[^\s/@]{1,256}@)?([\w.-]{1,253})(?::\d{1,5})?((?:\/[\w.+%~-]{1,255}){1,32})/g;

/** A workflow's name starts those of its calls and inputs, such as `Align.bam`, which are not files. */
export const WORKFLOW_NAME = /"workflowName": ?"(\w{1,128})"/g;

/** An absolute path, or an object in a bucket. */
export const PATH =
  /(?:\b(?:gs|s3a?|az|oss|file):\/|(?<![\p{L}\w.:/<>)\]}*-])~?|(?<=\\n|\w:(?!\/\/)|\[\d{1,2}m|-[IL]))(?:\/{1,2}[\p{L}\w.+@%=~-]{1,255}){2,64}/gu;

/** A relative path to a file that is neither code nor a log: `samples/P07.txt`. */
export const RELATIVE_PATH = /(?<![^\s"'=(])(?:\.{1,2}\/)?(?:[\w-]{1,100}\/){1,16}[\w.+-]{1,200}\.[a-z]\w{0,11}\b/g;

const DATA_EXTENSIONS =
  'bam|cram|sam|bai|crai|fastq|fq|fasta|fa|g\\.vcf|vcf|bcf|bed|bgen|pgen|h5ad|h5|hdf5|nc|zarr|nii|dcm|csv|tsv|xlsx|parquet|arrow|jsonl|tfrecord|npy|npz|pkl|rds|mat|tar|zip|wav|mp4|jpe?g|png|tiff?';

/** A data file, wherever it is named. Its first group is the name without its extensions. */
export const DATA_FILE = new RegExp(
  String.raw`(?<![\p{L}\w.+-])([\p{L}\w][\p{L}\w.+-]{0,200}?)\.(?:${DATA_EXTENSIONS})(?:\.(?:gz|bgz|zst|bai|crai|tbi|idx|fai|md5))*(?![\w(]|\.\w)`,
  'gu',
);

/** What ends the text before a field's value, for a name that is also an ordinary word. */
export const FIELD_LABELS: Partial<Record<NameKind, RegExp>> = {
  user: /(?:(?:user|group)(?:_?name|id)?\\?["']?(?:=|: ?| )\\?["']?|\/(?:home|users|scratch)\d?\/|Group: \w+\/)$/i,
  host: /(?:host(?:name)?|nodelist) *(?:=|: )$/i,
  account: /(?:account(?:=|: | )["']?| -A ?)$/i,
  partition: /(?:partition(?:name)?(?:=|: | )["']?| -p ?)$/i,
  job: /(?:job[-_ ]?name(?:=|: | )["']?| -J ?|\b(?:job|array) [\d_+]+ \()$/i,
};

/** The columns of Slurm's tables that hold names. */
export const COLUMN_KINDS: Readonly<Record<string, NameKind>> = {
  jobname: 'job',
  name: 'job',
  user: 'user',
  group: 'user',
  account: 'account',
  partition: 'partition',
  qos: 'partition',
  nodelist: 'host',
  maxrssnode: 'host',
  'nodelist(reason)': 'host',
  cluster: 'name',
};
