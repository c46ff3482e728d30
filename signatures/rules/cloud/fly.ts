import { token } from '../builders.ts';

export default [
  token('fly-access-token', 'Fly.io access token', /(?:fm1[ar]?_|fm2_)[\w+/-]{100,4000}={0,2}/, [
    'FlyV1 fm2_{{base64:560}}',
    'FlyV1 fm1_{{base64:560}}',
  ]),
];
