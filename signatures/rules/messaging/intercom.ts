import { named } from '../builders.ts';

export default [
  named('intercom-access-token', 'Intercom access token', ['intercom'], /[A-Za-z0-9+/]{59,60}=/, '{{base64:59}}='),
];
