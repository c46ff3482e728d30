import { accessSource } from '../access-log/siem-source.ts';
import { auditSource } from '../audit/siem-source.ts';
import type { Endpoint, Source } from './source.ts';

/** In the order in which they get their turns. */
export const SOURCES: Source[] = [auditSource, accessSource];

export function sourcesOf(endpoint: Pick<Endpoint, 'include_access_log'>): Source[] {
  return SOURCES.filter((source) => source.isTakenBy(endpoint));
}
