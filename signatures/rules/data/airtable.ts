import { token } from '../builders.ts';

export default [
  token(
    'airtable-access-token',
    'Airtable personal access token',
    /pat[A-Za-z0-9]{14}\.[0-9a-f]{64}/,
    'pat{{alnum:14}}.{{hex:64}}',
  ),
];
