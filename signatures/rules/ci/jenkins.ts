import { named } from '../builders.ts';

export default [
  named('jenkins-api-token', 'Jenkins API token', ['jenkins'], /[0-9a-f]{32,36}/, '11{{hex:32}}', {
    ignores: ['Jenkins-Crumb: {{hex:32}}'],
  }),
];
