import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TRUST_ROOT_PATH } from '../../../control-plane/exports/format.ts';
import { eventually } from '../../support/intake.ts';
import { mustRun } from '../../support/run.ts';
import { scratchFolder } from '../../support/scratch.ts';

export function finished(org, id) {
  return eventually(async () => {
    // Each look costs the forge three requests.
    await sleep(100);
    const { body } = await org.owner.api('GET', `${org.path}/exports/${id}`);
    return !['queued', 'running'].includes(body.status) && body;
  }, 150_000);
}

export async function runExport(org, input) {
  const { status, body } = await org.owner.api('POST', `${org.path}/exports`, input);
  if (status !== 202) throw new Error(`starting an export answered ${status}: ${body.detail}`);
  return finished(org, body.id);
}

export function fetchArchive(org, { download_url }, headers = {}, method = 'GET') {
  return fetch(download_url, { method, headers: { authorization: `Bearer ${org.owner.api.token}`, ...headers } });
}

/** Saves a ready export and the trust root in a new folder, and unpacks it into another. */
export async function save(site, org, ready) {
  if (ready.status !== 'ready') throw new Error(`the export is ${ready.status}: ${ready.error}`);
  const [folder, unpacked] = [scratchFolder(), scratchFolder()];
  const [file, trustRoot] = [join(folder, ready.file_name), join(folder, 'slsa-trust-root.json')];
  writeFileSync(file, Buffer.from(await (await fetchArchive(org, ready)).arrayBuffer()));
  writeFileSync(trustRoot, await (await fetch(site.url + TRUST_ROOT_PATH)).text());
  await mustRun('tar', ['-xzf', file, '-C', unpacked]);
  const read = (path) => readFileSync(join(unpacked, path));
  const rows = (path) => (String(read(path)).match(/.+/g) ?? []).map((line) => JSON.parse(line));
  return { folder, file, trustRoot, unpacked, read, rows };
}
