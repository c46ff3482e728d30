import { named } from '../builders.ts';

export default [
  named('browserstack-access-key', 'BrowserStack access key', ['browserstack'], /[A-Za-z0-9]{20}/, '{{alnum:20}}'),
];
