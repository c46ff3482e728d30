import { token } from '../builders.ts';

export default [
  token(
    'salesforce-access-token',
    'Salesforce access token',
    /00D[A-Za-z0-9]{12,15}![\w.]{80,200}/,
    '00D{{alnum:12}}!{{[A-Za-z0-9._]:96}}',
    { ignores: ['00D{{alnum:12}}'] },
  ),
  token('salesforce-refresh-token', 'Salesforce refresh token', /5Aep861[\w.=]{70,200}/, '5Aep861{{alnum:80}}'),
];
