import { distinctToken, token } from '../builders.ts';

export default [
  distinctToken('postman-api-key', 'Postman API key', /PMAK-[0-9a-f]{24}-[0-9a-f]{34}/, 'PMAK-{{hex:24}}-{{hex:34}}'),
  // These are shared on purpose, in read-only links.
  token('postman-collection-key', 'Postman collection access key', /PMAT-[A-Z0-9]{26}/, 'PMAT-{{upperalnum:26}}', {
    action: 'warn',
  }),
];
