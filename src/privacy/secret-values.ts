const NOT_A_VALUE =
  /^(?:none|null|nil|true|false|yes|no|not|required|missing|unset|empty|invalid|unbound|parameter|permission|str|string|optional\S*|\*+|\$[{(].*|\$[a-z_]+\d?|~?\{.*\}|<.*>|(?:os|self|args|config|cfg)\.\S+)[,;.)}\]]*$/i;
const MODEL_TOKEN =
  /(?:[be]os|pad|unk|sep|cls|mask|stop|start|end|special|image|next|last|per|unexpected|page)[_ -]?token/i;

/** Any value of a password is a secret. A token may be a model's, and a credential may be a file's name. */
export function isSecretValue(value: string, before: string): boolean {
  if (NOT_A_VALUE.test(value)) return false;
  // A traceback's source line, such as `token = torch.multinomial(probs, 1)`.
  if (/\w = $/.test(before) && /^[a-z_][\w.]*[([]/i.test(value)) return false;
  // A bare number in JSON must stay one.
  if (/":\s*$/.test(before) && /^[\d.-]+[,}\]]*$/.test(value)) return false;
  if (/(?:pass(?:word|wd|phrase)|_pass|_pwd?| -p)\W*$/i.test(before))
    return !/\/passwd\W*$|_pass\W*$/.test(before) || looksRandom(value);
  if (MODEL_TOKEN.test(before.slice(-24)) || /^(?:~|\.{0,2})\/[\w.-]+\/|^\w+:\/\/|\.json\W*$/.test(value)) return false;
  return looksRandom(value) || (value.length >= 6 && /[A-Z_]{5}(?:=\W*|["'\]\\]+\s*[=:]\W*)$/.test(before));
}

export function looksRandom(value: string): boolean {
  if (value.length < 8 || /\s/.test(value) || !/[a-z]/i.test(value)) return false;
  return /\d/.test(value) || value.length >= 20 || /[a-z][A-Z].*[a-z][A-Z].*[a-z][A-Z]/.test(value);
}

/** A line of a PEM body, for when a quotation begins in the middle of a key. */
export function isKeyLine(line: string): boolean {
  return (
    /[a-z]/.test(line) && /\d/.test(line) && line.replace(/[^A-Z]/g, '').length >= 12 && line.split('/').length < 7
  );
}
