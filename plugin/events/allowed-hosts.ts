import { AppIni } from '../app-ini.ts';
import { isLoopback } from '../install/forge-address.ts';

const SECTION = 'webhook';
const KEY = 'ALLOWED_HOST_LIST';

/** The hosts that any hook of the forge may reach, its users' too. */
function allowedHosts(ini: AppIni): string[] {
  const list = ini.get(SECTION, KEY) ?? ini.get('security', KEY) ?? 'external';
  return list.split(',').flatMap((entry) => entry.trim() || []);
}

export function isHostAllowed(ini: AppIni, host: string): boolean {
  const covering = [host, '*', ...(isLoopback(host) ? ['loopback'] : [])];
  return allowedHosts(ini).some((entry) => covering.includes(entry.toLowerCase()));
}

export function allowHost(ini: AppIni, host: string): void {
  if (!isHostAllowed(ini, host)) ini.claim(SECTION, KEY, [...allowedHosts(ini), host].join(','));
}

/** Undoes `allowHost`, and keeps whatever the operator has added to the list since. */
export function disallowHost(ini: AppIni, host: string): void {
  const original = new AppIni(ini.toBuffer());
  original.release(SECTION, KEY);
  if (original.toBuffer().equals(ini.toBuffer())) return;
  const rest = allowedHosts(ini)
    .filter((entry) => entry !== host)
    .join(',');
  if (rest === allowedHosts(original).join(',')) ini.release(SECTION, KEY);
  else ini.update(SECTION, KEY, rest);
}
