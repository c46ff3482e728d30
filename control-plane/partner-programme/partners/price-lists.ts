import { Op } from 'sequelize';
import type { z } from 'zod';
import type { RowOf } from '../../platform/database/table.ts';
import { invalidField, Problem } from '../../platform/http/problems.ts';
import type { Audit } from '../../platform/http/route.ts';
import { priceLists } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import type { newPriceListSchema, priceListSchema } from './schemas.ts';
import { withPartnerLock } from './lock.ts';

type PriceList = RowOf<typeof priceLists>;

/** What a deal pins before the operator has published any list. */
const NO_PRICE_LIST = 'unpublished';

export async function currentPriceListVersion({ db, clock }: Services): Promise<string> {
  const current = await db.of(priceLists).find(
    { effective_at: { [Op.lte]: clock.now() } },
    {
      order: [
        ['effective_at', 'DESC'],
        ['id', 'DESC'],
      ],
    },
  );
  return current?.version ?? NO_PRICE_LIST;
}

export function describePriceList(list: PriceList): z.input<typeof priceListSchema> {
  return { ...list, effective_at: list.effective_at.toISOString(), created_at: list.created_at.toISOString() };
}

export function publishPriceList(
  services: Services,
  { version, prices, effective_at = services.clock.now() }: z.output<typeof newPriceListSchema>,
  audit: Audit,
): Promise<PriceList> {
  const lists = services.db.of(priceLists);
  return withPartnerLock(services, async () => {
    if (version === NO_PRICE_LIST) throw invalidField('version', 'is reserved for deals that pinned no price list');
    if (await lists.count({ version })) {
      throw new Problem('conflict', 'This version exists, and a published price list never changes.');
    }
    const list = await lists.create({ version, prices, effective_at, created_at: services.clock.now() });
    await audit('price_list.published', { version, effective_at, prices });
    return list;
  });
}
