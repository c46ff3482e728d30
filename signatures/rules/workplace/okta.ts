import { named } from '../builders.ts';

export default [named('okta-api-token', 'Okta API token', ['okta'], /00[\w-]{40}/, '00{{base64url:40}}')];
