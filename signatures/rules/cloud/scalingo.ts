import { token } from '../builders.ts';

export default [token('scalingo-api-token', 'Scalingo API token', /tk-us-[\w-]{48,64}/, 'tk-us-{{base64url:48}}')];
