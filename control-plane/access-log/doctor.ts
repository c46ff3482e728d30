import { existsSync } from 'node:fs';
import { damagedFilesWarning } from '../../hooks/spool.ts';
import type { DoctorCheck } from '../setup/checks.ts';
import { accessSpoolOf } from './spool.ts';

export const accessSpoolCheck: DoctorCheck = ({ home }) => {
  const spool = accessSpoolOf(home);
  const message = existsSync(spool) && damagedFilesWarning(spool);
  return message ? [{ status: 'warning', message: `${message}; then restart "forgeward serve"` }] : [];
};
