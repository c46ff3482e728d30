import { createCipheriv, createHash } from 'node:crypto';

const DIGITS = '0123456789';
const UPPER = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';
const LOWER = UPPER.toLowerCase();
const ALNUM = DIGITS + UPPER + LOWER;

export const ALPHABETS = {
  digits: DIGITS,
  letters: UPPER + LOWER,
  alnum: ALNUM,
  word: `${ALNUM}_`,
  az: LOWER,
  az09: DIGITS + LOWER,
  AZ09: DIGITS + UPPER,
  hex: `${DIGITS}abcdef`,
  b32: `${LOWER}234567`,
  B32: `${UPPER}234567`,
  b58: ALNUM.replace(/[0OIl]/g, ''),
  b64: `${ALNUM}+/`,
  url: `${ALNUM}-_`,
};

const PARTS = {
  uuid: (r) => r.fill(`{hex:8}-{hex:4}-4{hex:3}-${r.pick('89ab')}{hex:3}-{hex:12}`),
  host: (r) => r.fill(`${r.pick(['prod', 'main', 'core'])}-{digits:2}.{az:7}.${r.pick(['internal', 'net', 'io'])}`),
  user: (r) => r.pick(['app', 'admin', 'deploy', 'svc_orders', 'reporting']),
  password: (r) => r.fill(r.pick(['{alnum:12-24}', '{url:16-32}', '{alnum:5-9}!{alnum:5-9}', '{hex:24-32}'])),
};

/** A stream of random choices that depends on its seed alone. */
export class Random {
  #stream;

  constructor(seed) {
    this.#stream = createCipheriv('aes-256-ctr', createHash('sha256').update(seed).digest(), Buffer.alloc(16));
  }

  bytes(count) {
    return this.#stream.update(Buffer.alloc(count));
  }

  between(least, most) {
    return least + (this.bytes(4).readUInt32BE() % (most - least + 1));
  }

  pick(choices) {
    return choices[this.between(0, choices.length - 1)];
  }

  text(alphabet, length) {
    return Array.from({ length }, () => this.pick(alphabet)).join('');
  }

  /**
   * Fills in `{hex:32}` or `{hex:32-36}` (an alphabet and a length), `{number:10}` (no leading zero),
   * `{bytes:32}` (padded base64 of so many bytes) and the named parts above, such as `{uuid}`.
   */
  fill(template) {
    return template.replace(/\{(\w+)(?::(\d+)(?:-(\d+))?)?\}/g, (field, kind, least, most = least) => {
      if (kind in PARTS) return PARTS[kind](this);
      const length = this.between(Number(least), Number(most));
      if (kind === 'number') return this.pick('123456789') + this.text(DIGITS, length - 1);
      if (kind === 'bytes') return this.bytes(length).toString('base64');
      if (!least || !(kind in ALPHABETS)) throw new Error(`Unknown template field ${field}`);
      return this.text(ALPHABETS[kind], length);
    });
  }
}
