import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ENGINE_HOST } from '../support/engines.ts';
import { mustRun, PROJECT_ROOT } from '../support/run.ts';

export const sourcePath = (name) => join(PROJECT_ROOT, 'test/schemathesis', name);

/** Installs the pinned Schemathesis from PyPI on first use, and gives its program. */
export async function getSchemathesis() {
  const pins = sourcePath('requirements.txt');
  const digest = createHash('sha256').update(readFileSync(pins)).digest('hex');
  const folder = join(ENGINE_HOST.home, `schemathesis-${digest.slice(0, 12)}`);
  const completeMark = join(folder, '.complete');
  if (!existsSync(completeMark)) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    await mustRun('python3', ['-m', 'venv', folder]);
    await mustRun(join(folder, 'bin/pip'), ['install', '--quiet', '--disable-pip-version-check', '-r', pins]);
    writeFileSync(completeMark, '');
  }
  return join(folder, 'bin/schemathesis');
}
