import { rule } from '../builders.ts';

export default [
  rule(
    'maven-server-password',
    'Server password in Maven settings',
    /<password>(?!\{)(?<value>[^\s<]{8,256})<\/password>/,
    {
      specificity: 'carrier',
      near: /<server>/,
      check: 'real-password',
      matches: ['<server><id>releases</id><password>{{alnum:20}}</password></server>'],
      ignores: [
        '<server><password>{{{base64:43}}=}</password></server>',
        '<server><password>${env.PASSWORD}</password></server>',
      ],
    },
  ),
];
