import { token } from '../builders.ts';

export default [
  token(
    'clickup-personal-token',
    'ClickUp personal token',
    /pk_\d{6,10}_[A-Z0-9]{32}/,
    'pk_{{digits:8}}_{{upperalnum:32}}',
  ),
];
