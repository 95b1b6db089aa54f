import { anyPlatforms } from '../platforms/traits.js';
import type { NameKind } from './names.js';

/** Letters of any script. `\p{L}` would need the `u` flag, which makes a pattern several times slower. */
export const LETTER = String.raw`A-Za-z\u00c0-\u1fff\u3040-\ud7ff`;
const VALUE = String.raw`([${LETTER}\d][${LETTER}\w.+-]{0,127})`;
const LOGIN = String.raw`([a-z][\w.-]{1,63})`;
const CAPITALISED = String.raw`[A-Z\u00c0-\u00de\u0100-\u042f][${LETTER}'.-]{0,30}`;
const FULL_NAME = `(${CAPITALISED}(?:,? (?:(?:van|von|der?|da|di|del|la|bin|al) ){0,2}${CAPITALISED}){1,3})`;
const HOST = String.raw`([a-z][\w.-]{0,127}(?:\[[\d,-]{1,4096}\])?(?:,[a-z][\w.-]{0,127}(?:\[[\d,-]{1,4096}\])?){0,512})`;
/** A host where nothing but its place says that it is one, so it must look like one. */
const NUMBERED_HOST = String.raw`(?!(?:cuda|gpu|cpu|rank|device|port|line|step|epoch|eth|ib|mlx|chr)[_-]?\d{1,5}\b(?<!gpu-?\d{2,5}|cpu-?\d{3,5})|x86|sha\d)([a-z][a-z_-]{0,40}\d[\w.-]{0,100})`;
const DONE =
  '(?:[Ss]tarted|[Ss]ubmitted|[Ll]aunched|[Ee]xecut(?:ed|ing)|[Rr]un(?:ning)?|[Oo]wned|[Cc]ancell?ed|CANCELLED|[Bb]uilt|[Cc]ompiled|[Rr]equested|[Ll]ocked|[Mm]odified|[Tt]riggered|[Ff]inished)';

export type FormKind = NameKind | 'person' | 'repository';

/** A kind, a cue that a line must match for the patterns to be worth trying, and the patterns. */
type Form = readonly [kind: FormKind, cue: RegExp, ...patterns: (string | RegExp)[]];

const SUBMITS = new RegExp(anyPlatforms('beforeOptions'));
const directive = (letters: string): string => `${SUBMITS.source} -[${letters}] ?["']?${VALUE}`;
const r = String.raw;

/** Text that shows by its form what kind of name it holds. Every group of a match is a name. */
export const FORMS: readonly Form[] = [
  ['email', /@/, /@(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}\b(?<=([\w.+-]{1,64}@[\w.-]+))/gi],
  ['person', /@/, r`${FULL_NAME}"? [<(][\w.+-]{1,64}@`, r`@[\w.-]{1,100} \(${FULL_NAME}\)`],
  [
    'person',
    /[Aa]uthor|[Cc]ontact|[Oo]wner|[Mm]aintainer|[Ii]nvestigator|[Oo]perator|[Pp]atient|[Uu]ser|PI|[Nn]ame|NAME|[ _]by|Dear|Dr|Prof|Hello|Welcome|:x:/,
    r`(?:(?:[Aa]uthors?|[Cc]ontact|[Oo]wner|[Mm]aintainer|[Ii]nvestigator|[Oo]perator|[Pp]atient|[Uu]ser|\bPI|(?:[Ff]ull|[Rr]eal|[Dd]isplay|[Pp]atient|[Uu]ser)[ ._]?[Nn]ame|(?:AUTHOR|COMMITTER)_NAME|[ _]by)["']? {0,24}[=:] {0,24}["']?|${DONE} by |\b(?:Dear|Hello,?|Welcome,) )${FULL_NAME}`,
    r`\b(?:Dr|Prof)\.? (${CAPITALISED}(?: ${CAPITALISED})?)`,
    r`:x:\d+:\d+:${FULL_NAME}`,
  ],
  // A person and their login.
  ['user', /(?:for|by) [A-Z]/, r`\b(?:for|by) ${CAPITALISED} ${CAPITALISED} \(${LOGIN}\)`],
  ['person', /(?:for|by) [A-Z]/, r`\b(?:for|by) ${FULL_NAME} \([a-z][a-z\d]{2,31}\)`],
  [
    'account',
    /(?:account|project|allocation) /,
    r`\b(?:account|project|allocation) ([A-Za-z][\w-]{0,40}\d[\w-]{0,40})`,
  ],
  ['account', /\/projects?\/\d/, r`/projects?/(\d{5}[\d_]{0,20})/`],
  // `id`, `ls -l`, `stat` and /etc/passwd.
  [
    'user',
    /[Ii]d[=:]/,
    r`(?:\b[ug]id=|\bgroups=|(?<=\)),)\d{1,10}\(${VALUE}\)`,
    `GroupId=${VALUE}`,
    r`[UG]id: \( *\d+/ *${VALUE}\)`,
  ],
  [
    'user',
    /[r-][w-][xsS-][r-][w-][xsS-]/,
    r`[dl-](?:[r-][w-][xsStT-]){3}[.+@]? +(?:\d+ +${VALUE} +|${VALUE}/)${VALUE} `,
  ],
  ['user', /:x:/, r`${LOGIN}:x:\d+:`],
  [
    'user',
    /[/\\](?:home|[Uu]sers?|u|mail|people)\d{0,2}[/\\]|~[a-z]|inductor_|-of-/,
    r`/(?:home|[Uu]sers|mail|people|u(?=/[a-z]{3}))\d{0,2}/(?:\d{1,6}/|[a-z]/)?(?!conda/)${VALUE}`,
    r`(?<![^\s"'=:/])~${LOGIN}/|(?:torchinductor_|pytest-of-)${LOGIN}`,
  ],
  ['person', /\\Users\\/, r`\\Users\\{1,2}([^\\"'/:]{1,64})(?=[\\"']|$)`],
  [
    'user',
    /[Uu]ser|USER| as[: ]| by[: ]| for |denied to|I am|Hello|Welcome/,
    `User/Group: ${VALUE}/${VALUE}`,
    r`[Ll]ogged in (?:to \S+ )?as:? ["']?${VALUE}(?: \(${VALUE}\))?`,
    r`(?:(?:for|as|by|of|from|[Ii]nvalid|[Uu]nknown) user|[Qq]uotas? for (?:group|user)|(?:password|publickey) for|denied to|I am(?= \S+ on )|Hello,?|Welcome,) ["']?${LOGIN}`,
    r`\b[Uu]ser ${LOGIN} (?:is|has|does|not|cannot|may|exceeded|logged|from|on)\b`,
    r`${DONE} (?:(?:on|at) \S+ )?(?:by|as):? +["'<]?${LOGIN}(?=[@>"',]|\.?$| (?:at|on|from|in|with|\())`,
  ],
  ['user', /--uid|-u /, r`(?:--uid[ =]|\b(?:${anyPlatforms('queryCommand')}|sudo|login)\b.{0,100}? -u )${LOGIN}`],
  // A prompt, a remote path or a login.
  [
    'user',
    /@/,
    r`://${VALUE}(?::[^\s@]{0,64})?@|'${LOGIN}'@'`,
    r`@(?<=([a-z][\w.+-]{0,64})@)(?=(?!sha\d)[a-z][a-z-]{0,40}\d[\w-]{0,64}(?:[\s:\]>]|$)|[a-z][\w-]{1,63}(?::[~/ ]| [^\s\]]{1,100}(?:\]| ?[$%] )|>|'s | on ))`,
    r`\b(?:ssh|scp|sftp|rsync)\b.{0,200}? ${LOGIN}@`,
  ],
  [
    'host',
    /@/,
    r`[a-z\d]@(?![\w-]{1,64}\.iam\.|[\da-f]{6,40}\b)${NUMBERED_HOST}`,
    r`[a-z\d]@([a-z][\w-]{1,63})(?::[~/ ]| [^\s\]]{1,100}(?:\]| ?[$%] )|>|'s | on )|'@'${HOST}'`,
    r`\b(?:ssh|scp|sftp|rsync)\b.{0,200}?\w@${HOST}`,
  ],
  [
    'host',
    /[Nn]ode|[Hh]ost|[Ss]erver|NODE|HOST/,
    r`(?<![a-z])(?:[Nn]ode|[Hh]ost|[Ss]erver|NODE|HOST)s? ["'(]?${NUMBERED_HOST}`,
    r`(?:to host|resolve host(?:name)?:?) ${HOST}(?: port|:|$)|\bon (?:host|node) ${HOST}(?:\.?$|,| at )`,
  ],
  ['host', new RegExp(anyPlatforms('beforeHost')), `${anyPlatforms('beforeHost')}${NUMBERED_HOST}`],
  [
    'host',
    /\/spool\/| AT | on:? |srun: | NCCL |Linux |Darwin |tfevents|login: /,
    r`(?:/spool/(?=[\w-]{1,64}/job\d)|RUNNING AT |${DONE} (?:by \S+ )?on:? +)${NUMBERED_HOST}`,
    r`srun: error: ${HOST}: task| NCCL (?<=([a-z][\w.-]{0,100}):\d{1,8}:\d{1,8} \[\d{1,3}\] NCCL )`,
    r`\b(?:Linux|Darwin) ([A-Za-z][\w.-]{0,100}) \d+\.\d+\.\d|tfevents\.\d+\.([a-z][\w-]{0,63})|Last login: .{0,40} from ${HOST}`,
    r`${DONE} on:? ([a-z][\w.-]{2,63})(?: by | at |$)`,
    r`(?:I am|[Rr]ank \d+(?: of \d+)?|[Hh]ello)(?: \S+){0,3} on ${NUMBERED_HOST}`,
  ],
  [
    'host',
    /[\w\]]: |:\d{2,8} {0,4}[\]:]|^ +</,
    r`\[${NUMBERED_HOST}:\d{2,8} {0,4}[\]:]|^${NUMBERED_HOST}: (?:\[rank|Traceback|\[\d{4}-)|^ +<(?:\d+\*)?${NUMBERED_HOST}>$`,
    r`^[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d ([a-z][\w.-]{0,63}) [\w./-]{1,40}(?:\[\d+\])?: `,
  ],
  // A name with a machine's number after `on`, and one before a path, as a mount or a build's stamp has it.
  [
    'host',
    /on [a-z]|\d:\//,
    r`\bon (?!gfx|sm_|cu\d|[a-z]*(?:net|cifar))(?=[a-z][a-z-]{0,40}(?:\d{3}|\d+[a-z-]\d))${NUMBERED_HOST}(?<!\.\w+)(?![\w./-]*[\w/])`,
    r`(?<![\w./:-])${NUMBERED_HOST}:/(?!/)`,
  ],
  [
    'host',
    /node '|[Jj]ob|JOB/,
    r`node '${NUMBERED_HOST}_\d+_\d+'|(?:[Jj]ob|JOB)[ _]?(?:I[Dd])?[ :=]{1,24}\d{1,10}(?:\[\d*\])?\.(?!batch|extern|interactive|out|err|log|sh\b)([a-z][\w.-]{2,100})`,
  ],
  [
    'host',
    /:\/\//,
    r`(?:https?|tcp|ssh|s?ftp|grpc|redis|postgres(?:ql)?|mysql|mongodb|ray|spark|hdfs)://(?:[^\s/@]{1,256}@)?([a-z][\w.-]{0,252})`,
  ],
  [
    'host',
    /\.(?:edu|gov|internal|lan|corp|ac|com|org|de|ch|fr|uk|ca|nl|se|fi|es|eu|jp|cn|au|it|no|dk|be|cz|kr|nz|sg|tw|il|ie|za|hk|net|io|local|localdomain|cluster)(?![\w(-])/,
    /(?<![\w-]|(?<!\b\d{3,10})\.)(?!(?:org|com|java|edu|self|\d{3,10})\.)((?:[a-z\d-]{1,63}\.){1,8}(?:edu|gov|internal|lan|corp|(?:ac|edu|gov)\.[a-z]{2})|(?:[a-z\d-]{1,63}\.){2,8}(?:com|org|de|ch|fr|uk|ca|nl|se|fi|es|eu|jp|cn|au|it|no|dk|be|cz|kr|nz|sg|tw|il|ie|za|hk)|[a-z-]{1,40}\d[a-z\d-]{0,40}\.(?:[a-z\d-]{1,63}\.){0,6}(?:net|io|local|localdomain|cluster))(?![\w(-]|\.\w)/g,
  ],
  [
    'address',
    /\.\d{1,3}\.\d{1,3}\.\d|(?:ip|ec2)-\d/,
    /(?<![\w.]|[a-z]-(?=\d\.)|==|version:? )((?:\d{2,3}|(?<=(?:\/\/|@|ip=|[[<]))\d)(?:\.\d{1,3}){3})(?!\.?\d)/gi,
    /\b((?:ip|ec2)(?:-\d{1,3}){4})\b/g,
  ],
  [
    'address',
    /[\da-f]::[\da-f]|(?::[\da-f]{1,4}){5}/i,
    /(?<![\w:])((?:[\da-f]{1,4}:){7}[\da-f]{1,4}|[23f][\da-f]{3}(?::[\da-f]{1,4}){0,5}::(?:[\da-f]{1,4}:){0,5}[\da-f]{1,4}|(?:[\da-f]{2}:){5}[\da-f]{2})(?![\w:])/gi,
  ],
  // Gaussian's archive entry.
  ['host', /GINC-/, r`\\GINC-([A-Z][\w.-]{1,63})\\`],
  ['user', /GINC-/, r`\\([A-Z][\w.-]{1,63})\\\d\d-[A-Z][a-z]{2}-\d{4}\\`],
  ['account', SUBMITS, directive('AP')],
  ['partition', SUBMITS, directive('pq')],
  ['job', SUBMITS, directive('JN')],
  [
    'job',
    /Job | run |pod/,
    r`Job (?:\d+: )?<${VALUE}>`,
    r`(?:Syncing|View|Resuming) run ${VALUE}(?: at|$)`,
    r`\bpods?(?:/| ")${VALUE}`,
  ],
  [
    'bucket',
    /:\/\/|\.(?:googleapis|amazonaws)\./,
    r`(?<![a-z])(?:gs|s3a?|az|oss)://${VALUE}|storage\.googleapis\.com/(?:(?:download/)?storage/v1/b/)?${VALUE}`,
    r`(?<![\w.-])([a-z\d][\w-]{2,62})\.s3[\w.-]{0,30}\.amazonaws\.com`,
  ],
  ['account', /arn:|\.dkr\./, r`arn:aws[\w-]{0,8}:[\w-]{1,32}:[\w-]{0,32}:(\d{12}):|(\d{12})\.dkr\.ecr`],
  ['user', /arn:/, r`:(?:user|(?:assumed-)?role|federated-user)/${VALUE}(?:/${VALUE})?`],
  [
    'project',
    /projects\/|gcr\.io|pkg\.dev|\.iam\.|namespace |\.dkr\.|:::/,
    r`(?<![\w/])projects/${VALUE}/|(?:gcr\.io|pkg\.dev)/(?!google|broad-)${VALUE}/|@${VALUE}\.iam\.gserviceaccount`,
    r`\bin (?:the )?namespace ${VALUE}|\.dkr\.ecr\.[\w.-]{1,64}/${VALUE}(?:/${VALUE})?|arn:aws:s3:::${VALUE}`,
  ],
  [
    'workspace',
    /workspaces\/|wandb\.ai|comet\.|neptune\./,
    `[#/]workspaces/${VALUE}/${VALUE}`,
    r`(?<!docs\.|api\.)(?:wandb\.ai|comet\.(?:com|ml)|neptune\.ai)/(?!authorize|settings|site|docs)${VALUE}(?:/${VALUE})?`,
  ],
  [
    'repository',
    /git|hub|hf\.co|huggingface|docker|ghcr|quay|bitbucket|podman|[Ii]mage|[Mm]odel|[Rr]epo/,
    r`(?:(?<!docs\.|discuss\.)(?:git(?:hub|lab)(?:usercontent)?\.com|bitbucket\.org|huggingface\.co|hf\.co|ghcr\.io|quay\.io|docker\.io)[:/](?:api/)?(?:(?:models|datasets|spaces|repos)/)?|(?:docker://|(?:docker|podman) (?:pull|push) |[Ii]mage["']?[ =:]{1,2}["']?)(?![\w-]+\.)|(?:[Mm]odel|[Rr]epo(?:sitory)?)(?:[_-]name)?(?:_or_path)?["']?[ =:]{1,2}["']?)([\w-]{1,64}/[\w.-]{1,100})`,
    r`(?<![^\s"'])([\w-]{1,64}/[\w.-]{1,100})["']? (?:from|to|on) (?:the )?(?:[Hh]ub|Hugging)`,
    r`//([\w-]{1,64})\.git(?:hub|lab)\.io`,
  ],
  [
    'sample',
    /SM[:=]|[Ss]ample |[Pp]atient |[Cc]ohort |[Ss]ubject /,
    r`(?:\bSM:|\\tSM:|\bRGSM=)${VALUE}|\b(?:[Ss]ample|[Pp]atient|[Cc]ohort|[Ss]ubject) ["']?([A-Za-z][A-Za-z_-]{0,40}\d[\w-]{0,64})`,
  ],
];
