import { scannerSettings } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import type { Scanner, ScannerSettings } from './terms.ts';

const DEFAULTS: ScannerSettings = {
  enabled: true,
  fail_on: 'high',
  sla_days: { critical: 7, high: 30, medium: 90, low: 180 },
  license_policy: { allow: [], deny: [], unknown: 'ignore' },
  accept_uncovered: [],
};

export async function settingsOf({ db }: Services, orgId: number, scanner: Scanner): Promise<ScannerSettings> {
  return { ...DEFAULTS, ...(await db.of(scannerSettings).find({ org_id: orgId, scanner }))?.settings };
}
