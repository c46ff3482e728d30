import { chmodSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import ava from 'ava';
import { GITEA, needingPrograms } from '../support/programs.ts';
import { testForgePromises } from './forge-promises.ts';
import { pushClean, pushLeak, REJECTION } from './support.ts';

const { test } = await needingPrograms(ava, GITEA);

await testForgePromises(test, {
  method: 'dispatcher',
  installArgs: ['--method', 'dispatcher'],
  moreTests(forge) {
    test.serial('doctor names a dispatcher that lost its run bit, and install repairs it', async (t) => {
      chmodSync(join(forge.gitea.gitHome, 'forgeward-hooks', 'pre-receive'), 0o644);
      const { code, output } = await forge.gitea.forgeward('doctor');
      t.is(code, 1);
      t.regex(output, /forgeward-hooks\/pre-receive is not executable/);
      t.regex(output, /canary push with a credential was not rejected/);
      await forge.gitea.protect();
      t.regex((await pushLeak(forge.old, 'HEAD:refs/heads/later')).output, REJECTION);
    });

    test.serial('a lost home directory rejects pushes instead of letting them through', async (t) => {
      const { home } = forge.gitea;
      renameSync(home, `${home}.away`);
      t.teardown(() => renameSync(`${home}.away`, home));
      t.regex((await pushClean(forge.old, 'HEAD:refs/heads/later')).output, /pre-receive hook declined/);
    });
  },
});
