import type { ForgeApi } from '../../../plugin/api.ts';
import {
  createSystemHook,
  deleteSystemHook,
  faultOfHook,
  type SystemHook,
  systemHooks,
} from '../../../plugin/events/system-hook.ts';
import type { Keyring } from '../../platform/core/keyring.ts';
import { EVENTS_PATH, hookSecretOf } from './address.ts';

export function hookUrlOf(keyring: Keyring, intakeUrl: string): string {
  return intakeUrl + EVENTS_PATH + hookSecretOf(keyring).keyId;
}

/** Those with our address or our key: one of the two may have changed since a hook was made. */
export async function ourHooks(forge: ForgeApi, keyring: Keyring, intakeUrl: string): Promise<SystemHook[]> {
  const path = hookUrlOf(keyring, '');
  const isOurs = (url: string): boolean => url.endsWith(path) || url.startsWith(intakeUrl + EVENTS_PATH);
  return (await systemHooks(forge)).filter(({ config }) => isOurs(config.url));
}

/** Leaves exactly one working hook of ours, and says whether that was a change. The new comes before the old goes. */
export async function registerHook(forge: ForgeApi, keyring: Keyring, intakeUrl: string): Promise<boolean> {
  const url = hookUrlOf(keyring, intakeUrl);
  const present = await ourHooks(forge, keyring, intakeUrl);
  const kept = present.find((hook) => hook.config.url === url && !faultOfHook(hook));
  if (!kept) await createSystemHook(forge, url, hookSecretOf(keyring).secret);
  for (const hook of present) if (hook !== kept) await deleteSystemHook(forge, hook);
  return !kept || present.length > 1;
}

export async function removeHook(forge: ForgeApi, keyring: Keyring, intakeUrl: string): Promise<boolean> {
  const present = await ourHooks(forge, keyring, intakeUrl);
  for (const hook of present) await deleteSystemHook(forge, hook);
  return present.length > 0;
}
