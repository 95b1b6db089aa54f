import { anyPlatforms } from '../platforms/traits.js';
import { LETTER } from './forms.js';
import type { NameKind } from './names.js';

/** Sites that logs link to for help or downloads. They say nothing of the job's owner. */
export const PUBLIC_HOST = new RegExp(
  String.raw`(?:^|\.)(?:github(?:usercontent)?\.(?:com|io)|gitlab\.com|pytorch\.org|python\.org|pypi\.org|readthedocs\.(?:io|org)|nvidia\.com|amd\.com|intel\.com|huggingface\.co|hf\.co|google(?:apis)?\.com|gcr\.io|pkg\.dev|docker\.(?:io|com)|quay\.io|ghcr\.io|nvcr\.io|wandb\.ai|ray\.io|vllm\.ai|deepspeed\.ai|open-mpi\.org|gromacs\.org|lammps\.org|openfoam\.(?:org|com)|broadinstitute\.org|apache\.org|anaconda\.(?:org|com)|r-project\.org|gnu\.org|numpy\.org|tensorflow\.org|stackoverflow\.com|${anyPlatforms('publicName')})$`,
);

/** The owners of widely used repositories, models and images. */
export const PUBLIC_OWNER = new RegExp(
  String.raw`^(?:docs|blog|settings|orgs|library|pytorch|tensorflow|google[\w-]*|nvidia|microsoft|facebook\w*|meta-llama|huggingface\w*|openai[\w-]*|qwen|mistralai|deepseek-ai|deepspeedai|eleutherai|allenai|stabilityai|bigscience|sentence-transformers|lightning-ai|vllm-project|ray-project|dao-ailab|jax-ml|numpy|scipy|pandas-dev|pypa|conda[\w-]*|bioconda|biocontainers|broadinstitute|samtools|open-mpi|rocm|apache|${anyPlatforms('publicName')})$`,
  'i',
);

/** A web address: its host, and its path. */
export const WEB_ADDRESS =
  /\bhttps?:\/\/(?:[^\s/@]{1,256}@)?([\w.-]{1,253})(?::\d{1,5})?((?:\/[\w.+%~-]{1,255}){1,32})/g;

/** An absolute path, or an object in a bucket. */
export const PATH = new RegExp(
  String.raw`(?:\b(?:gs|s3a?|az|oss|file):/|(?<![${LETTER}\w.:/>)\]}*-])(?:~|\.{1,2})?|(?<=\\n|\w/|\w:(?!//)|\[\d{1,2}m|-[IL]))(?:/{1,2}[${LETTER}\w.+@%=~-]{1,255}){2,64}`,
  'g',
);

/** On a drive or a share. */
export const WINDOWS_PATH = new RegExp(
  String.raw`(?:\b[A-Z]:|(?<![\w\\])\\(?=\\[a-z]))(?:\\{1,2}(?:[${LETTER}\w.+@$ -]{1,255}(?=\\)|[${LETTER}\w.+@-]{1,255})){2,64}`,
  'g',
);

/** A relative path to a file that is neither code nor a log: `samples/P07.txt`. */
export const RELATIVE_PATH = /(?<![^\s"'=(])(?:\.{1,2}\/)?(?:[\w-]{1,100}\/){1,16}[\w.+-]{1,200}\.[a-z]\w{0,11}\b/g;

const DATA_EXTENSIONS =
  'bam|cram|sam|bai|crai|fastq|fq|fasta|fa|g\\.vcf|vcf|bcf|bed|bgen|pgen|h5ad|h5|hdf5|nc|zarr|nii|dcm|csv|tsv|xlsx|parquet|arrow|jsonl|tfrecord|npy|npz|pkl|rds|mat|tar|zip|wav|mp4|jpe?g|png|tiff?';

/** A data file, wherever it is named. Its first group is the name without its extensions. */
export const DATA_FILE = new RegExp(
  String.raw`(?<![${LETTER}\w.+-])([${LETTER}\w][${LETTER}\w.+-]{0,200}?)\.(?:${DATA_EXTENSIONS})(?:\.(?:gz|bgz|zst|bai|crai|tbi|idx|fai|md5))*(?![\w(]|\.\w)`,
  'g',
);

/** Quicker than `DATA_FILE` at telling that a line has none. */
export const DATA_EXTENSION = new RegExp(String.raw`\.(?:${DATA_EXTENSIONS})\b`);

/** What ends the text before a field's value, for a name that is also an ordinary word. */
export const FIELD_LABELS: Partial<Record<NameKind, RegExp>> = {
  user: /(?:(?:user|group)(?:_?name|id)?\\?["']?(?:=|: ?| )\\?["']?|\/(?:home|users|scratch)\d?\/|Group: \w+\/)$/i,
  host: /(?:host(?:name)?|nodelist) *(?:=|: )$/i,
  account: /(?:account(?:=|: | )["']?| -A ?)$/i,
  partition: /(?:partition(?:name)?(?:=|: | )["']?| -p ?)$/i,
  job: /(?:job[-_ ]?name(?:=|: | )["']?| -J ?|\b(?:job|array) [\d_+]+ \()$/i,
};

/** The columns of a scheduler's tables that hold names. */
export const COLUMN_KINDS: Readonly<Record<string, NameKind>> = {
  jobname: 'job',
  job_name: 'job',
  name: 'job',
  user: 'user',
  username: 'user',
  owner: 'user',
  uid: 'user',
  group: 'user',
  account: 'account',
  partition: 'partition',
  queue: 'partition',
  qos: 'partition',
  nodelist: 'host',
  host: 'host',
  hostname: 'host',
  from_host: 'host',
  exec_host: 'host',
  maxrssnode: 'host',
  'nodelist(reason)': 'host',
  cluster: 'name',
};
