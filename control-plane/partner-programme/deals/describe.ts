import type { z } from 'zod';
import { isoOrNull } from '../../platform/http/schemas.ts';
import { priceLists } from '../tables.ts';
import { partnerNames } from '../partners/service.ts';
import type { Services } from '../../platform/services.ts';
import { conflictState, rivalsOf } from './conflicts.ts';
import type { dealDetailsSchema, dealFactsSchema, dealSchema, operatorDealSchema } from './schemas.ts';
import { type Deal, nextStatuses, statusAt } from './status.ts';

function outlineOf(deal: Deal, now: Date): Omit<z.input<typeof dealSchema>, 'conflict_state'> {
  return {
    id: deal.id,
    end_customer: deal.legal_name,
    country: deal.country,
    status: statusAt(deal, now),
    tenant_id: deal.tenant_id,
    protection_expires_at: deal.protection_expires_at.toISOString(),
  };
}

function factsOf(deal: Deal, now: Date): z.input<typeof dealFactsSchema> {
  return {
    ...outlineOf(deal, now),
    end_customer_registration_number: deal.registration_number,
    end_customer_contact_email: deal.contact_email,
    estimated_seats: deal.estimated_seats,
    expected_close_date: deal.expected_close_date,
    sales_activity_evidence: deal.evidence,
    pinned_price_list_version: deal.price_list_version,
    registered_by: deal.registered_by,
    registered_at: deal.created_at.toISOString(),
    enterprise_request: deal.enterprise_requested_at && {
      note: deal.enterprise_note ?? '',
      requested_at: deal.enterprise_requested_at.toISOString(),
      answer: deal.enterprise_answer,
      answered_at: isoOrNull(deal.enterprise_answered_at),
    },
  };
}

export async function listForPartner(services: Services, rows: Deal[]): Promise<z.input<typeof dealSchema>[]> {
  const now = services.clock.now();
  const rivals = await rivalsOf(services, rows);
  return rows.map((deal) => ({ ...outlineOf(deal, now), conflict_state: conflictState(rivals(deal), now) }));
}

export async function detailsForPartner(services: Services, deal: Deal): Promise<z.input<typeof dealDetailsSchema>> {
  const [listed] = await listForPartner(services, [deal]);
  const pinned = await services.db.of(priceLists).find({ version: deal.price_list_version });
  return { ...factsOf(deal, services.clock.now()), ...listed!, pinned_prices: pinned?.prices ?? [] };
}

export async function listForOperator(services: Services, rows: Deal[]): Promise<z.input<typeof operatorDealSchema>[]> {
  const now = services.clock.now();
  const rivals = await rivalsOf(services, rows);
  const names = await partnerNames(services, [...rows, ...rows.flatMap(rivals)]);
  const sideOf = (deal: Deal): z.input<typeof operatorDealSchema>['conflicts'][number] => ({
    ...factsOf(deal, now),
    partner_id: deal.partner_id,
    partner_name: names.get(deal.partner_id)!,
    decided_at: isoOrNull(deal.decided_at),
    decision_note: deal.decision_note,
  });
  return rows.map((deal) => ({
    ...sideOf(deal),
    conflict_state: conflictState(rivals(deal), now),
    conflicts: rivals(deal).map(sideOf),
    next_statuses: nextStatuses(deal, now),
  }));
}
