import { token } from '../builders.ts';

export default [
  token(
    'tableau-access-token',
    'Tableau personal access token',
    /[A-Za-z0-9+/]{22}==:[A-Za-z0-9]{32}/,
    '{{base64:22}}==:{{alnum:32}}',
  ),
];
