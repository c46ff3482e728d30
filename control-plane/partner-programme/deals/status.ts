import { Op } from 'sequelize';
import type { Where } from '../../platform/database/rows.ts';
import type { RowOf } from '../../platform/database/table.ts';
import type { deals } from '../tables.ts';

export type Deal = RowOf<typeof deals>;

export const DEAL_STATUSES = ['registered', 'approved', 'rejected', 'won', 'lost', 'expired'] as const;
export type DealStatus = (typeof DEAL_STATUSES)[number];

export const OPEN: DealStatus[] = ['registered', 'approved'];
export const GRANTED: DealStatus[] = ['approved', 'won'];
export const PROTECTED: DealStatus[] = ['registered', 'approved', 'won'];

/** An approval or a rejection can be reversed, since evidence may arrive after it. */
const NEXT: Record<DealStatus, DealStatus[]> = {
  registered: ['approved', 'rejected', 'expired'],
  approved: ['won', 'lost', 'rejected', 'expired'],
  rejected: ['approved'],
  won: ['lost'],
  lost: [],
  expired: [],
};

/** A deal expires by the clock, whether or not the job that records it has run. */
export function statusAt(deal: Deal, now: Date): DealStatus {
  const hasLapsed = OPEN.includes(deal.status) && deal.tenant_id === null && deal.protection_expires_at <= now;
  return hasLapsed ? 'expired' : deal.status;
}

/** The deals that `statusAt` finds expired, though their rows do not say so yet. */
export function lapsedBy(now: Date): Where<typeof deals> {
  return { status: OPEN, tenant_id: null, protection_expires_at: { [Op.lte]: now } };
}

export function isProtected(deal: Deal, now: Date): boolean {
  return PROTECTED.includes(deal.status) && deal.protection_expires_at > now;
}

export function nextStatuses(deal: Deal, now: Date): DealStatus[] {
  const next = NEXT[statusAt(deal, now)];
  if (deal.tenant_id !== null) return next.filter((status) => status === 'won');
  return deal.protection_expires_at > now ? next : next.filter((status) => status !== 'approved');
}
