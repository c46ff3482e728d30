import { AppIni } from '../../../plugin/app-ini.ts';
import type { Check } from '../../../plugin/install/doctor.ts';
import { readForgeMailer } from '../../../plugin/install/mailer.ts';
import type { Keyring } from '../core/keyring.ts';
import type { ServerSettings } from '../core/settings.ts';
import type { Services } from '../services.ts';
import { mailServerOf, storeForgeMailer } from './server.ts';

const UNTIL_SET = 'no mail is sent until you set FORGEWARD_SMTP_URL';

/** Reads the forge's `[mailer]`, and gives the step that stores it, which is for the server's account to take. */
export function adoptForgeMailer(
  appIni: string,
  settings: ServerSettings,
): (keyring: Keyring) => { changes: string[]; warnings: string[] } {
  const found = settings.FORGEWARD_SMTP_URL ? undefined : readForgeMailer(AppIni.read(appIni));
  const server = typeof found === 'object' ? found : undefined;
  const change = server ? `Took the forge's mail server, ${server.host}` : "Stopped using the forge's mail server";
  return (keyring) => ({
    changes: storeForgeMailer(keyring, server) ? [change] : [],
    warnings: typeof found === 'string' ? [`the forge's [mailer] cannot be used, since ${found}: ${UNTIL_SET}`] : [],
  });
}

export function mailCheck(services: Services): Check[] {
  const server = mailServerOf(services);
  if (server) return [{ status: 'ok', message: `mail goes to ${server.host}, port ${server.port}` }];
  return [
    { status: 'warning', message: `${UNTIL_SET}, or set the forge's [mailer] and run "forgeward install" again` },
  ];
}
