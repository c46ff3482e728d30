import { z } from 'zod';
import { coalesce } from '../../platform/core/coalesce.ts';
import { defineRoute } from '../../platform/http/route.ts';
import { perServices } from '../../platform/services.ts';
import { OPERATOR_CHAIN } from './record.ts';
import { auditPageSchema, auditQuery, verificationSchema } from './schemas.ts';
import { listAuditEvents } from './service.ts';
import { verifyAllChains, verifyChain } from './verify.ts';

const VERDICT = 'Answers 200 either way: "ok" is the verdict, and "problems" names what failed.';

/** Verifying reads a whole chain, so however many ask, one organisation has one reading under way. */
const verifier = perServices((services) => coalesce((chainId: number) => verifyChain(services, chainId)));

export const listOrgAudit = defineRoute({
  method: 'get',
  path: '/orgs/{slug}/audit',
  summary: "List an organisation's audit events, newest first",
  access: 'owner',
  scope: 'audit:read',
  query: auditQuery,
  responses: { 200: auditPageSchema },
  async handle({ org, query }, services) {
    for (const feature of services.features) await feature.beforeAuditRead?.(services);
    return { status: 200, body: await listAuditEvents(services, org.id, query) };
  },
});

export const verifyOrgAudit = defineRoute({
  method: 'get',
  path: '/orgs/{slug}/audit/verify',
  summary: "Verify an organisation's audit chain",
  description: VERDICT,
  access: 'owner',
  scope: 'audit:read',
  responses: { 200: verificationSchema },
  async handle({ org }, services) {
    return { status: 200, body: await verifier(services)(org.id) };
  },
});

export const listOperatorAudit = defineRoute({
  method: 'get',
  path: '/operator/audit',
  summary: 'List the audit events that belong to no organisation, newest first',
  access: 'operator',
  scope: '*',
  query: auditQuery,
  responses: { 200: auditPageSchema },
  async handle({ query }, services) {
    for (const feature of services.features) await feature.beforeAuditRead?.(services);
    return { status: 200, body: await listAuditEvents(services, OPERATOR_CHAIN, query) };
  },
});

export const verifyAllAudit = defineRoute({
  method: 'get',
  path: '/operator/audit/verify',
  summary: 'Verify every audit chain',
  description: VERDICT,
  access: 'operator',
  scope: '*',
  responses: { 200: z.object({ ok: z.boolean(), chains: z.array(verificationSchema) }) },
  async handle(_call, services) {
    return { status: 200, body: await verifyAllChains(services) };
  },
});
