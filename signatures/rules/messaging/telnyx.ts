import { named } from '../builders.ts';

export default [
  named('telnyx-api-key', 'Telnyx API key', ['telnyx'], /KEY[\w-]{55}/, 'KEY{{upperhex:32}}_{{alnum:22}}'),
];
