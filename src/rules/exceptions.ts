// What an exception's type, and the library that raised it, say of its kind. Each names the vague rule of that kind.
import type { Frame } from '../model/event.js';

type Kinds = [rule: string, pattern: RegExp][];

/** These quote the program's own names, which are no words of English. */
export const CODING_SLIP =
  /UndefVarError|missing value where TRUE|: object '[\w.]+' not found|is missing, with no default|format (?:code|specifier|string)|^(?:NameError|UnboundLocalError|AttributeError: (?:type object )?'\w+' (?:object )?has no attribute|KeyError: \S+$|TypeError: [\w.<>]+\(\) (?:missing|takes|got multiple|received))/;

const TYPE =
  /(?:^|[\s:'(])((?:[a-z_]\w*(?:\.|::))*[A-Z][\w$]*(?:Error|Exception|Timeout|File)|socket\.\w+|std::bad_\w+)\b(?=[:('\s]|$)/;
const TYPES: Kinds = [
  [
    'wording/environment',
    /Import|NoClassDef|ClassNotFound|ClassVersion|NoSuchMethod|UnsatisfiedLink|Version(?:Conflict|Mismatch)|(?:Distribution|Package|Executable|Module)NotFound|Dependency|Conda/,
  ],
  ['wording/missing-file', /FileNotFound|NoSuchFile|[AN]\w*Directory(?:Error|Exception)|MissingInput/],
  ['wording/permission', /Permission|Auth(?:entication|orization)|Credential/],
  [
    'wording/network',
    /^(?:socket|ssl|urllib3?|requests|httpx|httpcore|aiohttp|http\.client|java\.net|javax\.net)\.(?!.*(?:JSON|Schema|HTTP(?:Status)?Error))|(?:URL|SSL|Proxy)Error|^urllib\.error\.|UnknownHost/,
  ],
  ['wording/numerical', /LinAlg|Convergence|FloatingPoint|Singular|PosDef|Arithmetic(?:Error)/],
  [
    'wording/compilation',
    /Compil(?:e|er|ation)\w*(?:Error|Failed|Exception)|^(?:triton|torch\._inductor|numba\.core)\./,
  ],
  [
    'wording/config',
    /[Cc]onfig|Usage|Argument(?:Parser|Type)?Error|Parameter|Option|CommandLine|^(?:argparse|yaml|omegaconf|hydra|absl\.flags|click|tomllib|toml|pydantic\w*)\./,
  ],
  [
    'wording/input-data',
    /Decode|Unpickl|Pars(?:e|er|ing)|Format(?:Error|Exception)|Bad[GZ]\w*File|EmptyData|DataLoss|Safetensor|Unidentified|ZipException|EOFException|MalformedInput|^(?:htsjdk|tarfile|zlib)\./,
  ],
];

/** The innermost frame's file, or its class in Java. Only a library with one job is listed. */
const RAISERS: Kinds = [
  [
    'wording/config',
    /\/(?:argparse|configparser|hf_argparser|training_args\w*|arg_utils|configuration_\w+)\.py$|-packages\/(?:omegaconf|yacs|jsonargparse|tyro|ml_collections|gin|absl\/flags|mm\w+\/(?:utils\/)?config|(?:vllm|deepspeed\/runtime)\/config|.*\/connectors\/accelerator_connector)\b|megatron\/(?:training\/)?arguments\.py$|\.barclay\.argparser\./,
  ],
  [
    'wording/input-data',
    /\/python[\d.]+\/(?:json\/decoder|csv|gzip|bz2|lzma|tarfile|zipfile(?:\/__init__)?|xml\/\w+\/\w+)\.py$|(?:^|-packages\/)(?:pandas\/(?:io|_libs\/parsers)|numpy\/lib\/_?(?:npyio|format)|scipy\/io|pyarrow\/(?:_?parquet|_csv|_json)|PIL\/\w*(?:ImageFile|Plugin)|Bio\/(?:SeqIO|AlignIO|PDB)|pysam|ase\/io|pymatgen\/io|MDAnalysis\/(?:coordinates|topology)|nibabel|soundfile|sklearn\/utils\/validation)|^htsjdk\.(?!.*(?:Writer|Output))/,
  ],
  [
    'wording/network',
    /\/python[\d.]+\/(?:ssl|http\/client|ftplib)\.py$|-packages\/(?:urllib3|httpcore|requests\/adapters)\b/,
  ],
  [
    'wording/compilation',
    /-packages\/(?:torch\/utils\/cpp_extension|triton\/(?:compiler|runtime\/build)|cupy\/cuda\/compiler|deepspeed\/ops\/op_builder)\b/,
  ],
  [
    'wording/environment',
    /-packages\/(?:pkg_resources|torch\/cuda\/__init__|transformers\/utils\/(?:versions|import_utils))\b|\/(?:ctypes\/__init__|importlib\/metadata(?:\/__init__)?)\.py$/,
  ],
];
/** A caller's slip surfaces inside any library. */
const MISUSE = /^(?:Type|Attribute|Key|Index|Name|Recursion|NotImplemented)Error|NullPointer|KeyboardInterrupt/;
const INSTALLED = /-packages\//;

const ruleIn = (kinds: Kinds, text: string): string | undefined => kinds.find(([, pattern]) => pattern.test(text))?.[0];

export function ruleOfType(message: string): string | undefined {
  const type = TYPE.exec(message.slice(0, 200))?.[1];
  return type && ruleIn(TYPES, type);
}

export function ruleOfRaiser(message: string, frames: readonly Frame[]): string | undefined {
  const raiser = frames.at(-1);
  if (!raiser || message.startsWith('KeyboardInterrupt')) return undefined;
  if (failsToImport(frames)) return 'wording/environment';
  return MISUSE.test(message) ? undefined : ruleIn(RAISERS, raiser.file.endsWith('.java') ? raiser.name : raiser.file);
}

/** An installed package broke while it was being imported, with none of the user's code below it. */
function failsToImport(frames: readonly Frame[]): boolean {
  const at = frames.findLastIndex(({ source = '' }) => /^(?:from \S+ )?import /.test(source));
  const below = frames.slice(at + 1).filter(({ file }) => !/^<frozen|\/lib\/python[\d.]+\/(?!\w+-packages)/.test(file));
  return at >= 0 && below.length > 0 && below.every(({ file }) => INSTALLED.test(file));
}

/** One of Python's processes found that another had closed the pipe between them, by ending. */
export function hasLostPeer(message: string, frames: readonly Frame[]): boolean {
  return message === 'EOFError' && /\/multiprocessing\/connection\.py$/.test(frames.at(-1)?.file ?? '');
}
