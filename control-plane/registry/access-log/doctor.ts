import { existsSync } from 'node:fs';
import { damagedFilesWarning } from '../../../hooks/spool/append.ts';
import { intakeSpoolOf } from '../../events/index.ts';
import type { DoctorCheck } from '../../platform/core/doctor-check.ts';
import { accessSpoolOf } from './spool.ts';

export const accessSpoolCheck: DoctorCheck = ({ home }) =>
  [accessSpoolOf(home), intakeSpoolOf(home)].flatMap((spool) => {
    const message = existsSync(spool) && damagedFilesWarning(spool);
    return message ? [{ status: 'warning', message: `${message}; then restart "forgeward serve"` }] : [];
  });
