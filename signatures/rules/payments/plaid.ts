import { distinctToken, named, sequence, UUID } from '../builders.ts';

export default [
  distinctToken(
    'plaid-access-token',
    'Plaid access token',
    sequence('(?:access-sandbox|access-development|access-production)-', UUID),
    'access-production-{{uuid}}',
  ),
  named('plaid-secret', 'Plaid secret', ['plaid'], /[0-9a-f]{30}/, '{{hex:30}}'),
];
