import { token } from '../builders.ts';

export default [
  token('klaviyo-private-key', 'Klaviyo private API key', /pk_(?:[A-Za-z0-9]{6}_)?[0-9a-f]{34}/, [
    'pk_{{hex:34}}',
    'pk_{{alnum:6}}_{{hex:34}}',
  ]),
];
