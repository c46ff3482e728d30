import { token } from '../builders.ts';

export default [
  token('databricks-access-token', 'Databricks personal access token', /dapi[0-9a-f]{32}(?:-\d)?/, [
    'dapi{{hex:32}}',
    'dapi{{hex:32}}-2',
  ]),
];
