import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '../../../hooks/files.ts';
import { ForgeApi, forgeWatchdog } from '../../../plugin/api.ts';
import type { Keyring } from './keyring.ts';
import type { ServerSettings } from './settings.ts';

const PURPOSE = 'forge token';

function tokenFile(keyring: Keyring): string {
  return join(keyring.folder, 'forge-token');
}

export function storedForgeToken(keyring: Keyring): string | undefined {
  const path = tokenFile(keyring);
  return existsSync(path) ? keyring.decrypt(PURPOSE, readFileSync(path, 'utf8')) : undefined;
}

/** Keeps the token of our site-admin service account. */
export function storeForgeToken(keyring: Keyring, token: string): void {
  replaceFile(tokenFile(keyring), keyring.encryptForFile(PURPOSE, token), 0o600);
}

/** Without an address or a token, every call fails as an unavailable forge does. */
export function connectForge(settings: ServerSettings, keyring: Keyring): ForgeApi {
  const url = settings.FORGEWARD_FORGE_URL ?? '';
  const token = settings.FORGEWARD_FORGE_TOKEN ?? storedForgeToken(keyring) ?? '';
  return new ForgeApi(url, token, undefined, forgeWatchdog(url));
}
