import { token } from '../builders.ts';

export default [
  token(
    'akamai-edgegrid-token',
    'Akamai EdgeGrid token',
    /akab-[a-z0-9]{16}-[a-z0-9]{16}(?!\.\w)/,
    'akab-{{loweralnum:16}}-{{loweralnum:16}}',
    { ignores: ['akab-{{loweralnum:16}}-{{loweralnum:16}}.luna.akamaiapis.net'] },
  ),
];
