// Whoever chooses a provider or writes a rule can sign in by it. So it grants no more than their token could do.
import { federationRules, type Warrant } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import { liveMaker } from '../tokens/maker.ts';
import type { FederatedIdentity, Principal } from '../../platform/http/principal.ts';
import { grants, type Scope } from '../../platform/http/scopes.ts';
import { accessByRules, type Claims } from './matching.ts';

export function warrantOf({ scopes, tokenId, kind }: Principal): Warrant {
  const canOutlast = grants(scopes, 'tokens:manage') && kind !== 'client';
  return { scopes, ...(!canOutlast && { tokenId }) };
}

export function warningsAbout({ scopes, tokenId }: Warrant): string[] {
  return [
    !scopes.includes('*') && `It grants only this token's scopes: ${scopes.join(', ')}.`,
    tokenId !== undefined &&
      'It grants nothing once this token has ended. Use the console, or a token with tokens:manage.',
  ].filter((warning) => warning !== false);
}

export interface Federation {
  /** Whether the provider's maker has ended, and the provider's word with it. */
  isLapsed: boolean;
  /** Call it in the transaction that issues the token, with the organisation locked. */
  admit(
    claims: Claims,
  ): Promise<{ access: Omit<FederatedIdentity, 'issuer' | 'subject'>; permits: (scope: Scope) => boolean }>;
}

/** This may ask the forge, so call it outside any transaction. */
export async function federationOf(
  services: Services,
  orgId: number,
  { issuer, warrant }: { issuer: string; warrant: Warrant | null },
): Promise<Federation> {
  const readRules = () => services.db.of(federationRules).findAll({ org_id: orgId, issuer });
  const makersOf = (warrants: (Warrant | null)[]): number[] => [
    ...new Set(warrants.flatMap((one) => one?.tokenId ?? [])),
  ];
  const live = new Set<number | undefined>([undefined]);
  for (const id of makersOf([warrant, ...(await readRules()).map((rule) => rule.warrant)])) {
    if (await liveMaker(services, id, orgId)) live.add(id);
  }
  return {
    isLapsed: !live.has(warrant?.tokenId),
    async admit(claims) {
      const rules = (await readRules()).filter((rule) => live.has(rule.warrant?.tokenId));
      const access = accessByRules(rules, claims);
      const warrants = [warrant, ...rules.filter(({ id }) => access.ruleIds!.includes(id)).map((rule) => rule.warrant)];
      const grantorIds = makersOf(warrants);
      return {
        access: { ...access, ...(grantorIds.length > 0 && { grantorIds }) },
        permits: (scope) => warrants.every((one) => !one || grants(one.scopes, scope)),
      };
    },
  };
}
