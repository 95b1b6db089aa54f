/**
 * How surely a name's value is a secret. A `password` may be any text, a `credential` is anything but prose,
 * and a `possible` one, such as a `key`, must look generated.
 */
export type Secrecy = 'password' | 'credential' | 'possible';

/** A secret's name holds one of these. */
export const NAME_CUE =
  /token(?!iz|s\/)|secret|pass|p(?:s?wd?|at(?![hct])|sk|in(?![a-z]))|key|cred|auth|jwt|otp|mnemonic|bearer|cookie|sig(?![a-mo-z]|nal)|session|salt|licen|webhook|sas(?![a-z])/gi;

const WORD = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;
const PASSWORD = /pass(?:word|wd|phrase|code)|^(?:pswd?|passw)$/;
/** These also mean a pass over data, a working folder and pinned memory. */
const SHORT_PASSWORD = /^(?:(?:db|pg|ssh|ftp|smtp|store|key|admin|root|user|my)?(?:pass|pwd?)|pin)$/;
const CREDENTIAL =
  /secrets?(?:key)?$|^(?:credentials?|creds?|jwt|bearer|psk|t?otp|mnemonic)$|(?:api|access|auth|private|account|master|app|licen[cs]e)(?:keys?|token)$/;
const KEY = /(?:token|key)s?$|^(?:pat|auth|sas)$/;
const POSSIBLE = /^(?:authorization|authentication|cookies?|sig|signature|session(?:id)?|salt|licen[cs]e|webhook)$/;

const anyOf = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

/** Before `key` or `token`, these say that it opens something. */
const GRANTING = anyOf(`api access auth oauth secret private account license licence encryption signing master admin
  client app service subscription refresh bearer session security deploy bot personal shared storage hub`);
/** Before them, these say that it is a model's token, a table's key or a pass over data. */
const HARMLESS = anyOf(`eos bos pad unk sep cls mask stop start end special image video audio next last first second per
  unexpected missing page max min num n total new input output prompt label text sort cache hash primary foreign public
  pub partition group index object row column join lookup metric idempotency forward backward single multi one two low
  high band qc filter test tests compiler`);
/** After a secret's word, these say that the value is a fact about the secret. */
const ABOUT = anyOf(`file files path dir directory folder name names type kind length len size count limit budget usage
  index idx ids error exception expiry expires expiration ttl timeout time rate enabled required mode method format
  policy prompt stdin env var field column prefix pattern version endpoint host port server provider helper source sock
  user username status state loss acc accuracy fingerprint algorithm arn ref memory through`);

const MOST_REMEMBERED = 10_000;
const remembered = new Map<string, Secrecy | undefined>();

/** Reads a name by its words, in any case and with any prefix or suffix. */
export function secrecyOf(name: string): Secrecy | undefined {
  if (remembered.has(name)) return remembered.get(name);
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  const secrecy = readName(name);
  // A copy, since a slice would keep the whole text that it was cut from alive.
  remembered.set([...name].join(''), secrecy);
  return secrecy;
}

function readName(name: string): Secrecy | undefined {
  const words = (name.match(WORD) ?? []).map((word) => word.toLowerCase());
  const isVariable = !/[a-z]/.test(name);
  const readings = words.map((word, at): Secrecy | undefined => {
    const [before = '', after] = [words[at - 1], words.slice(at + 1)];
    if (ABOUT.has(after.at(-1) ?? '')) return undefined;
    if (after.some((each) => ABOUT.has(each))) return KEY.test(word) || CREDENTIAL.test(word) ? 'possible' : undefined;
    if (PASSWORD.test(word)) return 'password';
    if (CREDENTIAL.test(word)) return after.includes('id') ? 'possible' : 'credential';
    if (HARMLESS.has(before)) return undefined;
    if (SHORT_PASSWORD.test(word)) {
      const isAlone = words.length === 1 && /^(?:pass|pin)$/.test(word);
      return isAlone || (after.length > 0 && !isVariable) ? 'possible' : 'credential';
    }
    if (!KEY.test(word)) return POSSIBLE.test(word) ? 'possible' : undefined;
    if (GRANTING.has(before)) return 'credential';
    const isToken = before !== '' && word === 'token' && after.length === 0;
    const isOfAService = isVariable ? before !== '' || word !== 'key' : isToken;
    return isOfAService && !word.endsWith('s') && !after.includes('id') ? 'credential' : 'possible';
  });
  return (['password', 'credential', 'possible'] as const).find((secrecy) => readings.includes(secrecy));
}
