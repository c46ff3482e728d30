import { setTimeout as sleep } from 'node:timers/promises';
import { auditChains, orgs } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import { BEFORE_FIRST_EVENT, eventsAfter, type Flaw, flawOf, type Link, missing } from './chain.ts';
import { chainsWithCheckpoints, type CheckpointKind, DamagedCheckpoint, readCheckpoint } from './checkpoints.ts';
import type { Verification } from './schemas.ts';

const MAX_FLAWS = 20;
/** A chain's first checkpoint is written just after its first event is committed. */
const FIRST_CHECKPOINT_WAIT_MS = 2000;

/** Every chain of which the database or the checkpoints have a trace. */
export async function knownChains(services: Services): Promise<number[]> {
  const rows = await services.db.select<{ id: number }>(
    'SELECT id FROM audit_chains UNION SELECT DISTINCT chain_id FROM audit_events',
  );
  const ids = new Set([...rows.map(({ id }) => Number(id)), ...(await chainsWithCheckpoints(services))]);
  return [...ids].sort((a, b) => a - b);
}

export async function verifyAllChains(services: Services): Promise<{ ok: boolean; chains: Verification[] }> {
  const chains: Verification[] = [];
  for (const id of await knownChains(services)) chains.push(await verifyChain(services, id));
  return { ok: chains.every(({ ok }) => ok), chains };
}

/** Takes no lock: events may be added and retention may run meanwhile. */
export async function verifyChain(services: Services, chainId: number): Promise<Verification> {
  const flaws: Flaw[] = [];
  const checkpoint = (kind: CheckpointKind): Promise<Link | undefined> =>
    readCheckpoint(services, chainId, kind).catch((error: unknown) => {
      if (!(error instanceof DamagedCheckpoint)) throw error;
      if (!flaws.some(({ detail }) => detail === error.message))
        flaws.push({ kind: 'checkpoint', sequence: null, detail: error.message });
      return undefined;
    });
  const readHead = (): Promise<Link | undefined> => services.db.of(auditChains).find({ id: chainId });

  // Read before the events, which therefore must reach at least as far.
  const start = (await checkpoint('start')) ?? BEFORE_FIRST_EVENT;
  const end = await checkpoint('end');
  const head = await readHead();
  const { last, count } = await walk(services, chainId, { start, end, head }, flaws);

  const promised = Math.max(end?.sequence ?? 0, head?.sequence ?? 0);
  if (last.sequence < promised) flaws.push(missing('cut', last.sequence + 1, promised));
  if (((await readHead())?.sequence ?? 0) < last.sequence) {
    flaws.push({ kind: 'head', sequence: null, detail: "the chain's head was removed or moved back" });
  }
  if (!end && count > 0 && flaws.length === 0) {
    await sleep(FIRST_CHECKPOINT_WAIT_MS);
    if (!(await checkpoint('end')))
      flaws.push({ kind: 'checkpoint', sequence: null, detail: 'there is no checkpoint, so a cut would not show' });
  }
  const hasRetentionRun = flaws.length > 0 && ((await checkpoint('start'))?.sequence ?? 0) > start.sequence;
  if (hasRetentionRun) return verifyChain(services, chainId);

  return {
    ok: flaws.length === 0,
    chain: chainId,
    org: (await services.db.of(orgs).find({ id: chainId }))?.slug ?? null,
    events: count,
    expired: start.sequence,
    last_sequence: last.sequence,
    last_hash: last.hash,
    problems: flaws,
  };
}

async function walk(
  services: Services,
  chainId: number,
  { start, end, head }: { start: Link; end?: Link; head?: Link },
  flaws: Flaw[],
): Promise<{ last: Link; count: number }> {
  const compareWithMarks = ({ sequence, hash }: Link): void => {
    if (end?.sequence === sequence && end.hash !== hash)
      flaws.push({ kind: 'replaced', sequence, detail: `event ${sequence} is not the one in the checkpoint` });
    if (head?.sequence === sequence && head.hash !== hash)
      flaws.push({ kind: 'head', sequence, detail: `event ${sequence} is not the one in the chain's head` });
  };
  let last = start;
  let count = 0;
  compareWithMarks(start);
  for await (const event of eventsAfter(services, chainId)) {
    count++;
    // Retention signs its checkpoint before it deletes, and may have been stopped in between.
    const isExpired = event.sequence <= start.sequence;
    const flaw = flawOf(services.keyring, event, isExpired ? undefined : last);
    if (flaw && flaws.length < MAX_FLAWS) flaws.push(flaw);
    if (isExpired) continue;
    compareWithMarks(event);
    last = event;
  }
  return { last, count };
}
