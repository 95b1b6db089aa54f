import { memoised } from '../model/memo.js';

/**
 * How surely a name's value is a secret, surest first. A `password` may be any text, and a `credential` anything but
 * prose. A bare `token` may also be a model's, and a `possible` one, such as a `key`, must look generated.
 */
const SECRECIES = ['password', 'credential', 'token', 'possible'] as const;
export type Secrecy = (typeof SECRECIES)[number];

export const isSure = (secrecy: Secrecy): boolean => secrecy === 'password' || secrecy === 'credential';

/** A secret's name holds one of these. */
export const NAME_CUE =
  /tok(?!eniz|(?:ens|s)?\/)|tkn|secret|pas[sw]|p(?:s?w(?:o?rd|d)?|at(?![hct])|sk|in(?![a-z])|epper|hrase)|ke[yk]|cred|auth|jwt|otp|mnemonic|bearer|cookie|sig(?![a-mo-z]|nal)|sess|salt|licen|webhook|sas(?![a-z])|hmac|[cx]srf|kennwort|senha|contrase|wachtwoord|seed(?<=[a-z][_.-]?seed)|code(?<=[a-z][_.-]?code)s?(?![a-z])|(?:sk|dek|snmp)(?![a-z])/gi;

const WORD = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;
const PASSWORD =
  /pass?(?:wor[dt]|wd|phrase|code)|^(?:psw(?:o?rd|d)?|pwo?rd|passw|kennwort|senha|contrasena|wachtwoord|seedphrase)$/;
/** These also mean a pass over data, a working folder and pinned memory. */
const SHORT_PASSWORD = /^(?:(?:db|pg|ssh|ftp|smtp|(?:key|trust)?store|bind|key|admin|root|user|my)?(?:pass|pwd?)|pin)$/;
const CREDENTIAL =
  /secrets?(?:key)?$|^(?:credentials?|creds?|jwt|bearer|psk|[th]?otp|mnemonic)$|(?:api|access|auth|private|account|master|app|licen[cs]e)(?:keys?|token)$/;
const KEY = /(?:token|key)s?$|^(?:pat|auth|sas)$/;
/** These also mean a tokenizer, a count of tokens, a library or a seasoning. */
const SHORT_TOKEN = /^(?:tok|tkn|sk|kek|dek|hmac|salt|pepper|[cx]srf)$/;
const POSSIBLE =
  /^(?:authorization|authentication|cookies?|sig|signature|j?session(?:id)?|(?:php)?sessid|salt|licen[cs]e|webhook)$/;
/** Everyday words, and what makes each a secret by standing before it: `seed` is a run's, and `wallet_seed` is not. */
const PAIRED =
  /^(?:(?:\w*crypt\w*|enc|cipher|aes|hmac|signing|key|keygen|wallet|vault|secret|private|anon\w*|pseudonym\w*|deid\w*|auth|jwt|[th]?otp|mfa) seed|(?:seed|recovery|backup|wallet|secret|pass) phrase|(?:access|recovery|backup|activation|licen[cs]e|unlock|security|secret|invite|pin|pass|[th]?otp|mfa) codes?|(?:card|sim|hsm|pkcs|token|user|admin|security|unlock) pin|(?:\w*crypt\w*|secret|auth|jwt|hmac|hash\w*|anon\w*|pseudonym\w*|deid\w*) (?:salt|pepper)|de passe|snmp community)$/;

const anyOf = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

/** Before `key` or `token`, these say that it opens something. */
const GRANTING = anyOf(`api access auth oauth secret private account license licence encryption signing master admin
  client app service subscription refresh bearer session security deploy bot personal shared storage hub
  priv enc sign crypt activation decryption cipher crypto aes hmac ssh gpg unseal recovery vault wallet hf gh github gitlab slack wandb`);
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

/** `sshkey` is two words. */
function unglued(word: string): string[] {
  const [, first = '', second = ''] = /^(.+)(key|tok|tkn|seed|code)$/.exec(word) ?? [];
  return GRANTING.has(first) ? [first, second] : [word];
}

/** Reads a name by its words, in any case and with any prefix or suffix. */
export const secrecyOf = memoised((name): Secrecy | undefined => {
  // A program, as a stack names it before an address: `pw.x`.
  if (/\.(?:x|exe|so)$/.test(name)) return undefined;
  const words = (name.match(WORD) ?? []).flatMap((word) => unglued(word.toLowerCase()));
  const isVariable = !/[a-z]/.test(name);
  const readings = words.map((word, at): Secrecy | undefined => {
    const [before = '', after] = [words[at - 1], words.slice(at + 1)];
    if (ABOUT.has(after.at(-1) ?? '')) return undefined;
    if (after.some((each) => ABOUT.has(each))) return KEY.test(word) || CREDENTIAL.test(word) ? 'possible' : undefined;
    if (PASSWORD.test(word) || PAIRED.test(`${before} ${word}`)) return 'password';
    if (CREDENTIAL.test(word)) return after.includes('id') ? 'token' : 'credential';
    if (HARMLESS.has(before)) return undefined;
    if (SHORT_PASSWORD.test(word)) {
      const isAlone = words.length === 1 && /^(?:pass|pin)$/.test(word);
      if (isAlone) return 'token';
      return after.length > 0 && !isVariable ? 'possible' : 'credential';
    }
    if (SHORT_TOKEN.test(word) && after.length === 0) return GRANTING.has(before) ? 'credential' : 'token';
    if (!KEY.test(word)) return POSSIBLE.test(word) ? 'possible' : undefined;
    if (GRANTING.has(before)) return 'credential';
    if (!isVariable && words.length === 1 && word === 'token') return 'token';
    const isToken = before !== '' && word === 'token' && after.length === 0;
    const isOfAService = isVariable ? before !== '' || word !== 'key' : isToken;
    return isOfAService && !/(?:key|token)s$/.test(word) && !after.includes('id') ? 'credential' : 'possible';
  });
  return SECRECIES.find((secrecy) => readings.includes(secrecy));
});
