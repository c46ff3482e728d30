import { token } from '../builders.ts';

export default [
  token('figma-access-token', 'Figma personal access token', /(?:figd_|figp_)[\w-]{40,64}/, [
    'figd_{{base64url:40}}',
    'figp_{{base64url:54}}',
  ]),
];
