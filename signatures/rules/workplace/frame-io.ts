import { distinctToken } from '../builders.ts';

export default [
  distinctToken('frame-io-token', 'Frame.io developer token', /fio-u-[\w-]{64}/, 'fio-u-{{base64url:64}}'),
];
