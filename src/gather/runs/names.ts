import path from 'node:path';
import { isLogFolder } from '../../io/files/log-names.js';
import { PACKED_SUFFIX } from '../../io/text.js';
import { anyPlatforms } from '../../platforms/traits.js';

/** What a log's path suggests of the run that wrote it. */
export interface LogName {
  /** The folder that the run worked in: without `logs/`, and without a rank's or an attempt's folders. */
  home: string;
  /** Equal for a run's `.out` and `.err`, for its ranks' logs and for a log's rotated parts. */
  stem: string;
  stream?: 'out' | 'err';
  /** The number that may be a job's id. */
  id?: string;
  /** It is named as a scheduler names a job's output by default, so the number is a job's id. */
  isDefault: boolean;
  /** A date and time in the path, as digits. */
  stamp?: string;
  /** It is named as one rank, worker or step of something larger. */
  isPart: boolean;
}

const STREAM_FOLDER = /^(?:std)?(?:out|err)(?:put|or)?s?$/i;
const ROTATION = /(?<=\.(?:log|out|err|txt))(?:\.\d{1,3}|[.-]\d{4}-?\d\d-?\d\d(?:[_-]\d\d){0,3}|\.old|\.bak|\.prev)$/;
const ERRORS = /(?<![a-z])(?:(?:std)?err(?:or)?s?(?![a-z])|(?<=\.)(?:e|er)(?=\d|$))/gi;
const OUTPUT = /(?<![a-z])(?:(?:(?:std)?out(?:put)?|log|txt)(?![a-z])|(?<=\.)(?:o|ou)(?=\d|$))/gi;
const DEFAULT_NAME = new RegExp(anyPlatforms('outputName'));
/** What people make of it, as `train_SCHEDULER_123.log`. Here the number may also be a date. */
const AFTER_SCHEDULER = new RegExp(String.raw`(?:^|[^a-z])${anyPlatforms('scheduler')}[-_.]?o?(\d+)(?:_\d+)?(?![\d-])`);
/** A round number is a size, and one after capitals is an accession. */
const NUMBER = /(?<![\dA-Z]|\d\.|(?:pid|seed|step|iter|port)[-_.=]?)[1-9]\d{3,8}(?<!000)(?!\d)/g;
const DATE =
  /(?<!\d)20\d\d[-_.]?(?:0[1-9]|1[0-2])[-_.]?(?:0[1-9]|[12]\d|3[01])(?:[-_T/ .]{0,2}[0-2]\d[-_:.h]?[0-5]\d(?:[-_:.m]?[0-5]\d)?(?:\.\d+)?)?(?!\d)/;
const PART =
  /(?<![a-z])(?:rank|worker(?:log)?|node|host|gpu|proc(?:essor)?|pet|thread|attempt|step|stage|part|shard|chunk|rsl\.(?:error|out))[-_.=]?\d+|^(?:worker-\w{8,}|call-).*/gi;

export function readLogName(name: string): LogName {
  const folders = path.dirname(name).split(path.sep);
  const base = path.basename(name).replace(PACKED_SUFFIX, '').replace(ROTATION, '');
  const firstPart = folders.findIndex((folder) => folder.replace(PART, '') === '');
  const inPart = firstPart >= 0 && folders[firstPart] !== '';
  const home = folders
    .slice(0, inPart ? firstPart : undefined)
    .filter((folder) => folder !== '.' && !isLogFolder(folder) && !STREAM_FOLDER.test(folder))
    .join('/');
  const whole = base.replace(PART, (part) => (/^[a-z]/i.test(base) && base.startsWith(part) ? part.slice(0, 3) : ''));
  const isPart = inPart || whole !== base;
  const stamp = DATE.exec(`${home}/${base}`)?.[0].replace(/\D/g, '');
  const usualId = ((!DATE.test(base) && AFTER_SCHEDULER.exec(base)) || DEFAULT_NAME.exec(base))?.slice(1).find(Boolean);
  return {
    home,
    stem: inPart ? '' : stemOf(whole),
    stream: streamOf(base, folders.at(-1) ?? ''),
    id: usualId ?? numberIn(whole) ?? numberIn(path.basename(home)),
    isDefault: usualId !== undefined,
    stamp,
    isPart,
  };
}

/** `output.log` and `error.log` are one run's streams, and `log.txt` is neither. */
function stemOf(name: string): string {
  const stem = name
    .replace(ERRORS, '')
    .replace(OUTPUT, '')
    .replace(/[._-]+/g, ' ')
    .trim();
  return stem === '' && name.startsWith('log') ? 'log' : stem;
}

function streamOf(base: string, folder: string): LogName['stream'] {
  const said = STREAM_FOLDER.test(folder) ? `${folder}/${base}` : base;
  return said.search(ERRORS) >= 0 ? 'err' : said.search(OUTPUT) >= 0 ? 'out' : undefined;
}

/** The longest, since an array's index or a parameter is shorter than a job's id. */
function numberIn(name: string): string | undefined {
  return name
    .replace(DATE, '')
    .match(NUMBER)
    ?.reduce((best, each) => (each.length > best.length ? each : best));
}
