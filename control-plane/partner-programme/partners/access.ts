import { z } from 'zod';
import type { ProblemCode } from '../../platform/http/problems.ts';
import { idParameter } from '../../platform/http/schemas.ts';
import { requirePartner } from './service.ts';

const forPartners = { access: 'user' as const, guard: requirePartner, problems: ['not_a_partner'] as ProblemCode[] };

/** To spread into a route. */
export const PARTNER_READS = { ...forPartners, scope: 'partner:read' as const };
export const PARTNER_WRITES = { ...forPartners, scope: 'partner:write' as const };
export const OPERATOR = { access: 'operator', scope: '*' } as const;

export const byId = z.object({ id: idParameter });
export const byDealId = z.object({ dealId: idParameter });
