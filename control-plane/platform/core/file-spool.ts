import { randomUUID } from 'node:crypto';
import { mkdir, open, readdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { z } from 'zod';
import { replaceFileAsync, unlessMissing } from '../../../hooks/files.ts';
import { DAMAGED_SUFFIX } from '../../../hooks/spool/append.ts';

const SUFFIX = '.json';

export function newSpoolName(): string {
  return `${Date.now()}-${randomUUID()}`;
}

/** Records on their way to the database: a file for each, which appears whole or not at all. */
export class FileSpool<Content> {
  readonly #sizes = new Map<string, number>();
  #bytes = 0;

  constructor(
    private readonly folder: string,
    private readonly maxBytes: number,
    private readonly schema: z.ZodType<Content>,
  ) {}

  async open(): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await this.refresh();
  }

  /** Takes in what other processes have added and removed. */
  async refresh(): Promise<void> {
    const known = [...this.#sizes.keys()];
    const files = (await readdir(this.folder)).filter((file) => file.endsWith(SUFFIX)).sort();
    const names = new Set(files.map((file) => file.slice(0, -SUFFIX.length)));
    for (const name of known) if (!names.has(name)) this.#forget(name);
    for (const name of names) {
      const found = !this.#sizes.has(name) && (await stat(this.#pathOf(name)).catch(() => undefined));
      if (found) this.#note(name, found.size);
    }
  }

  /** Oldest first, those added meanwhile included. */
  names(): Iterable<string> {
    return this.#sizes.keys();
  }

  /** False when it would pass the bound. A name that is there already keeps its content. */
  async add(content: Content, { name = newSpoolName(), isBounded = true } = {}): Promise<boolean> {
    if (this.#sizes.has(name)) return true;
    const bytes = Buffer.from(JSON.stringify(content));
    if (isBounded && this.#bytes + bytes.length > this.maxBytes) return false;
    await replaceFileAsync(this.#pathOf(name), bytes, 0o600);
    this.#note(name, bytes.length);
    await this.#flushNames();
    return true;
  }

  /** A damaged file is set aside. */
  async read(name: string): Promise<Content | 'gone' | 'damaged'> {
    const text = await unlessMissing(readFile(this.#pathOf(name), 'utf8'));
    if (text === undefined) return 'gone';
    try {
      return this.schema.parse(JSON.parse(text));
    } catch {
      await rename(this.#pathOf(name), join(this.folder, name + DAMAGED_SUFFIX));
      return 'damaged';
    }
  }

  async remove(name: string): Promise<void> {
    await rm(this.#pathOf(name), { force: true });
    this.#forget(name);
  }

  #forget(name: string): void {
    this.#bytes -= this.#sizes.get(name) ?? 0;
    this.#sizes.delete(name);
  }

  /** So that the file is found after a power cut. Not every file system can. */
  async #flushNames(): Promise<void> {
    const folder = await open(this.folder).catch(() => undefined);
    await folder?.sync().catch(() => {});
    await folder?.close();
  }

  #note(name: string, size: number): void {
    this.#forget(name);
    this.#sizes.set(name, size);
    this.#bytes += size;
  }

  #pathOf(name: string): string {
    return join(this.folder, name + SUFFIX);
  }
}
