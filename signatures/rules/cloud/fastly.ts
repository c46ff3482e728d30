import { named } from '../builders.ts';

export default [named('fastly-api-token', 'Fastly API token', ['fastly'], /[\w-]{32}/, '{{base64url:32}}')];
