import { token } from '../builders.ts';

export default [
  token('xai-api-key', 'xAI API key', /xai-(?:token-)?[A-Za-z0-9]{80,128}/, [
    'xai-{{alnum:80}}',
    'xai-token-{{alnum:80}}',
  ]),
];
