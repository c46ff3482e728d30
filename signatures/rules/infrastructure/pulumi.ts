import { token } from '../builders.ts';

export default [token('pulumi-access-token', 'Pulumi access token', /pul-[0-9a-f]{40}/, 'pul-{{hex:40}}')];
