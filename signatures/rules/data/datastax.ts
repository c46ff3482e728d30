import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'datastax-astra-token',
    'DataStax Astra application token',
    /AstraCS:[A-Za-z0-9]{20,64}(?::[A-Za-z0-9]{20,128})?/,
    'AstraCS:{{alnum:24}}:{{hex:64}}',
  ),
];
