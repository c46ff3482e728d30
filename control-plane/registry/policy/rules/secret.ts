import { secrets } from '../scanners/secrets.ts';
import { scanRule } from './rule.ts';

export const secret = scanRule({
  name: 'registry_scan:secret',
  description: 'Refuses packages that hold a credential',
  scanner: secrets,
  covers: (type) => type !== 'container',
  explain: (places) => `the package holds a credential (${places}). Revoke it, and publish without it.`,
});
