import { named, UUID } from '../builders.ts';

export default [
  named('snyk-api-token', 'Snyk API token', ['snyk'], UUID, '{{uuid}}', { ignores: ['SNYK_ORG_ID={{uuid}}'] }),
];
