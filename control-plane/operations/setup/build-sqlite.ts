// Run by `npm run build`. Were it left to `npm install`, it would also be compiled in the clone of an install from git.
import { ensureSqliteAddon } from './sqlite-addon.ts';

ensureSqliteAddon();
