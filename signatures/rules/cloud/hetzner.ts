import { named } from '../builders.ts';

export default [
  named('hetzner-api-token', 'Hetzner Cloud API token', ['hetzner', 'hcloud'], /[A-Za-z0-9]{64}/, '{{alnum:64}}'),
];
