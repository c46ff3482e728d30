import ava from 'ava';
import { GITEA, NEW_GIT, needingPrograms } from '../support/programs.ts';
import { testForgePromises } from './forge-promises.ts';
import { pushLeak, REJECTION } from './support.ts';

const { test, paths } = await needingPrograms(ava, GITEA, NEW_GIT);

await testForgePromises(test, {
  method: 'config-hook',
  settings: { git: { PATH: paths[1] } },
  moreTests(forge) {
    test.serial('changing the method takes the old one out', async (t) => {
      t.regex(await forge.gitea.protect('--method', 'dispatcher'), /Unset hook\.forgeward\.command/);
      t.regex((await pushLeak(forge.old, 'HEAD:refs/heads/later')).output, REJECTION);
      t.regex(await forge.gitea.protect('--method', 'config-hook'), /Removed .*forgeward-hooks/);
    });
  },
});
