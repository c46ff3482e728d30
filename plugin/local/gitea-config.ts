import { generateKeyPairSync } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { AppIni } from '../app-ini.ts';
import { LOOPBACK } from '../host/ports.ts';

/** Keys by section; the top of the file is the section `''`. */
export type IniSettings = Record<string, Record<string, string | number | boolean>>;

export interface LocalConfig {
  workPath: string;
  userName: string;
  port: number;
  sshPort?: number;
  settings?: IniSettings;
}

const SIGNING_KEY = 'jwt/private.pem';
const SSH_HOST_KEY = 'ssh/host.pem';

export const appIniPath = (workPath: string): string => join(workPath, 'custom', 'conf', 'app.ini');

/** A Gitea that listens on loopback only and calls nobody. */
function settingsOf({ workPath, userName, port, sshPort, settings = {} }: LocalConfig): IniSettings {
  const all: IniSettings = {
    '': { RUN_USER: userName, RUN_MODE: 'prod', WORK_PATH: workPath },
    server: {
      HTTP_ADDR: LOOPBACK,
      HTTP_PORT: port,
      DOMAIN: LOOPBACK,
      ROOT_URL: `http://${LOOPBACK}:${port}/`,
      LOCAL_ROOT_URL: `http://${LOOPBACK}:${port}/`,
      OFFLINE_MODE: true,
      DISABLE_SSH: !sshPort,
      START_SSH_SERVER: Boolean(sshPort),
      SSH_LISTEN_HOST: LOOPBACK,
      SSH_PORT: sshPort ?? 22,
      BUILTIN_SSH_SERVER_USER: 'git',
      SSH_SERVER_HOST_KEYS: SSH_HOST_KEY,
    },
    database: { DB_TYPE: 'sqlite3', SQLITE_JOURNAL_MODE: 'WAL', SQLITE_TIMEOUT: 20_000 },
    security: { INSTALL_LOCK: true },
    service: { DISABLE_REGISTRATION: true },
    repository: { DEFAULT_BRANCH: 'main', ENABLE_PUSH_CREATE_USER: true, ENABLE_PUSH_CREATE_ORG: true },
    picture: { DISABLE_GRAVATAR: true, ENABLE_FEDERATED_AVATAR: false },
    oauth2: { JWT_SIGNING_PRIVATE_KEY_FILE: SIGNING_KEY },
    log: { LEVEL: 'Warn' },
    'cron.update_checker': { ENABLED: false },
  };
  for (const [section, keys] of Object.entries(settings)) all[section] = { ...all[section], ...keys };
  return all;
}

function writePrivate(path: string, content: string | Buffer): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o600 });
}

/** Gitea adds its secrets to app.ini, so an existing file is updated and never written anew. */
export function writeLocalConfig(config: LocalConfig): void {
  const path = appIniPath(config.workPath);
  const sections = Object.entries(settingsOf(config));
  const outline = sections.flatMap(([section, keys]) => [
    ...(section ? [`[${section}]`] : []),
    ...Object.keys(keys).map((key) => `${key} =`),
    '',
  ]);
  const ini = existsSync(path) ? AppIni.read(path) : new AppIni(Buffer.from(outline.join('\n')));
  for (const [section, keys] of sections) {
    for (const [key, value] of Object.entries(keys)) {
      ini.update(section, key, String(value));
      // A file from an earlier run may lack the key.
      if (value !== '') ini.claim(section, key, String(value));
    }
  }
  writePrivate(path, ini.toBuffer());

  // Left to itself, Gitea spends seconds of its first start on 4096-bit keys.
  for (const name of config.sshPort ? [SIGNING_KEY, SSH_HOST_KEY] : [SIGNING_KEY]) {
    const keyPath = join(config.workPath, 'data', name);
    if (existsSync(keyPath)) continue;
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    writePrivate(keyPath, privateKey.export({ type: 'pkcs8', format: 'pem' }));
  }
}
