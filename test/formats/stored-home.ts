// A home directory as a release stored it, in test/formats/vN:
//
//     home/        its files, the database gzipped
//     facts.json   the time at which it was saved, what its forge held, and what the API answered
//     sealed.bin   its key files, and the tokens and secrets that were used with it
//
// The keys guard nothing, and are sealed with a public phrase only so that no scanner takes them for real ones.
import { createCipheriv, createDecipheriv, createHash } from 'node:crypto';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { PROJECT_ROOT } from '../support/run.ts';

export const DATABASE = 'database/forgeward.sqlite';
export const ROOT_URL = 'http://forge.example';

const KEY_FILES = [
  'shared/keys/keyring.json',
  'shared/keys/runner-oidc.json',
  'shared/keys/builder/2.json',
  'policy/fingerprint.key',
];
const PHRASE = 'These keys were made for a test and guard nothing.';
const CIPHER = ['aes-256-ctr', createHash('sha256').update(PHRASE).digest(), Buffer.alloc(16)];

export const folderOf = (version) => join(PROJECT_ROOT, 'test/formats', `v${version}`);

/** The database holds the OAuth client's id in clear. A mask of its length leaves the file's layout as it is. */
function masking({ client: { client_id } }) {
  const mask = '<client id>'.padEnd(client_id.length, '.');
  const swap = (from, to) => (bytes) => Buffer.from(bytes.toString('latin1').replaceAll(from, to), 'latin1');
  return { hide: swap(client_id, mask), show: swap(mask, client_id) };
}

export function saveHome(version, home, { facts, secrets }) {
  const folder = folderOf(version);
  const files = Object.fromEntries(KEY_FILES.map((path) => [path, readFileSync(join(home, path), 'utf8')]));
  const { hide } = masking(secrets);
  cpSync(home, join(folder, 'home'), { recursive: true });
  for (const path of [DATABASE, ...KEY_FILES]) rmSync(join(folder, 'home', path));
  writeFileSync(
    join(folder, 'home', `${DATABASE}.gz`),
    gzipSync(hide(readFileSync(join(home, DATABASE))), { level: 9 }),
  );
  writeFileSync(join(folder, 'facts.json'), hide(Buffer.from(`${JSON.stringify(facts, null, 1)}\n`)));
  writeFileSync(join(folder, 'sealed.bin'), createCipheriv(...CIPHER).update(JSON.stringify({ files, secrets })));
}

/** Puts that version's files into `home`, and gives its `{ facts, secrets }`. */
export function restoreHome(version, home) {
  const folder = folderOf(version);
  const { files, secrets } = JSON.parse(createDecipheriv(...CIPHER).update(readFileSync(join(folder, 'sealed.bin'))));
  cpSync(join(folder, 'home'), home, { recursive: true });
  const { show } = masking(secrets);
  const packed = join(home, `${DATABASE}.gz`);
  for (const [path, content] of Object.entries({ ...files, [DATABASE]: show(gunzipSync(readFileSync(packed))) })) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content);
  }
  rmSync(packed);
  return { facts: JSON.parse(show(readFileSync(join(folder, 'facts.json')))), secrets };
}

/** Gives an empty Gitea the users, organisations and repositories that a stored home knows, under the same ids. */
export async function restoreForge({ api }, { accounts, repositories }) {
  const create = async ({ id, name }, path, body) => {
    const made = await api.call('POST', path, body);
    if (made.id !== id) throw new Error(`${name} has the id ${made.id} in the forge, and ${id} in the stored home`);
  };
  const present = [await api.call('GET', '/user'), ...(await api.call('GET', '/admin/orgs'))];
  for (const account of accounts.filter(({ id }) => !present.some((other) => other.id === id))) {
    const { name: username, owner, full_name } = account;
    const user = { email: `${username}@example.com`, password: crypto.randomUUID(), must_change_password: false };
    if (owner) await create(account, `/admin/users/${owner}/orgs`, { username, full_name, visibility: 'private' });
    else await create(account, '/admin/users', { username, ...user });
  }
  for (const repository of repositories) {
    await create(repository, `/admin/users/${repository.owner}/repos`, { name: repository.name, private: true });
  }
}
