import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { inflateRaw } from 'node:zlib';
import { advisories, advisoryEcosystems, advisoryPackages } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import type { SpooledRecord } from './osv-files.ts';

const BATCH_ROWS = 250;
const BATCH_BYTES = 2 * 2 ** 20;

export interface StoredAdvisories {
  added: number;
  updated: number;
  ecosystems: string[];
}

/** Adds to what is there. A record replaces the one of its id unless it is older. */
export async function storeSpool(services: Services, spool: string, signal?: AbortSignal): Promise<StoredAdvisories> {
  const { db, clock } = services;
  const counts = { added: 0, updated: 0 };
  const [seen, changed] = [new Set<string>(), new Set<string>()];
  const dates = db.of(advisoryEcosystems);
  try {
    for await (const batch of batchesOf(spool)) {
      signal?.throwIfAborted();
      const { added, updated } = await db.transaction(() => storeBatch(services, batch));
      counts.added += added.length;
      counts.updated += updated.length;
      for (const name of batch.flatMap(({ ecosystems }) => ecosystems)) seen.add(name);
      for (const name of [...added, ...updated].flatMap(({ ecosystems }) => ecosystems)) changed.add(name);
      await nextTurn();
    }
  } finally {
    // Also after an interruption, since the next import will find these records unchanged.
    await dates.update({ name: [...changed] }, { changed_at: clock.now() });
  }
  const rows = [...seen].map((name) => ({ name, changed_at: clock.now() }));
  await dates.createAll(rows, { ignoreDuplicates: true });
  return { ...counts, ecosystems: [...seen].sort() };
}

async function* batchesOf(spool: string): AsyncGenerator<SpooledRecord[]> {
  let batch: SpooledRecord[] = [];
  let bytes = 0;
  for await (const line of createInterface({ input: createReadStream(spool) })) {
    batch.push(JSON.parse(line) as SpooledRecord);
    bytes += line.length;
    if (batch.length < BATCH_ROWS && bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length) yield batch;
}

async function storeBatch({ db }: Services, batch: SpooledRecord[]) {
  const newest = new Map(batch.toSorted((a, b) => a.modified_ms - b.modified_ms).map((one) => [one.id, one]));
  const stored = await db.select<{ id: string; modified_ms: number; hash: string }>(
    'SELECT id, modified_ms, hash FROM advisories WHERE id IN (:ids)',
    { ids: [...newest.keys()] },
  );
  const known = new Map(stored.map((row) => [row.id, row]));
  const added = [...newest.values()].filter(({ id }) => !known.has(id));
  const updated = [...newest.values()].filter(({ id, hash, modified_ms }) => {
    const before = known.get(id);
    return before && before.hash !== hash && Number(before.modified_ms) <= modified_ms;
  });

  const replaced = updated.map(({ id }) => id);
  await db.of(advisories).delete({ id: replaced });
  await db.of(advisoryPackages).delete({ advisory_id: replaced });
  const written = [...added, ...updated];
  await db.of(advisories).createAll(
    written.map(({ id, modified_ms, hash, record }) => ({
      id,
      modified_ms,
      hash,
      record: Buffer.from(record, 'base64'),
    })),
    { ignoreDuplicates: true },
  );
  await db.of(advisoryPackages).createAll(
    written.flatMap(({ id, keys }) => keys.map((package_key) => ({ package_key, advisory_id: id }))),
    { ignoreDuplicates: true },
  );
  return { added, updated };
}

export interface AdvisoryDatabase {
  ecosystems: string[];
  /** When its content last changed. Null while there is none. */
  version: Date | null;
}

export async function advisoryDatabase({ db }: Services): Promise<AdvisoryDatabase> {
  const rows = await db.of(advisoryEcosystems).findAll({}, { order: [['changed_at', 'DESC']] });
  return { ecosystems: rows.map(({ name }) => name).sort(), version: rows[0]?.changed_at ?? null };
}

async function inBatches<Item>(values: Iterable<string>, read: (some: string[]) => Promise<Item[]>): Promise<Item[]> {
  const distinct = [...new Set(values)];
  const found: Item[][] = [];
  for (let at = 0; at < distinct.length; at += BATCH_ROWS) {
    found.push(await read(distinct.slice(at, at + BATCH_ROWS)));
    await nextTurn();
  }
  return found.flat();
}

/** The deflated records that name any of these packages. */
export async function recordsNaming({ db }: Services, keys: string[]): Promise<Uint8Array[]> {
  const links = await inBatches(keys, (some) => db.of(advisoryPackages).findAll({ package_key: some }));
  const ids = links.map(({ advisory_id }) => advisory_id);
  return (await inBatches(ids, (some) => db.of(advisories).findAll({ id: some }))).map(({ record }) => record);
}

export async function recordsById({ db }: Services, ids: string[]): Promise<Map<string, unknown>> {
  const records = new Map<string, unknown>();
  for (const { id, record } of await inBatches(ids, (some) => db.of(advisories).findAll({ id: some })))
    records.set(id, JSON.parse(String(await promisify(inflateRaw)(record))));
  return records;
}
