import { randomUUID } from 'node:crypto';
import { mkdir, open, readdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { DAMAGED_SUFFIX } from '../../hooks/spool.ts';
import type { NewEvent } from './event.ts';

export interface Batch {
  version: 1;
  events: NewEvent[];
  /** How many events there was no room for, by organisation's id. */
  dropped: Record<string, number>;
}

const batchSchema = z.object({
  version: z.literal(1),
  events: z.array(z.custom<NewEvent>((event) => typeof event === 'object' && event !== null)),
  dropped: z.record(z.string(), z.int()),
});

const SUFFIX = '.json';

export function accessSpoolOf(home: string): string {
  return join(home, 'access-spool');
}

/** Batches on their way to the database: a file for each, which appears whole or not at all. */
export class Spool {
  readonly #sizes = new Map<string, number>();
  #bytes = 0;

  constructor(
    private readonly folder: string,
    private readonly maxBytes: number,
  ) {}

  /** Takes over what an earlier process left. */
  async open(): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    for (const file of (await readdir(this.folder)).sort()) {
      const found = file.endsWith(SUFFIX) && (await stat(join(this.folder, file)).catch(() => undefined));
      if (found) this.#note(file.slice(0, -SUFFIX.length), found.size);
    }
  }

  /** Oldest first, those added meanwhile included. */
  names(): Iterable<string> {
    return this.#sizes.keys();
  }

  /** False when its events would pass the bound. */
  async add(batch: Batch): Promise<boolean> {
    const bytes = Buffer.from(JSON.stringify(batch));
    if (batch.events.length && this.#bytes + bytes.length > this.maxBytes) return false;
    const name = `${Date.now()}-${randomUUID()}`;
    const partial = join(this.folder, `${name}.partial`);
    const file = await open(partial, 'wx', 0o600);
    try {
      await file.writeFile(bytes);
      await file.datasync();
      await rename(partial, this.#pathOf(name));
    } catch (error) {
      await rm(partial, { force: true });
      throw error;
    } finally {
      await file.close();
    }
    this.#note(name, bytes.length);
    return true;
  }

  /** A damaged file is set aside. */
  async read(name: string): Promise<Batch | 'gone' | 'damaged'> {
    const text = await readFile(this.#pathOf(name), 'utf8').catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error;
    });
    if (text === undefined) return 'gone';
    try {
      return batchSchema.parse(JSON.parse(text));
    } catch {
      await rename(this.#pathOf(name), join(this.folder, name + DAMAGED_SUFFIX));
      return 'damaged';
    }
  }

  async remove(name: string): Promise<void> {
    await rm(this.#pathOf(name), { force: true });
    this.#bytes -= this.#sizes.get(name) ?? 0;
    this.#sizes.delete(name);
  }

  #note(name: string, size: number): void {
    this.#sizes.set(name, size);
    this.#bytes += size;
  }

  #pathOf(name: string): string {
    return join(this.folder, name + SUFFIX);
  }
}
