import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'mergify-application-key',
    'Mergify application key',
    /mergify_application_key_[\w-]{40,200}/,
    'mergify_application_key_{{base64url:64}}',
  ),
];
