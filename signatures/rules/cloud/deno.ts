import { token } from '../builders.ts';

export default [
  token('deno-deploy-token', 'Deno Deploy token', /(?:ddp_|ddo_|ddw_)[A-Za-z0-9]{36,64}/, [
    'ddp_{{alnum:36}}',
    'ddo_{{alnum:36}}',
  ]),
];
