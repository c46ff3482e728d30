import { token } from '../builders.ts';

export default [
  token(
    'dynatrace-api-token',
    'Dynatrace API token',
    /dt0[a-z]\d\d\.[A-Z0-9]{8,24}\.[A-Z0-9]{64}/,
    'dt0c01.{{upperalnum:24}}.{{upperalnum:64}}',
    { ignores: ['dt0c01.{{upperalnum:24}}'] },
  ),
];
