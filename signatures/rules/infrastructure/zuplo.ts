import { distinctToken } from '../builders.ts';

export default [
  distinctToken('zuplo-api-key', 'Zuplo API key', /zpka_[a-z0-9]{32}_[0-9a-f]{8}/, 'zpka_{{hex:32}}_{{hex:8}}'),
];
