import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { unpackArchive } from '../../control-plane/operations/backup/archive.ts';
import { forgeward, mustRun } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';

test.serial('an upgrade goes on past a repository that was deleted, and names it', async (t) => {
  const folder = scratchFolder();
  const [home, gone, kept] = ['home', 'a.git', 'b.git'].map((name) => join(folder, name));
  for (const path of [gone, kept]) {
    await mustRun('git', ['init', '--quiet', '--bare', path]);
    t.like(await forgeward(['install', '--home', home, '--repo', path]), { code: 0 });
  }
  const hook = join(kept, 'hooks', 'pre-receive');
  for (const path of [gone, hook]) rmSync(path, { recursive: true });

  const { code, stderr } = await forgeward(['install', '--home', home]);
  t.is(code, 2);
  t.regex(stderr, /1 of 2 failed:\n {2}\S+a\.git does not exist/);
  t.true(existsSync(hook));
});

test.serial("a backup leaves a mount's lost+found alone, and removes what a killed one left", async (t) => {
  const [home, file, passphrase] = [scratchFolder(), join(scratchFolder(), 'site.age'), randomUUID()];
  await forgeward(['migrate', '--home', home]);
  for (const folder of ['shared/lost+found', '.backup-killed', '.backup-running']) {
    mkdirSync(join(home, folder));
    writeFileSync(join(home, folder, 'file'), '');
  }
  utimesSync(join(home, '.backup-killed'), 0, 0);

  t.like(await forgeward(['backup', file, '--home', home, '--passphrase-file', '-'], { input: passphrase }), {
    code: 0,
  });
  t.deepEqual(
    readdirSync(home).filter((name) => name.startsWith('.')),
    ['.backup-running'],
  );
  const unpacked = scratchFolder();
  await unpackArchive(file, passphrase, unpacked);
  t.deepEqual(readdirSync(join(unpacked, 'shared')), ['keys']);
});
