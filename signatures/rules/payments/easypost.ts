import { token } from '../builders.ts';

export default [
  token('easypost-api-key', 'EasyPost API key', /(?:EZAK|EZTK)[A-Za-z0-9]{54}/, [
    'EZAK{{alnum:54}}',
    'EZTK{{alnum:54}}',
  ]),
];
