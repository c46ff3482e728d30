import { existsSync } from 'node:fs';
import { damagedFilesWarning } from '../../hooks/spool.ts';
import { intakeSpoolOf } from '../intake/spool.ts';
import type { DoctorCheck } from '../core/doctor-check.ts';
import { accessSpoolOf } from './spool.ts';

export const accessSpoolCheck: DoctorCheck = ({ home }) =>
  [accessSpoolOf(home), intakeSpoolOf(home)].flatMap((spool) => {
    const message = existsSync(spool) && damagedFilesWarning(spool);
    return message ? [{ status: 'warning', message: `${message}; then restart "forgeward serve"` }] : [];
  });
