import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import fc from 'fast-check';
import { shareFingerprintKeys } from '../../../../control-plane/push-protection/policy/fingerprint-keys.ts';
import { preparePolicy } from '../../../../hooks/install/deploy.ts';
import { fingerprintOf, formerFingerprints, keysIn } from '../../../../hooks/policy/fingerprint.ts';
import { hookPaths } from '../../../../hooks/home.ts';
import { Overrides } from '../../../../hooks/policy/overrides.ts';
import { readFingerprintKey } from '../../../../hooks/policy/read.ts';
import { scratchFolder } from '../../../support/scratch.ts';

function hostsOfOneSite(count) {
  const sharedDir = scratchFolder();
  mkdirSync(join(sharedDir, 'keys'));
  return Array.from({ length: count }, () => {
    const home = scratchFolder();
    preparePolicy(home);
    const file = hookPaths(home).fingerprintKey;
    return { home, sharedDir, file, first: readFingerprintKey(file), key: () => readFingerprintKey(file) };
  });
}

const siteKeyOf = ({ sharedDir }) => join(sharedDir, 'keys/fingerprints/site.key');

test('a single host keeps its key file as it is, and gets it back if it is lost', async (t) => {
  const [host] = hostsOfOneSite(1);
  const before = readFileSync(host.file, 'utf8');
  await shareFingerprintKeys(host);
  t.is(readFileSync(host.file, 'utf8'), before);
  t.is(statSync(siteKeyOf(host)).mode & 0o777, 0o600);
  rmSync(host.file);
  await shareFingerprintKeys(host);
  t.is(readFileSync(host.file, 'utf8'), before);
});

test('in whatever order hosts start, all end with one key and none is lost', async (t) => {
  const rounds = fc.array(fc.shuffledSubarray([0, 1, 2]), { maxLength: 3 });
  const property = fc.asyncProperty(rounds, async (starts) => {
    const hosts = hostsOfOneSite(3);
    for (const round of [...starts, [0, 1, 2], [0, 1, 2]]) {
      await Promise.all(round.map((index) => shareFingerprintKeys(hosts[index])));
    }
    t.is(new Set(hosts.map(({ file }) => readFileSync(file, 'utf8'))).size, 1);
    const firstKeys = hosts.map(({ first }) => first.toString('hex'));
    t.deepEqual(keysIn(readFileSync(hosts[0].file, 'utf8')).sort(), firstKeys.sort());
  });
  await fc.assert(property, { seed: 12, numRuns: 10 });
});

test('an override made with the key that a host had before holds on every host, for that value only', async (t) => {
  const [a, b] = hostsOfOneSite(2);
  for (const host of [a, b, a]) await shareFingerprintKeys(host);
  const override = { id: '1', kind: 'match', fingerprint: fingerprintOf(b.first, 'value'), repo_id: null };
  const org = { overrides: [{ ...override, expires_at: '2999-01-01T00:00:00Z' }] };
  for (const host of [a, b]) {
    t.deepEqual(host.key(), a.first);
    const overrides = new Overrides({ id: 1 }, org, { overrides: [] }, Date.now(), formerFingerprints(host.file));
    const find = (value) => overrides.find('rule', fingerprintOf(host.key(), value), 'a.env', value)?.id;
    t.deepEqual([find('value'), find('other')], ['1', undefined]);
  }
});

test("a damaged site key is named, and changes no host's", async (t) => {
  const [a, b] = hostsOfOneSite(2);
  await shareFingerprintKeys(a);
  writeFileSync(siteKeyOf(a), 'abc');
  await t.throwsAsync(shareFingerprintKeys(b), { message: /site\.key is damaged/ });
  t.deepEqual(b.key(), b.first);
});
