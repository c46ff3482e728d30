import { localUrlOf } from '../../../plugin/install/forge-address.ts';
import type { Keyring } from '../../platform/core/keyring.ts';
import type { ServerSettings } from '../../platform/core/settings.ts';

/** The id of the signing key follows it, so the hook's address shows whether its secret is still ours. */
export const EVENTS_PATH = '/forgeward/events/';
/** Its answer to anything but an event. */
export const INTAKE_GREETING = "This is Forgeward's intake for forge events.";

/** Where the forge reaches the intake. Undefined when there is none. */
export function intakeUrlOf(settings: ServerSettings): string | undefined {
  const { FORGEWARD_INTAKE_URL: url, FORGEWARD_INTAKE_LISTEN: listen } = settings;
  return url ?? (listen && localUrlOf(listen));
}

/** Derived, so that every replica has it and nothing more is stored. Throws for a key that we do not have. */
export function hookSecretOf(keyring: Keyring, keyId?: string): { keyId: string; secret: string } {
  const [id, secret] = keyring.mac('system hook', 'secret', keyId).split('.');
  return { keyId: id!, secret: secret! };
}
