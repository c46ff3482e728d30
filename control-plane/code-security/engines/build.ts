// Run by `npm run build`, for an image that is built with a compiler and runs without one.
import { renameSync, rmSync } from 'node:fs';
import { BUILT_CONFINER, compileConfiner } from './confiner.ts';

try {
  await compileConfiner(`${BUILT_CONFINER}.new`);
  renameSync(`${BUILT_CONFINER}.new`, BUILT_CONFINER);
} catch (error) {
  if (process.env.WERROR) throw error;
  rmSync(BUILT_CONFINER, { force: true });
  console.error(`Building without Landlock, so scan engines need bubblewrap: ${(error as Error).message}`);
}
