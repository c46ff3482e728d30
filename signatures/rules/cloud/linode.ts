import { named } from '../builders.ts';

export default [named('linode-access-token', 'Linode access token', ['linode'], /[0-9a-f]{64}/, '{{hex:64}}')];
