import { isSecretField, type SecretMasker } from '../../privacy/secrets.js';
import { joined, MASK } from '../../secrets/span.js';

/** Private-use characters, which no later cut can split. */
const [FIRST_TOKEN, LAST_TOKEN] = [0xe000, 0xf8ff];
const TOKEN = /[\ue000-\uf8ff]/g;

/** Puts a token in each secret's place: one secret always gets the same, so a change shows and the secret does not. */
export class Veil {
  private readonly tokens = new Map<string, string>();

  constructor(private readonly masker: SecretMasker) {}

  /** Keeps every line break. */
  hide(given: string): string {
    const text = given.replace(TOKEN, '\ufffd');
    let [hidden, done] = ['', 0];
    for (const { start, end } of joined(this.masker.find(text))) {
      hidden += text.slice(done, start) + this.tokenOf(text.slice(start, end));
      done = end;
    }
    return hidden + text.slice(done);
  }

  /** A value that was parted from its name, which may be all that shows it to be a secret. */
  hideValue(name: string, value: string): string {
    if (value.search(TOKEN) >= 0) return value;
    if (!isSecretField(name, value)) return this.hide(value);
    this.masker.remember(value);
    return this.tokenOf(value);
  }

  /** What may be shown. Call it before any cut, once both runs have been read. */
  show(hidden: string): string {
    return this.masker.cover(hidden.replace(TOKEN, MASK), []);
  }

  private tokenOf(secret: string): string {
    const token = this.tokens.get(secret) ?? String.fromCharCode(Math.min(LAST_TOKEN, FIRST_TOKEN + this.tokens.size));
    this.tokens.set(secret, token);
    return token;
  }
}
