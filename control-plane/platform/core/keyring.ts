import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { createFileOnce, replaceFile } from '../../../hooks/files.ts';
import { LoggableError } from './log.ts';

const keyFileSchema = z.object({
  version: z.literal(1),
  /** The first is used for new values. */
  keys: z.array(z.object({ id: z.string().regex(/^\w+$/), secret: z.string().regex(/^[0-9a-f]{64}$/) })).min(1),
});

const FILE_ENDING = '.forgeward-sealed';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export function seal(key: Buffer, text: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv('aes-256-gcm', key, nonce);
  return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString('base64url');
}

export function unseal(key: Buffer, encoded: string): string {
  const sealed = Buffer.from(encoded, 'base64url');
  const decipher = createDecipheriv('aes-256-gcm', key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
  decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
  return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
}

/**
 * The site's secret keys, kept outside the database. Every value names its key, and a key is derived for each
 * `purpose`, so a value made for one use is worthless in another.
 */
export class Keyring {
  readonly #keys: z.infer<typeof keyFileSchema>['keys'];
  readonly #derived = new Map<string, Buffer>();

  constructor(readonly folder: string) {
    const path = join(folder, 'keyring.json');
    if (!existsSync(path)) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const key = { id: randomBytes(4).toString('hex'), secret: randomBytes(32).toString('hex') };
      createFileOnce(path, JSON.stringify({ version: 1, keys: [key] }), 0o600);
    }
    const text = readFileSync(path, 'utf8');
    try {
      this.#keys = keyFileSchema.parse(JSON.parse(text)).keys;
    } catch {
      throw new LoggableError(`${path} is damaged: restore it from a backup`);
    }
  }

  /** Names the key that new values get. */
  get currentId(): string {
    return this.#keys[0]!.id;
  }

  has(id: string): boolean {
    return this.#keys.some((key) => key.id === id);
  }

  encrypt(purpose: string, text: string): string {
    const id = this.currentId;
    return `${id}.${seal(this.#key(id, `encrypt ${purpose}`), text)}`;
  }

  /** For a file of its own, with an ending by which the hook knows it. */
  encryptForFile(purpose: string, text: string): string {
    return this.encrypt(purpose, text) + FILE_ENDING;
  }

  /** Format version 1 wrote such files without it. */
  addFileEndings(): void {
    for (const file of readdirSync(this.folder, { withFileTypes: true }).filter((entry) => entry.isFile())) {
      const path = join(this.folder, file.name);
      const text = readFileSync(path, 'utf8');
      if (/^\w+\.[\w-]{38,}$/.test(text)) replaceFile(path, text + FILE_ENDING, 0o600);
    }
  }

  decrypt(purpose: string, value: string): string {
    const [id = '', encoded = ''] = value.split('.');
    return unseal(this.#key(id, `encrypt ${purpose}`), encoded);
  }

  /** A keyed hash, as `<key id>.<hex>`. Pass the id from an earlier result to make that result again. */
  mac(purpose: string, text: string, id = this.currentId): string {
    return `${id}.${createHmac('sha256', this.#key(id, `mac ${purpose}`))
      .update(text)
      .digest('hex')}`;
  }

  #key(id: string, use: string): Buffer {
    let derived = this.#derived.get(`${id} ${use}`);
    if (!derived) {
      const key = this.#keys.find((each) => each.id === id);
      if (!key) throw new LoggableError('a stored value needs a key that is not in keyring.json');
      derived = Buffer.from(hkdfSync('sha256', Buffer.from(key.secret, 'hex'), '', use, 32));
      this.#derived.set(`${id} ${use}`, derived);
    }
    return derived;
  }
}
