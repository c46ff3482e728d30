import type { AppIni } from '../../../plugin/app-ini.ts';
import type { Check } from '../../../plugin/install/doctor.ts';
import type { ForgeAddress } from '../../../plugin/install/forge-address.ts';
import type { Services } from '../services.ts';

/** The forge's files, when the hook was installed into it from this home. */
export interface LocalForge {
  ini: AppIni;
  /** How the forge's user could get at our secrets. */
  exposures: string[];
  address: ForgeAddress;
}

/** What it throws is reported as a problem. It changes nothing, and the database may not have been migrated yet. */
export type DoctorCheck = (services: Services, forge: LocalForge | undefined) => Check[] | Promise<Check[]>;
