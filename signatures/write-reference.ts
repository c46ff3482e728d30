// Run by `npm run docs:rules`.
import { writeFileSync } from 'node:fs';
import { REFERENCE_FILE, ruleReference } from './reference.ts';

writeFileSync(REFERENCE_FILE, ruleReference());
