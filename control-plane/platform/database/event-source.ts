import type { Services } from '../services.ts';

export interface SourceEvent {
  /** Its place among the organisation's events of this source: above 0, and rising in the order of commits. */
  position: number;
  id: number;
  action: string;
  actor: string;
  fields_json: string;
  created_at: Date;
  hash_chain: { chain_id: number; sequence: number; previous_hash: string; hash: string } | null;
}

/**
 * A table of events that endpoints follow. An event that commits behind a position already read would be skipped, so
 * its writers must take turns: call `expectSiemEvents` before inserting, and a row's id will do as its position.
 */
export interface Source {
  /** Stored with each endpoint's position, and sent in the envelope. */
  name: string;
  isTakenBy(endpoint: { include_access_log: boolean }): boolean;
  /** The position of the newest event, or 0. */
  end(services: Services, orgId: number): Promise<number>;
  /** Oldest first. */
  eventsAfter(services: Services, orgId: number, position: number, limit: number): Promise<SourceEvent[]>;
}
