import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'flutterwave-secret-key',
    'Flutterwave secret key',
    /FLWSECK(?:_TEST)?-[0-9a-f]{32}-X/,
    ['FLWSECK-{{hex:32}}-X', 'FLWSECK_TEST-{{hex:32}}-X'],
    { ignores: ['FLWPUBK-{{hex:32}}-X'] },
  ),
];
